"""The container image, unpacked and run as its own configuration says, with no engine."""

import json
import os
import shutil
import signal
import stat
import subprocess
import tarfile
from pathlib import Path

import check_install
import pytest
from harness import PATIENCE, REPOSITORY
from http_harness import JWT_MODE, HttpServer, token_of
from synthetic import ordinary_run

pytestmark = pytest.mark.skipif(
    not all(map(shutil.which, ("umoci", "skopeo", "bwrap", "dpkg-query"))),
    reason="needs Debian's umoci, skopeo and bubblewrap",
)


class Image:
    def __init__(self, installed, folder):
        build = REPOSITORY / "packaging" / "image" / "build"
        subprocess.run([build, installed, folder / "labport", "an-owner"], check=True)
        self.layout = folder / "labport.oci"
        self.archive = folder / "labport.docker.tar"
        (listed,) = json.loads((self.layout / "index.json").read_text())["manifests"]
        self.tag = listed["annotations"]["org.opencontainers.image.ref.name"]
        self.manifest = json.loads(self.blob(listed).read_text())
        self.document = json.loads(self.blob(self.manifest["config"]).read_text())
        self.config = self.document["config"]
        self.user, self.group = self.config["User"].split(":")
        self.env = dict(one.split("=", 1) for one in self.config["Env"])
        self.root = folder / "root"
        rootless = [] if os.geteuid() == 0 else ["--rootless"]
        unpack = ["umoci", "raw", "unpack", *rootless, "--image", f"{self.layout}:{self.tag}"]
        subprocess.run([*unpack, self.root], check=True)

    def blob(self, descriptor):
        return self.layout / "blobs" / descriptor["digest"].replace(":", "/")

    def command(self, *args, mounts=None, env=None, offline=False):
        """As `docker run --read-only --tmpfs /tmp`, with labport as process 1."""
        words = [shutil.which("bwrap"), "--unshare-user", "--uid", self.user, "--gid", self.group]
        words += ["--unshare-pid", "--as-pid-1", "--die-with-parent", *["--unshare-net"] * offline]
        words += ["--ro-bind", self.root, "/", "--proc", "/proc", "--dev", "/dev"]
        words += ["--tmpfs", "/tmp", "--chdir", self.config["WorkingDir"], "--clearenv"]
        for inside, outside in (mounts or {}).items():
            words += ["--ro-bind" if inside == "/data" else "--bind", outside, inside]
        for name, value in (self.env | (env or {})).items():
            words += ["--setenv", name, value]
        return [*map(str, words), *self.config["Entrypoint"], *(args or self.config["Cmd"])]

    def run(self, *args, **options):
        command = self.command(*args, **options)
        return subprocess.run(command, capture_output=True, text=True, input="", timeout=PATIENCE)

    def output(self, *args, **options):
        done = self.run(*args, **options)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout


@pytest.fixture(scope="module")
def image(installed, tmp_path_factory):
    folder = tmp_path_factory.mktemp("image")
    yield Image(installed, folder)
    shutil.rmtree(folder)


@pytest.fixture
def serve_http(image):
    """Starts the default command on loopback. It must end cleanly on an engine's SIGTERM."""
    servers = []

    def start_server(**options):
        servers.append(HttpServer(image.command(*image.config["Cmd"], "--http", "0", **options)))
        return servers[-1]

    yield start_server
    for server in servers:
        bubblewrap = server.process.pid  # It passes no signal on.
        labport = Path(f"/proc/{bubblewrap}/task/{bubblewrap}/children").read_text()
        os.kill(int(labport), signal.SIGTERM)
        server.signalled = True
        server.stop()


def test_it_has_at_most_100_mb_compressed(image):
    layers = image.manifest["layers"]
    assert all(layer["mediaType"].endswith("+gzip") for layer in layers)
    assert sum(image.blob(layer).stat().st_size for layer in layers) <= 100_000_000


def test_the_archive_for_docker_and_podman_is_the_same_image(image):
    inspect = ["skopeo", "inspect", "--config", f"docker-archive:{image.archive}"]
    loaded = json.loads(subprocess.check_output(inspect))
    assert (loaded["config"], loaded["rootfs"]) == (image.config, image.document["rootfs"])
    with tarfile.open(image.archive) as archive:
        (entry,) = json.load(archive.extractfile("manifest.json"))
    assert entry["RepoTags"] == [f"localhost/labport:{image.tag}"]
    assert image.output("--version") == f"labport {image.tag}\n"


def test_it_names_its_server_and_its_volumes(image):
    name = image.config["Labels"]["io.modelcontextprotocol.server.name"]
    assert name == "io.github.an-owner/labport"
    assert set(image.config["Volumes"]) == {"/data", "/project"}


def test_its_user_is_ordinary_and_can_change_nothing_of_the_system(image):
    assert int(image.user) >= 1000
    assert f"\nlabport:x:{image.config['User']}:" in (image.root / "etc" / "passwd").read_text()
    writable = set()
    for layer in image.manifest["layers"]:
        with tarfile.open(image.blob(layer)) as files:
            for file in (one for one in files if not one.issym()):
                assert file.mode & stat.S_IROTH and not file.mode & (stat.S_ISUID | stat.S_ISGID)
                if file.uid != 0 or file.mode & (stat.S_IWGRP | stat.S_IWOTH):
                    writable.add(Path(file.name).parts[:2])
    assert writable == {("tmp",), ("data",), ("project",), ("home", "labport")}


def test_the_licences_and_public_authorities_come_along(image):
    documents = image.root / "usr" / "share" / "doc"
    assert "Lesser General Public" in (documents / "libc6" / "copyright").read_text()
    assert "MPL-2.0" in (documents / "ca-certificates" / "copyright").read_text()
    assert "\nlibduckdb " in (documents / "labport" / "licences" / "PACKAGES.txt").read_text()
    store = (image.root / "etc" / "ssl" / "certs" / "ca-certificates.crt").read_text()
    assert store.count("-----BEGIN CERTIFICATE-----\n") > 100


def test_the_demo_runs(image, tmp_path):
    image.output("demo", mounts={"/home/labport": tmp_path}, offline=True)
    assert (tmp_path / "labport-demo.png").read_bytes().startswith(b"\x89PNG")


def test_by_default_it_serves_the_data_on_stdio_and_keeps_work_in_the_project(
    image, start, tmp_path
):
    mounts = {"/data": tmp_path / "data", "/project": tmp_path / "project"}
    for folder in mounts.values():
        folder.mkdir()
    (tmp_path / "data" / "run.mzML").write_bytes(ordinary_run())
    (tmp_path / "data" / "ages.csv").write_text("id,age\nd1,61\nd2,45\n")
    program, *args = image.command(mounts=mounts, offline=True)
    server = start(*args, program=program)
    assert "run.mzML" in json.dumps(server.call("list_files"))
    server.call("load_table", file="ages.csv", name="ages")
    server.call("dataframe_save", dataframe="ages")
    server.close()
    assert image.output("sql", "select sum(age) as n from ages", mounts=mounts) == "n\n106\n"


def test_it_serves_the_page_and_signs_callers_in(serve_http):
    server = serve_http(env=JWT_MODE)
    check_install.assert_serves_the_page(server.url.removesuffix("/mcp"))
    answer = server.client(token=token_of()).call("dataframe_query", sql="select 6 * 7 as n")
    assert answer["rows"] == [{"n": 42}]
    assert server.fetch("POST", headers={"Content-Type": "application/json"}).status == 401


@pytest.mark.parametrize(
    ("flags", "env"),
    [
        (["--http", "0.0.0.0:3010"], {}),
        ([], {"MCP_TRANSPORT_TYPE": "http", "MCP_HTTP_HOST": "0.0.0.0"}),
    ],
)
def test_without_sign_in_it_refuses_a_public_address(image, flags, env):
    done = image.run(*image.config["Cmd"], *flags, env=env, offline=True)
    assert done.returncode == 2
    assert "without signing in" in done.stderr and "--public" in done.stderr


def test_encodings_collations_and_time_zones_need_nothing_of_a_system(image, tmp_path):
    (tmp_path / "lines.csv").write_bytes("name\n大麦\n".encode("shift_jis"))
    load = 'lines=load_table:{"file": "lines.csv", "encoding": "shift_jis"}'
    query = """select name, 'ä' collate de < 'b' as german, 'ä' collate sv < 'b' as swedish,
        hour(timestamptz '2024-07-01 12:00:00+00' at time zone 'Europe/Berlin') as h from lines"""
    flags = ("--load", load, "--data", "/data")
    table = image.output("sql", query, *flags, mounts={"/data": tmp_path}, offline=True)
    assert table == "name,german,swedish,h\n大麦,true,false,14\n"


def test_it_finds_a_collector_by_name(image, tmp_path):
    (tmp_path / "hosts").write_text("127.0.0.1 collector\n")
    with check_install.otlp_receiver() as (env, received):
        env = {name: value.replace("127.0.0.1", "collector") for name, value in env.items()}
        mounts = {"/etc/hosts": tmp_path / "hosts"}
        image.output("call", "list_files", "--data", "/data", env=env, mounts=mounts)
    assert b"list_files" in received["/v1/traces"]


@pytest.mark.skipif(os.geteuid() != 0, reason="only root may chroot")
@pytest.mark.parametrize("user", [None, "1234:1234"], ids=["its own user", "another"])
def test_it_runs_in_a_chroot_with_no_proc(image, user):
    """Unlike under bubblewrap, the files here have their real owners."""
    null, home = image.root / "dev" / "null", image.root / "home" / "labport"
    chroot = [shutil.which("chroot", path="/usr/sbin:/usr/bin"), image.root]
    chroot.insert(1, f"--userspec={user or image.config['User']}")
    os.mknod(null, stat.S_IFCHR, os.stat(os.devnull).st_rdev)
    null.chmod(0o666)
    try:
        for args in (["demo", "--output-dir", "/tmp"], ["sql", "select 1", "--save", "one"]):
            command = [*chroot, *image.config["Entrypoint"], *args]
            subprocess.run(command, env=image.env, check=True, timeout=PATIENCE)
        assert any((image.root / "project").iterdir())
    finally:
        written = [*(image.root / "project").iterdir(), *(image.root / "tmp").iterdir()]
        subprocess.run(["rm", "-rf", null, home / ".cache", *written], check=True)
