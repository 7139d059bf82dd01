"""The manual says what the program does, and the source is laid out as it says."""

import json
import re
import subprocess

import pytest
import reference
from harness import BUILD, PATIENCE, REPOSITORY, environment
from synthetic import ordinary_run

PAGES = [
    REPOSITORY / "README.md",
    REPOSITORY / "CHANGELOG.md",
    *sorted(REPOSITORY.glob("docs/*.md")),
]


def test_the_tool_reference_is_current():
    assert reference.PAGE.read_text() == reference.page(), "Run `make reference`."


def test_the_settings_page_is_current():
    assert reference.SETTINGS_PAGE.read_text() == reference.settings_page(), "Run `make reference`."


def test_all_tools_together_fit_a_model_s_context():
    tools = reference.all_tools().values()
    shown = [{key: tool[key] for key in ("name", "description", "inputSchema")} for tool in tools]
    assert len(json.dumps(shown, separators=(",", ":")).encode()) <= 55_000


def test_every_link_leads_somewhere():
    for page in PAGES:
        for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
            path = page.parent / target if target else page
            assert path.exists(), (page.name, target)
            if anchor:
                headings = re.findall(r"(?m)^#+ (.*)", path.read_text())
                slugs = [re.sub(r"[^\w -]", "", one).lower().replace(" ", "-") for one in headings]
                assert anchor in slugs, (page.name, target, anchor)


def commands():
    """Those that need a server of the reader's own, or stay to serve HTTP, have other tests."""
    for page in PAGES:
        for block in re.findall(r"(?s)```sh\n(.*?)```", page.read_text()):
            lines = re.findall(r"(?m)^(?:build/release/)?(labport .*(?:\n .*)*)", block)
            lines = [
                one
                for one in lines
                if not re.search(r"--http|^labport ui|://|\$LAB|^labport (arranger|ui)", one)
            ]
            # A line may build on those before it in its block.
            if lines:
                yield pytest.param("\n".join(lines), id=f"{page.stem}: {lines[0][:50]}")


@pytest.mark.parametrize("command", list(commands()))
def test_a_command_that_the_manual_shows_works(command, tmp_path):
    for folder in ("runs", "exports"):
        (tmp_path / folder).mkdir()
    (tmp_path / "runs" / "run.mzML").write_bytes(ordinary_run())
    (tmp_path / "samples.csv").write_text("file,group,condition\nrun.mzML,a,control\n")
    (tmp_path / "donors.csv").write_text("id,age,sex\nd1,61,female\nd2,45,male\n")
    done = subprocess.run(
        ["/bin/sh", "-ec", command],
        cwd=tmp_path,
        env=environment({"PATH": f"{BUILD}:/usr/bin:/bin"}),
        input="",
        capture_output=True,
        text=True,
        timeout=PATIENCE,
    )
    assert done.returncode == 0, done.stderr


def test_each_folder_includes_only_what_the_architecture_allows():
    table = (REPOSITORY / "docs" / "architecture.md").read_text()
    rows = re.findall(r"(?m)^\| `([\w*/]+)/` \|[^|]*\|([^|]*)\|$", table)
    allowed = {folder: set(re.findall(r"`(\w+)`", uses)) for folder, uses in rows}
    source = REPOSITORY / "src"

    def layer(parts):
        return "/".join(parts[:2]) if parts[0] == "tools" else parts[0]

    files = [*source.rglob("*.h"), *source.rglob("*.cpp")]
    assert files
    for file in files:
        own, text = layer(file.relative_to(source).parts), file.read_text()
        used = {layer(path.split("/")) for path in re.findall(r'#include "([^"]+)"', text)}
        if own.startswith("tools/"):
            assert used <= allowed["tools/*"] | {own, "tools/common"}, file
        elif own != "app":
            assert used <= allowed[own] | {own}, file
        assert own == "db" or "<duckdb" not in text, file
        assert file.parent == source / "http" or "<boost/beast" not in text, file
        assert own == "telemetry" or "<opentelemetry" not in text, file


def test_what_only_linux_has_is_in_one_file():
    linux = re.compile(
        r"/proc/|/sys/|/dev/fd|/etc/|\.so\b|<(linux/|malloc|sys/(auxv|epoll|eventfd|inotify|prctl|xattr))"
        r"|\b(dlopen|dlsym|pipe2|accept4|dup3|renameat2|memfd_create|fallocate|syscall|xdg-open"
        r"|st_[mc]tim|O_TMPFILE|O_PATH|SOCK_CLOEXEC|MSG_NOSIGNAL|MAP_NORESERVE|MADV_\w*HUGEPAGE"
        r"|SIGRTMIN|RLIMIT_DATA|_SC_PHYS_PAGES|POLLRDHUP)\b"
    )
    files = [*REPOSITORY.glob("src/**/*.h"), *REPOSITORY.glob("src/**/*.cpp")]
    users = {file.name for file in files if linux.search(file.read_text())}
    assert users == {"platform_linux.cpp"}


def test_no_two_files_of_a_library_have_a_private_function_of_one_name():
    """A library is compiled as one unit, where the two would be overloads of each other."""
    libraries = [file.parent for file in (REPOSITORY / "src").glob("*/**/CMakeLists.txt")]
    assert libraries
    for library in libraries:
        homes = {}
        for file in library.rglob("*.cpp"):
            private = re.findall(r"(?ms)^namespace \{$(.*?)^\}  // namespace$", file.read_text())
            for name in re.findall(r"(?m)^\w[^=(\n]* (\w+)\(", "".join(private)):
                assert homes.setdefault(name, file) == file, name
