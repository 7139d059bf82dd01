"""A caveat stays with the data, and so does the record of how the data was made."""

import pytest

# "dose" stays text, "mass" has a missing mark, and "id" and "site" are clean.
SHEET = "id,site,dose,mass\n1,a,5,1.5\n2,a,7,NA\n3,b,n.d.,2.5\n"
DOSE, MASS = 'Column "dose" stays text', 'Column "mass" has 1 cell(s)'


@pytest.fixture(scope="module")
def sheet(lab):
    (lab.folder / "sheet.csv").write_text(SHEET)
    (lab.folder / "other.csv").write_text("id,dose\n1,1\n")
    lab.call("load_table", file="other.csv", name="other")
    return lab.call("load_table", file="sheet.csv", name="sheet")


def causes(result):
    text = " ".join(result.get("warnings", []))
    return {cause for cause in (DOSE, MASS) if cause in text}


def test_every_warning_of_a_load_is_repeated_by_queries_plots_and_exports(open_lab, tmp_path):
    lab = open_lab("--output-dir", tmp_path)
    (lab.folder / "a.csv").write_text("Plate 7, run by Ann\nwell,od,dose\nA1,0.5,1\nA2,NA,2\n")
    loaded = lab.call("load_table", file="a.csv")
    name, warnings = loaded["dataframe"]["tableName"], loaded["warnings"]
    assert len(warnings) == 2
    assert lab.query(f"FROM {name}", registerAs="kept").get("warnings") == warnings
    assert lab.query("FROM kept")["warnings"] == loaded["dataframe"]["warnings"] == warnings
    assert lab.call("dataframe_export", dataframe="kept", format="csv")["warnings"] == warnings
    drawn = lab.call_raw("dataframe_plot", sql="FROM kept", kind="bar", x="well", y="od")
    assert drawn["content"][1]["text"].splitlines()[-2:] == warnings
    assert lab.query("SELECT count(*) FROM kept")["warnings"] == warnings[:1]


@pytest.mark.parametrize(
    ("sql", "expected"),
    [
        ("SELECT count(*) FROM sheet", set()),
        ("SELECT site, max(id) FROM sheet GROUP BY ALL ORDER BY ALL", set()),
        ("SELECT DOSE FROM sheet", {DOSE}),
        ("SELECT id FROM sheet WHERE mass > 1", {MASS}),
        ("SELECT id FROM sheet s ORDER BY s.mass", {MASS}),
        ("SELECT sum(id) OVER (PARTITION BY dose) FROM sheet", {DOSE}),
        ("FROM sheet", {DOSE, MASS}),
        ("SELECT * EXCLUDE dose FROM sheet", {MASS}),
        ("SELECT count(COLUMNS('^do')) FROM sheet", {DOSE, MASS}),
        ("SELECT s FROM sheet s", {DOSE, MASS}),
        ("SELECT #3 FROM sheet", {DOSE, MASS}),
        ("SELECT c FROM sheet AS t(a, b, c)", {DOSE, MASS}),
        ("SUMMARIZE sheet", {DOSE, MASS}),
        ("WITH w AS (FROM sheet) SELECT count(*) FROM w", set()),
        ("WITH w AS (FROM sheet) SELECT w FROM w", {DOSE, MASS}),
        ("SELECT id FROM (SELECT DISTINCT id, mass FROM sheet)", {MASS}),
        ("SELECT m FROM (SELECT mass FROM sheet) AS t(m)", {MASS}),
        ("SELECT id FROM other WHERE id IN (SELECT mass FROM sheet)", {MASS}),
        ("SELECT * EXCLUDE dose FROM (FROM other JOIN sheet USING (id))", {DOSE, MASS}),
        ("WITH w AS (SELECT dose AS d FROM sheet) SELECT d FROM w", {DOSE}),
        ("SELECT o.dose FROM other o JOIN sheet s ON s.id = o.id", set()),
        ("SELECT o.* FROM other o JOIN sheet USING (id)", set()),
        ("SELECT 1 FROM (SELECT dose::VARCHAR AS dose FROM other) JOIN sheet USING (dose)", {DOSE}),
    ],
)
def test_a_caveat_about_a_column_is_repeated_by_queries_that_read_it(lab, sheet, sql, expected):
    assert causes(sheet) == {DOSE, MASS}
    assert causes(lab.query(sql)) == expected


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        ("FROM sheet", "SELECT id FROM {}", set()),
        ("FROM sheet WHERE id > 1", "SELECT mass FROM {}", {MASS}),
        ("SELECT id, dose FROM sheet", "SELECT dose FROM {}", {DOSE}),
        # The doubtful column chose the rows, so even a count rests on it.
        ("FROM sheet WHERE mass > 2", "SELECT count(*) FROM {}", {MASS}),
        ("SELECT DISTINCT dose FROM sheet", "SELECT count(*) FROM {}", {DOSE}),
        ("SELECT id, mass FROM sheet ORDER BY 2 LIMIT 1", "SELECT id FROM {}", {MASS}),
        ("SELECT mass * 2 AS twice FROM sheet", "SELECT twice FROM {}", {MASS}),
        ("SELECT id AS mass, mass FROM sheet", "SELECT mass_2 FROM {}", {MASS}),
        (
            "SELECT dose, dose_1 AS x FROM (FROM other JOIN sheet USING (id))",
            "SELECT x FROM {}",
            {DOSE},
        ),
        ("SELECT 1 AS mass, 2 AS n UNION SELECT id, mass FROM sheet", "SELECT n FROM {}", {MASS}),
    ],
)
def test_a_caveat_follows_its_column_into_a_new_dataframe(lab, sheet, first, second, expected):
    name = f"step_{next(lab.ids)}"
    lab.query(first, registerAs=name)
    assert causes(lab.query(second.format(name))) == expected


def test_a_column_in_quotes_keeps_its_caveat_and_a_join_names_the_table(lab, sheet):
    (lab.folder / "renamed.csv").write_text("id,Mass (mg)\n1,NA\n2,3\n")
    lab.call("load_table", file="renamed.csv", name="renamed")
    assert "warnings" not in lab.query("SELECT id FROM renamed")
    (warning,) = lab.query('SELECT "Mass (mg)" FROM renamed JOIN other USING (id)')["warnings"]
    assert warning.startswith('renamed: Column "Mass (mg)"')


def test_like_warnings_are_merged_yet_each_column_keeps_its_own(lab):
    header = ",".join(f"c{i}" for i in range(300))
    (lab.folder / "many.csv").write_text(f"{header}\n{'1,' * 299}1\n{'NA,' * 299}NA\n")
    warnings = lab.call("load_table", file="many.csv", name="many")["warnings"]
    assert len(warnings) == 1 and "297 more" in warnings[0] and "c3, c4" in warnings[0]
    (own,) = lab.query("SELECT c250 FROM many")["warnings"]
    assert own.startswith('Column "c250"')
    (whole,) = lab.call("dataframe_describe", dataframe="many", full=True)["tables"]
    assert len(whole["warnings"]) == 300


def test_missing_rows_make_every_later_result_incomplete(open_lab, tmp_path):
    lab = open_lab("--output-dir", tmp_path)
    (lab.folder / "cut.mzML").write_text("<mzML><run><spectrumList><spectrum")
    loaded = lab.call("load_runs", name="batch")
    assert loaded["spectra"]["incomplete"] and "incomplete" not in loaded["runs"]
    assert lab.query("SELECT count(*) FROM batch_spectra", registerAs="n")["incomplete"]
    assert lab.query("FROM n")["incomplete"] and "truncated" not in lab.query("FROM n")
    assert lab.call("dataframe_describe", dataframe="n")["tables"][0]["incomplete"]
    assert lab.call("dataframe_export", dataframe="n", format="json")["incomplete"]
    assert "incomplete" not in lab.query("FROM batch")


def test_lineage_has_each_step_once_and_outlives_a_drop(open_lab):
    lab = open_lab(LABPORT_DROP_ENABLED="true")
    (lab.folder / "a.csv").write_text(SHEET)
    lab.call("load_table", file="a.csv", name="a")
    lab.query("FROM a", registerAs="b")
    lab.query("SELECT id FROM a JOIN b USING (id)", registerAs="c")
    lab.call("dataframe_drop", dataframe="a")
    steps = lab.call("dataframe_describe", dataframe="c")["tables"][0]["lineage"]
    assert [(step["dataframe"], step["tool"]) for step in steps] == [
        ("a", "load_table"),
        ("b", "dataframe_query"),
        ("c", "dataframe_query"),
    ]
    stat = (lab.folder / "a.csv").stat()
    revision = f"{stat.st_size}:{stat.st_mtime_ns}:{stat.st_ctime_ns}"
    assert steps[0]["inputs"] == [{"file": "a.csv", "revision": revision}]
    defaults = {"keep_totals": False, "keep_ragged_rows": False}
    assert steps[0]["arguments"] == {"file": "a.csv", "name": "a"} | defaults
    assert steps[2]["inputs"] == [{"dataframe": "a"}, {"dataframe": "b"}]
    assert {step["version"] for step in steps} == {lab.hello["serverInfo"]["version"]}
