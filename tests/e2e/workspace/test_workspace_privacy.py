"""Users' files are theirs: none is deleted or replaced, and private ones are not served."""

import fcntl
import os
import time

import pytest
from harness import LABPORT, MODERN, run
from http_harness import JWT_MODE, eventually, token_of
from synthetic import ordinary_run


def test_an_export_outlives_its_dataframe_and_is_never_replaced(open_lab, tmp_path):
    lab = open_lab(
        "--output-dir", tmp_path, LABPORT_DROP_ENABLED="true", LABPORT_DATAFRAME_TTL_SECONDS=3
    )

    def export(name, **more):
        return {"dataframe": name, "format": "csv", "filename": f"{name}.csv"} | more

    for name in ("dropped", "expired"):
        lab.query("SELECT 1 AS n", registerAs=name)
    (table,) = lab.call("dataframe_describe", dataframe="expired")["tables"]
    exported = lab.call("dataframe_export", **export("expired"))
    assert exported["expiresAt"] == table["provenance"]["expiresAt"]
    lab.call("dataframe_export", **export("dropped"))
    lab.fails("file_exists", "dataframe_export", **export("dropped", sql="SELECT 2 AS n"))
    assert lab.call("dataframe_drop", dataframe="dropped")["dropped"]
    eventually(lambda: lab.files() == [])
    time.sleep(1.5)  # One more sweep.
    assert {file.name: file.read_text() for file in tmp_path.iterdir()} == {
        "dropped.csv": "n\n1\n",
        "expired.csv": "n\n1\n",
    }


def test_a_start_clears_the_part_files_of_dead_writers_only(start, tmp_path):
    dead, alive = (tmp_path / f".labport-{digit * 32}.part" for digit in "01")
    of_an_owner = tmp_path / ("a" * 32) / dead.name
    users = tmp_path / ".labport-notes.part"
    of_an_owner.parent.mkdir()
    for file in (dead, alive, of_an_owner, users):
        file.write_text("half")
    with alive.open() as held:
        fcntl.flock(held, fcntl.LOCK_EX)
        start("mzml", "--root", tmp_path, "--output-dir", tmp_path)
    assert [file.exists() for file in (dead, of_an_owner, alive, users)] == [0, 0, 1, 1]


@pytest.mark.parametrize(
    "path",
    [".mcp.json", ".config/a.json", "sub/.hidden.json", "sub/../.mcp.json", "link.json", ".no.csv"],
)
def test_hidden_files_are_not_served(open_lab, tmp_path, path):
    for name in (".mcp.json", ".config/a.json", "sub/.hidden.json", "sub/seen.json"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text('[{"password": "hunter2"}]')
    (tmp_path / "link.json").symlink_to(".mcp.json")
    (tmp_path / ".run.mzML").write_bytes(ordinary_run())
    lab = open_lab(data=tmp_path)
    lab.fails("private_path", "load_table", file=path)
    lab.fails("private_path", "load_table", file=str(tmp_path / path))
    lab.fails("private_path", "summarize_run", file=".run.mzML")
    assert "hidden" not in lab.fails("file_not_found", "load_table", file="sub/hiden.json")
    listed = str(lab.call("list_files"))
    assert "sub" in listed and ".run" not in listed and ".config" not in listed


def test_a_root_inside_a_hidden_folder_is_served(open_lab, tmp_path):
    (tmp_path / ".local").mkdir()
    (tmp_path / ".local" / "a.csv").write_text("n\n1\n")
    assert open_lab(data=tmp_path / ".local").call("load_table", file="a.csv")["dataframe"]


def test_settings_files_and_labport_s_storage_are_not_served(start, tmp_path):
    (tmp_path / "lab.txt").write_text('data = "."\n[variables]\nBRAPI_LAB_PASSWORD = "hunter2"\n')
    (tmp_path / "tmp").mkdir()
    server = start("serve", "--config", tmp_path / "lab.txt", env={"TMPDIR": tmp_path / "tmp"})
    for name in ("lab.txt", "mcp.json", "claude_desktop_config.json"):
        server.fails("private_path", "load_table", file=name)
    server.call("dataframe_query", sql="SELECT 1", registerAs="mine")
    (storage,) = (tmp_path / "tmp").iterdir()
    assert storage.name not in str(server.call("list_files", directory="tmp"))
    server.fails("private_path", "list_files", directory=f"tmp/{storage.name}")


@pytest.mark.parametrize("output", ["exports", "."])
def test_only_its_owner_can_list_or_read_an_export(listen, start, tmp_path, output):
    (tmp_path / "a.mzML").write_bytes(ordinary_run())
    (tmp_path / output).mkdir(exist_ok=True)
    flags = ("--data", tmp_path, "--output-dir", tmp_path / output)
    server = listen(LABPORT, "serve", *flags, "--http", "0", **JWT_MODE)
    ann, bob = (server.client(MODERN, token=token_of(sub=name)) for name in ("ann", "bob"))
    local = start("serve", *flags)
    wanted = {"file": "a.mzML", "record_ids": ["scan=1"]}
    hers, locals_own = (
        os.path.relpath(owner.call("export_records", **wanted)["data"]["path"], tmp_path)
        for owner in (ann, local)
    )
    folder, name = os.path.split(hers)
    assert name not in bob.fails("private_path", "load_table", file=f"{folder}/x.jsonl")
    bob.fails("private_path", "load_table", file=hers)
    bob.fails("private_path", "load_table", file=locals_own)
    ann.fails("private_path", "load_table", file=locals_own)
    local.fails("private_path", "load_table", file=hers)
    start("serve", "--data", tmp_path).fails("private_path", "load_table", file=hers)
    (tmp_path / output / "b.mzML").write_bytes(ordinary_run())
    assert bob.call("load_runs", recursive=True)["file_count"] == 2
    assert os.path.basename(folder) not in str(bob.call("list_files"))
    assert ann.call("load_table", file=hers)["dataframe"]["rowCount"] == 2
    assert local.call("load_table", file=locals_own)["dataframe"]["rowCount"] == 2


def test_a_plot_s_ending_is_honoured_or_refused(tmp_path):
    refused = run("sql", "SELECT 1 AS x, 2 AS y", "--plot", "x.pdf", cwd=tmp_path)
    assert refused.returncode == 2 and ".png" in refused.stderr and not list(tmp_path.iterdir())
    assert run("sql", "SELECT 1 AS x, 2 AS y", "--plot", "x.PNG", cwd=tmp_path).returncode == 0
    assert (tmp_path / "x.PNG").read_bytes().startswith(b"\x89PNG")


def test_an_export_s_ending_is_honoured_or_refused(open_lab, tmp_path):
    lab = open_lab("--output-dir", tmp_path)
    lab.query("SELECT 1", registerAs="t")
    for format, name in (("parquet", "a.csv"), ("csv", "a.XLSX"), ("json", "labport.toml")):
        lab.fails(
            "invalid_filename", "dataframe_export", dataframe="t", format=format, filename=name
        )
    for format, name in (("json", "a.jsonl"), ("csv", "a.txt"), ("csv", "v1.2")):
        lab.call("dataframe_export", dataframe="t", format=format, filename=name)
