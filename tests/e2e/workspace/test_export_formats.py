"""Exports that people open, read back by LibreOffice, openpyxl, pyteomics and labport itself."""

import csv
import datetime
import os
import shutil
import subprocess
import zipfile
from contextlib import closing
from pathlib import Path

import openpyxl
import pytest
from harness import LABPORT, PATIENCE, environment, run
from pyteomics import mgf
from run_loads import read_with_pyteomics, seconds_of
from synthetic import MZ, NEGATIVE, PROFILE, array, document, ordinary_run, precursor, spectrum
from workspace_harness import Lab

TEXTS = [
    "007",
    "=1+1",
    "SEPT2",
    "1E3",
    "12345678901234567890",
    "@SUM(A1)",
    "'=quoted",
    "TRUE",
    "2024-03-25",
    "_x000D_",
    "_x0041\x01",
    "_x1_",
    "bell\x07",
    "tab\tand\nline",
    "  spaces ",
    '<a b="c">&amp;</a>',
    "Ærø 年龄 🌾",
    "NA",
]
TYPED = """SELECT * FROM (VALUES
  (1, 9223372036854775807, 0.1::DOUBLE + 0.2, true, DATE '2024-02-29',
   TIMESTAMP '2024-03-25 10:11:12.345678', TIMESTAMPTZ '2024-03-25 10:00:00+02', '', 1.50),
  (2, 123456789012345, 'nan', false, DATE '1899-12-31', TIMESTAMP '9999-12-31 23:59:59.999999',
   NULL, e'a\\r\\nb' || chr(0), -0.25),
  (3, -5, '-inf', NULL, 'infinity', TIMESTAMP '1900-03-01', NULL, NULL, NULL),
  (NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
  (6, 0, 5e-324, NULL, NULL, NULL, NULL, 'Total', NULL)
) t(n, id, x, flag, day, moment, instant, "=note", price)"""


def literal(text):
    return "'" + text.replace("'", "''") + "'"


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    data, out, scratch = map(tmp_path_factory.mktemp, ("data", "out", "scratch"))
    (data / "titled.csv").write_text("Donors of 2024\nid,age\nd1,61\nd2,> 89\nd3,45\nd4\n")
    with closing(Lab(data, scratch, "--output-dir", out)) as server:
        server.out, server.data = out, data
        values = ", ".join(f"({n}, {literal(text)})" for n, text in enumerate(TEXTS))
        server.query(f"FROM (VALUES {values}) t(n, text)", registerAs="texts")
        server.query(TYPED, registerAs="typed")
        yield server


def export(lab, dataframe, format, **arguments):
    return lab.call("dataframe_export", dataframe=dataframe, format=format, **arguments)


def rows_of(path, sheet=0):
    return list(openpyxl.load_workbook(path).worksheets[sheet].iter_rows(values_only=True))


def differing_rows(lab, left, right):
    one_way = "(FROM {} EXCEPT ALL FROM {})"
    return lab.rows(f"{one_way.format(left, right)} UNION ALL {one_way.format(right, left)}")


@pytest.mark.skipif(not shutil.which("soffice"), reason="needs LibreOffice")
def test_libreoffice_shows_text_as_text_and_dates_as_dates(lab, tmp_path):
    paths = [export(lab, name, "xlsx")["path"] for name in ("texts", "typed")]
    command = ["soffice", f"-env:UserInstallation=file://{tmp_path}/profile", "--headless"]
    command += ["--convert-to", "csv:Text - txt - csv (StarCalc):44,34,76", "--outdir", tmp_path]
    subprocess.run([*command, *paths], check=True, capture_output=True, timeout=5 * PATIENCE)

    def shown(path):
        with (tmp_path / Path(path).with_suffix(".csv").name).open(newline="") as file:
            return list(csv.DictReader(file))

    assert [row["text"] for row in shown(paths[0])] == TEXTS
    first, second, *_ = shown(paths[1])
    assert (first["id"], second["id"]) == ("9223372036854775807", "123456789012345")
    assert (first["day"], first["instant"]) == ("2024-02-29", "2024-03-25 08:00:00 UTC")


def test_a_workbook_has_each_value_in_the_type_that_can_hold_it(lab):
    result = export(lab, "typed", "xlsx")
    head, first, second, third, empty, _ = rows_of(result["path"])
    assert head[7] == "=note" and set(empty) == {None}
    assert first[:5] == (1, "9223372036854775807", 0.1 + 0.2, True, datetime.datetime(2024, 2, 29))
    assert first[6] == datetime.datetime(2024, 3, 25, 8) and first[8] == 1.5
    assert second[1:5] == (123456789012345, "NaN", False, "1899-12-31") and third[2] == "-Inf"
    for column in ("id", "x", "day", "moment"):
        assert any(f'Column "{column}"' in text for text in result["warnings"])
    assert b"<f>" not in zipfile.ZipFile(result["path"]).read("xl/worksheets/sheet1.xml")


@pytest.mark.parametrize("name", ["texts", "typed"])
def test_a_workbook_loads_again_with_the_same_values(lab, name):
    result = export(lab, name, "xlsx")
    again = lab.call("load_table", file=result["path"])
    assert again["dataframe"]["columns"] == [one["name"] for one in result["columns"]]
    assert differing_rows(lab, name, again["dataframe"]["tableName"]) == []
    assert again["warnings"] == []


def test_digits_and_nested_values_survive_a_workbook(lab):
    sql = "SELECT 1234567890.0123456789 d, 2::HUGEINT ** 2 s, {h}::HUGEINT h, [{{'a': 1}}] l"
    result = export(lab, "typed", "xlsx", sql=sql.format(h=10**30))
    again = lab.call("load_table", file=result["filename"])["dataframe"]
    assert lab.rows_of(again) == [("1234567890.0123456789", 4, str(10**30), '[{"a":1}]')]


def test_a_workbook_has_its_caveats_and_steps_and_gives_the_caveats_back(lab):
    loaded = lab.call("load_table", file=str(lab.folder / "titled.csv"), name="titled")
    result = export(lab, "titled", "xlsx", sql="FROM titled WHERE id <> 'd3'")
    assert openpyxl.load_workbook(result["path"]).sheetnames == ["Data", "Caveats and steps"]
    about = rows_of(result["path"], 1)
    assert loaded["warnings"] and set(loaded["warnings"]) <= {row[2] for row in about}
    steps = [row[1] for row in about if row[0].startswith("Step")]
    assert steps == ["load_table", "dataframe_query"]
    assert "FROM titled WHERE id <> 'd3'" in [row[2] for row in about]
    assert "titled.csv" in str(about) and str(lab.folder) not in str(about)
    again = lab.call("load_table", file=result["path"], name="titled_again")
    assert again["warnings"] == result["warnings"]
    assert again.get("incomplete") == loaded.get("incomplete")
    lab.fails("sql_rejected", "dataframe_query", sql="FROM titled_again ORDER BY age")


def test_a_workbook_that_was_edited_is_read_as_any_other(lab):
    book = openpyxl.load_workbook(export(lab, "texts", "xlsx", sql="SELECT 1 AS n")["path"])
    book.active.append(["two"])
    book.save(lab.folder / "edited.xlsx")
    again = lab.call("load_table", file="edited.xlsx", header=True)
    assert lab.rows_of(again["dataframe"]) == [("1",), ("two",)]
    assert lab.call("load_table", file="edited.xlsx")["dataframe"]["columnTypes"] == ["VARCHAR"]


def test_excel_s_limits_are_refused_by_name_and_leave_no_file(lab):
    def refusal(**arguments):
        return lab.fails("too_large_for_xlsx", "dataframe_export", format="xlsx", **arguments)

    before = set(os.listdir(lab.out))
    lab.query("FROM range(1048576)", registerAs="long", preview=1)
    assert "1048576" in refusal(dataframe="long")
    # A character outside the basic plane counts twice.
    message = refusal(dataframe="texts", sql="SELECT repeat('🌾', 16384) AS essay")
    assert all(part in message for part in ("32767", '"essay"', "Row 1"))
    assert set(os.listdir(lab.out)) == before
    fits = export(lab, "texts", "xlsx", sql="SELECT repeat('é', 32767) AS essay")
    assert rows_of(fits["path"])[1] == ("é" * 32767,)


def test_a_tsv_guards_formulas_and_loads_again_without_the_guards(lab):
    sql = "FROM texts WHERE text NOT IN ('NA', '  spaces ') UNION ALL SELECT 99, 'Doe, J; MD'"
    lab.query(sql, registerAs="words")
    result = export(lab, "words", "tsv", filename="words.tsv")
    with open(result["path"], newline="") as file:
        cells = [row["text"] for row in csv.DictReader(file, delimiter="\t")]
    assert {"007", "'=1+1", "''=quoted", "tab\tand\nline"} <= set(cells)
    assert "99\tDoe, J; MD\n" in Path(result["path"]).read_text()
    assert "3 cell(s)" in result["warnings"][0]
    lab.call("load_table", file="words.tsv", name="words_again")
    assert differing_rows(lab, "words", "words_again") == []


def test_a_file_that_is_no_export_keeps_its_apostrophes(lab):
    (lab.data / "stains.csv").write_text("id,gram\n1,'-ve\n2,'+ve\n")
    (warning,) = lab.call("load_table", file="stains.csv", name="stains")["warnings"]
    assert "2 cell(s)" in warning and "`strip_apostrophes`" in warning
    assert lab.rows("SELECT gram FROM stains") == [("'-ve",), ("'+ve",)]
    lab.call("load_table", file="stains.csv", name="stripped", strip_apostrophes=True)
    assert lab.rows("SELECT gram FROM stripped") == [("-ve",), ("+ve",)]


def test_the_export_of_a_saved_table_names_no_expiry(lab):
    lab.call("dataframe_save", dataframe="texts", name="kept_texts")
    assert export(lab, "texts", "csv")["expiresAt"]
    assert export(lab, "kept_texts", "csv")["expiresAt"] == ""


def test_only_exports_can_be_loaded_from_the_output_directory(lab, open_lab):
    path = export(lab, "texts", "parquet")["path"]
    (lab.out / "payroll.csv").write_text("a,b\n1,2\n")
    later = open_lab("--output-dir", lab.out)
    assert later.call("load_table", file=path)["dataframe"]["rowCount"] == len(TEXTS)
    later.fails("outside_root", "load_table", file=str(lab.out / "payroll.csv"))
    later.fails("file_not_found", "load_table", file="payroll.csv")


def test_the_shell_writes_every_format(tmp_path):
    (tmp_path / "a.mzML").write_bytes(ordinary_run())
    sql = "SELECT file, position FROM spectra WHERE ms_level = 2"
    for format in ("tsv", "xlsx", "mgf"):
        with (tmp_path / f"out.{format}").open("wb") as out:
            command = [LABPORT, "sql", sql, "--data", tmp_path, "--format", format]
            subprocess.run(command, stdout=out, env=environment(), check=True, timeout=PATIENCE)
    assert (tmp_path / "out.tsv").read_text().startswith("file\tposition\na.mzML\t1\n")
    assert rows_of(tmp_path / "out.xlsx")[1:] == [("a.mzML", n) for n in (1, 3, 5)]
    assert [one["params"]["scans"] for one in spectra_in(tmp_path / "out.mgf")] == ["2", "4", "6"]
    again = run("sql", "SELECT sum(position) FROM t", "--table", "t=out.xlsx", cwd=tmp_path)
    assert again.stdout.split()[-1] == "9"


def spectra_in(path):
    with mgf.read(str(path), use_index=False) as reader:
        return list(reader)


def test_mgf_has_what_a_search_needs(lab):
    spectra = [
        spectrum("scan=7", time=1.5),
        spectrum(
            "scan=8", [0.1, 1 / 3], [1, 2], level=2, time=2, precursors=[precursor(400.25, 2)]
        ),
        spectrum("index=2", level=2, polarity=NEGATIVE, precursors=[precursor(301.5, 1)]),
        spectrum("scan=10", level=2, kind=PROFILE, precursors=[precursor(window=(500, 1, 1))]),
        spectrum("scan=11", [], [], level=2, precursors=[precursor(200, 0), precursor(300, 3)]),
        spectrum("scan=12", level=2, precursors=[precursor(1)], arrays=[array(MZ, [1, 2, 3])]),
    ]
    (lab.folder / "odd.mzML").write_bytes(document(spectra))
    lab.call("load_runs", pattern="odd*", name="odd")
    result = export(lab, "odd_spectra", "mgf")
    survey, usual, negative, windowed, empty = (one["params"] for one in spectra_in(result["path"]))
    assert usual == {
        "title": 'odd.8.8.2 File:"odd.mzML", NativeID:"scan=8"',
        "pepmass": (400.25, None),
        "charge": [2],
        "rtinseconds": 2,
        "scans": "8",
    }
    assert list(spectra_in(result["path"])[1]["m/z array"]) == [0.1, 1 / 3]
    assert negative["charge"] == [-1] and not {"scans", "rtinseconds"} & set(negative)
    assert "pepmass" not in survey and windowed["pepmass"][0] == 500 and "charge" not in empty
    assert result["rowCount"] == 5 and result["incomplete"]
    for words in ("no precursor", "no selected ion", "several precursors", "profiles", "left out"):
        assert any(words in text for text in result["warnings"]), words
    by_id = export(lab, "odd", "mgf", sql="SELECT 'odd.mzML' AS File, 'scan=8' AS ID")
    assert [one["params"] for one in spectra_in(by_id["path"])] == [usual]


def test_mgf_never_has_part_of_a_spectrum_or_one_of_a_changed_run(lab):
    def refusal(reason, **arguments):
        return lab.fails(reason, "dataframe_export", format="mgf", **arguments)

    (lab.folder / "even.mzML").write_bytes(ordinary_run())
    lab.call("load_peaks", pattern="even*", positions=[1, 3], name="whole")
    lab.call("load_peaks", pattern="even*", mz=[202], ms_level=2, name="one_peak")
    assert "warnings" not in export(lab, "whole", "mgf")
    result = export(lab, "one_peak", "mgf")
    (only,) = spectra_in(result["path"])
    assert list(only["m/z array"]) == [102, 202, 302] and "whole" in result["warnings"][0]
    scaled = "SELECT * REPLACE (intensity / 2 AS intensity) FROM whole"
    assert "For 2 of them" in export(lab, "whole", "mgf", sql=scaled)["warnings"][0]
    assert "`position`" in refusal("cannot_export", dataframe="whole", columns=["mz", "intensity"])
    assert "no rows" in refusal("cannot_export", dataframe="whole", sql="FROM whole LIMIT 0")
    beyond = "SELECT file, 6 AS position FROM whole"
    assert "position" in refusal("cannot_export", dataframe="whole", sql=beyond)
    refusal("outside_root", dataframe="whole", sql="SELECT '../a.mzML' AS file, 0 AS position")
    lab.call("load_chromatograms", pattern="even*", name="traces")
    assert "chromatograms" in refusal("cannot_export", dataframe="traces")
    (lab.folder / "even.mzML").write_bytes(ordinary_run(8))
    assert "even.mzML" in refusal("file_changed", dataframe="whole")


def test_pyteomics_reads_the_mgf_of_public_runs_back_to_their_peaks(corpus, open_lab, tmp_path):
    lab = open_lab("--output-dir", tmp_path, data=corpus)
    lab.call("load_runs", pattern="thermo*.mzML", name="public")
    sql = "FROM public_spectra WHERE ms_level = 2 AND precursor_mz IS NOT NULL"
    compared = 0
    for file, count in lab.rows(
        f"SELECT file, count(*) FROM ({sql}) GROUP BY 1 ORDER BY 1 LIMIT 3"
    ):
        result = export(lab, "public", "mgf", sql=f"{sql} AND file = '{file}'")
        written = spectra_in(result["path"])
        source = [one for one in read_with_pyteomics(corpus / file) if one.get("ms level") == 2]
        assert len(written) == len(source) == count
        for ours, theirs in zip(written, source, strict=True):
            ion = theirs["precursorList"]["precursor"][0]["selectedIonList"]["selectedIon"][0]
            params = ours["params"]
            assert params["pepmass"][0] == ion["selected ion m/z"]
            assert params.get("charge", [None])[0] == ion.get("charge state")
            assert params["rtinseconds"] == pytest.approx(seconds_of(theirs))
            assert theirs["id"].endswith(f"scan={params['scans']}")
            for name in ("m/z array", "intensity array"):
                assert ours[name].tolist() == theirs[name].tolist()
            compared += 1
    assert compared > 0
