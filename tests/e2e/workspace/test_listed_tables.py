"""list_files gives the tables of a directory beside its runs."""

from harness import within_budget


def names(entries):
    return [entry["file"] for entry in entries]


def test_tables_are_listed_apart_from_runs(open_lab, start, tmp_path):
    for name in ("a.mzML", "b.CSV", "c.xls", "d.vcf.gz", "notes.pdf", ".hidden.csv"):
        (tmp_path / name).write_text("x")
    (tmp_path / "folder.csv").mkdir()
    lab = open_lab(data=tmp_path)
    listing = lab.call("list_files")
    assert names(listing["entries"]) == ["a.mzML", "folder.csv"]
    assert names(listing["tables"]) == ["b.CSV", "c.xls", "d.vcf.gz"]
    assert listing["tables"][0]["size_bytes"] == 1
    assert names(lab.call("list_files", pattern="*.xls")["tables"]) == ["c.xls"]
    assert "tables" not in start("mzml", "--root", tmp_path).call("list_files")


def test_pages_give_every_table_and_run_once(open_lab, tmp_path):
    runs = [f"{n:03}{'r' * 240}.mzML" for n in range(90)]
    tables = [f"{n:03}{'t' * 240}.csv" for n in range(130)]
    for name in runs + tables:
        (tmp_path / name).touch()
    lab = open_lab(data=tmp_path)
    pages, index = [], 0
    while index is not None:
        pages.append(within_budget(lab.call_raw("list_files", start_index=index)))
        index = pages[-1]["next_index"]
    assert [name for page in pages for name in names(page["entries"])] == runs
    assert [name for page in pages for name in names(page["tables"])] == tables
