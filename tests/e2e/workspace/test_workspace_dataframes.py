"""Querying, keeping, dropping and exporting dataframes, and what happens when a query fails."""

import csv
import json
import os
import signal
from datetime import datetime, timedelta
from pathlib import Path

import duckdb
import pytest
from harness import strict_json
from http_harness import eventually
from workspace_harness import ENDLESS, busy_worker, process_fields

MEBIBYTE = 1 << 20
# About 8 bytes a row, which no compression shrinks.
NOISE = "SELECT hash(range) AS h FROM range({})"


@pytest.mark.parametrize(
    ("literal", "sql_type", "value"),
    [
        ("7", "INTEGER", 7),
        ("9007199254740993", "BIGINT", "9007199254740993"),
        ("(1::HUGEINT << 100) + 1", "HUGEINT", str(2**100 + 1)),
        ("18446744073709551615::UBIGINT", "UBIGINT", str(2**64 - 1)),
        ("-0.50::DECIMAL(2, 2)", "DECIMAL(2,2)", "-0.50"),
        ("0.1::DOUBLE + 0.2::DOUBLE", "DOUBLE", 0.1 + 0.2),
        ("0.1::FLOAT", "FLOAT", 0.1),
        ("'nan'::DOUBLE", "DOUBLE", "NaN"),
        ("NULL::DOUBLE", "DOUBLE", None),
        ("true", "BOOLEAN", True),
        ("'µ' || chr(0) || repeat('x', 20)", "VARCHAR", "µ\0" + "x" * 20),
        ("DATE '2024-02-29'", "DATE", "2024-02-29"),
        (
            "TIMESTAMP_NS '2024-01-02 03:04:05.123456789'",
            "TIMESTAMP_NS",
            "2024-01-02 03:04:05.123456789",
        ),
        (
            "TIMESTAMPTZ '2024-01-02 03:04:05+02'",
            "TIMESTAMP WITH TIME ZONE",
            "2024-01-02 01:04:05+00",
        ),
        ("INTERVAL '-1.000001 seconds'", "INTERVAL", "-00:00:01.000001"),
        ("'b'::ENUM('b', 'a')", "ENUM('b', 'a')", "b"),
        ("'{\"a\": [1]}'::JSON", "JSON", '{"a": [1]}'),
        ("[1, NULL, 9007199254740993]", "BIGINT[]", [1, None, "9007199254740993"]),
        ("[(1::HUGEINT << 100) + 1]", "HUGEINT[]", [str(2**100 + 1)]),
        ("[12345678901234567.89]", "DECIMAL(19,2)[]", ["12345678901234567.89"]),
        ("[1, 2]::INTEGER[2]", "INTEGER[2]", [1, 2]),
        (
            "{'ORBIT': 'a, ''b''', 'n': NULL::INT}",
            "STRUCT(ORBIT VARCHAR, n INTEGER)",
            {"ORBIT": "a, 'b'", "n": None},
        ),
        ("MAP {'k': 1.5::DOUBLE}", "MAP(VARCHAR, DOUBLE)", {"k": 1.5}),
        (
            "{'j': '[1]'::JSON, 'on': [true]}",
            'STRUCT(j JSON, "on" BOOLEAN[])',
            {"j": [1], "on": [True]},
        ),
        ("union_value(n := 1)", "UNION(n INTEGER)", "1"),
    ],
)
def test_a_value_is_the_same_inline_and_kept(lab, literal, sql_type, value):
    name = f"kept_{next(lab.ids)}"
    direct = lab.query(f"SELECT {literal} AS v")
    lab.query(f"SELECT {literal} AS v", registerAs=name)
    for result in (direct, lab.query(f"FROM {name}")):
        assert result["columns"] == [{"name": "v", "type": sql_type}]
        assert result["rows"] == [{"v": value}]


def test_a_row_whose_fields_have_no_names_keeps_them_all(lab):
    sql = "SELECT [(1, 'a')] AS v"
    assert lab.query(sql)["rows"] == [{"v": [{"1": 1, "2": "a"}]}]
    assert list(lab.query(sql, registerAs="unnamed")["rows"][0]["v"][0].values()) == [1, "a"]


def test_columns_of_one_name_all_show(lab):
    assert lab.query("SELECT 1 AS a, 2 AS A, 3 AS a_2")["rows"] == [{"a": 1, "A_3": 2, "a_2": 3}]


def test_a_partial_page_says_so(lab):
    result = lab.query("FROM range(25000)", rowLimit=20_000)
    assert (result["rowCount"], len(result["rows"])) == (25_000, 10_000)
    assert (result["truncated"], result["shown"], result["cap"]) == (True, 10_000, 10_000)
    assert "10000 of 25000" in result["notice"]
    assert len(lab.query("FROM range(9)", preview=2, rowLimit=5)["rows"]) == 2
    assert len(lab.query("FROM range(9)", rowLimit=5)["rows"]) == 5
    assert "truncated" not in lab.query("FROM range(9)", rowLimit=9)


def test_the_limits_on_a_page_are_settings(open_lab):
    lab = open_lab(BRAPI_CANVAS_MAX_ROWS=5, LABPORT_SQL_MAX_RESULT_BYTES=1024)
    assert lab.query("FROM range(9)", rowLimit=8)["shown"] == 5
    wide = lab.query("SELECT repeat('x', 400) AS v FROM range(4)")
    assert (wide["rowCount"], wide["shown"]) == (4, 2)
    assert "1024 bytes" in wide["notice"]


def test_a_failure_after_the_rows_shown_is_still_a_failure(lab):
    sql = "SELECT CASE WHEN range < 900000 THEN range ELSE error('late') END FROM range(1000000)"
    assert "late" in lab.fails("query_failed", "dataframe_query", sql=sql, preview=1)


def test_a_kept_result_is_whole_in_order_and_what_was_shown(lab):
    sql = "SELECT range AS n, random() AS r, today() FROM range(300000) ORDER BY n DESC"
    result = lab.query(sql, registerAs="Drawn", preview=3)
    assert (result["dataframe"], result["rowCount"]) == ("Drawn", 300_000)
    assert [row["n"] for row in result["rows"]] == ["299999", "299998", "299997"]
    assert lab.query("FROM drawn LIMIT 3")["rows"] == result["rows"]
    lab.fails("register_as_clash", "dataframe_query", sql="SELECT 1", registerAs="DRAWN")

    (table,) = lab.call("brapi_dataframe_describe", dataframe="drawn")["tables"]
    assert table["columns"][0] == {"name": "n", "type": "BIGINT", "nullable": True}
    origin = table["provenance"]
    assert (origin["source"], origin["query"]) == ("dataframe_query", {"sql": sql})
    made, expires = (datetime.fromisoformat(origin[key]) for key in ("createdAt", "expiresAt"))
    assert expires - made == timedelta(hours=24)
    assert table in lab.call("dataframe_describe")["tables"]
    assert "Drawn" in lab.fails("dataframe_not_found", "dataframe_describe", dataframe="other")


def test_export_is_offered_only_with_a_folder(lab, open_lab, tmp_path):
    assert "dataframe_export" not in lab.tools
    assert "dataframe_export" in open_lab(BRAPI_EXPORT_DIR=tmp_path).tools


def test_start_up_makes_no_worker_or_folder_and_loads_no_duckdb(open_lab):
    lab = open_lab()
    assert lab.call("dataframe_describe") == {"tables": []}
    assert (lab.workers(), list(lab.scratch.iterdir())) == ([], [])
    assert "duckdb" not in Path(f"/proc/{lab.process.pid}/maps").read_text()


def test_a_drop_frees_the_file_and_the_name(open_lab):
    lab = open_lab(LABPORT_DROP_ENABLED=1)
    lab.query("SELECT 1 AS old", registerAs="t")
    assert len(lab.files()) == 1
    assert lab.call("dataframe_drop", dataframe="t") == {"dataframe": "t", "dropped": True}
    assert lab.files() == []
    assert lab.call("dataframe_drop", dataframe="t")["dropped"] is False
    assert lab.query("SELECT 2 AS new", registerAs="t")["rows"] == [{"new": 2}]


def test_expiry_frees_the_space_unasked(open_lab, tmp_path):
    theirs = tmp_path / "old.csv"
    theirs.write_text("kept")
    os.utime(theirs, (0, 0))
    lab = open_lab("--output-dir", tmp_path, BRAPI_DATASET_TTL_SECONDS=2)
    lab.query("SELECT 1", registerAs="t")
    export = Path(lab.call("dataframe_export", dataframe="t", format="csv")["path"])
    eventually(lambda: not lab.files())
    lab.fails("missing_table", "dataframe_query", sql="FROM t")
    held = [os.readlink(fd) for pid in lab.workers() for fd in Path(f"/proc/{pid}/fd").iterdir()]
    assert held and not any("deleted" in path and str(lab.scratch) in path for path in held)
    assert theirs.read_text() == "kept" and export.exists()


def test_nothing_is_left_after_an_exit_or_for_long_after_a_kill(open_lab):
    killed = open_lab()
    killed.begin("tools/call", name="dataframe_query", arguments={"sql": ENDLESS})
    worker = busy_worker(killed.process.pid)
    killed.process.kill()
    killed.close(status=-signal.SIGKILL)
    eventually(lambda: not process_fields(worker))
    assert list(killed.scratch.iterdir())

    later = open_lab(TMPDIR=killed.scratch)
    later.query("SELECT 1", registerAs="t")
    later.close()
    assert list(killed.scratch.iterdir()) == []


def test_a_worker_gets_no_secret(open_lab):
    lab = open_lab(BRAPI_DEFAULT_BEARER_TOKEN="hunter2")
    lab.query("SELECT 1")
    (worker,) = lab.workers()
    environment = Path(f"/proc/{worker}/environ").read_text()
    assert "TZ=UTC" in environment and "hunter2" not in environment


class TestAQueryFailsAlone:
    @pytest.fixture
    def limited(self, open_lab):
        """Starts a server that holds a dataframe, which must be whole afterwards."""
        labs = []

        def start_lab(**env):
            labs.append(open_lab(**env))
            labs[0].query("FROM range(4)", registerAs="kept")
            return labs[0]

        yield start_lab
        assert labs[0].rows("SELECT sum(range) FROM kept") == [(6,)]
        eventually(lambda: len(labs[0].files()) == 1)

    def test_at_its_timeout(self, limited):
        lab = limited(LABPORT_SQL_TIMEOUT_MS=1500)
        (worker,) = lab.workers()
        assert "1500 ms" in lab.fails("query_timeout", "dataframe_query", sql=ENDLESS)
        assert not process_fields(worker)

    def test_when_cancelled(self, limited):
        lab = limited(LABPORT_SQL_TIMEOUT_MS=600_000)
        arguments = {"sql": ENDLESS, "registerAs": "never"}
        request = lab.begin("tools/call", name="dataframe_query", arguments=arguments)
        worker = busy_worker(lab.process.pid)
        assert lab.call("dataframe_describe")["tables"][0]["name"] == "kept"
        cancel = {"method": "notifications/cancelled", "params": {"requestId": request}}
        lab.send({"jsonrpc": "2.0"} | cancel)
        eventually(lambda: not process_fields(worker))
        lab.fails("missing_table", "dataframe_query", sql="FROM never")

    def test_when_its_worker_is_killed(self, limited):
        lab = limited()
        request = lab.begin("tools/call", name="dataframe_query", arguments={"sql": ENDLESS})
        os.kill(busy_worker(lab.process.pid), signal.SIGKILL)
        error = lab.reply_to(request)["result"]["structuredContent"]["error"]
        assert error["data"]["reason"] == "sql_worker_died"

    @pytest.mark.parametrize(
        "sql",
        [
            "SELECT length(list(range)) FROM range(1000000000)",
            # DuckDB's own limit does not see this one.
            "SELECT max(repeat('x', 1000000000 + range)) FROM range(100)",
        ],
    )
    def test_out_of_memory(self, limited, sql):
        lab = limited(LABPORT_SQL_MEMORY_BYTES=64 * MEBIBYTE, LABPORT_SQL_SPILL_BYTES=64 * MEBIBYTE)
        lab.fails("query_out_of_memory", "dataframe_query", sql=sql)

    def test_out_of_room_to_spill(self, limited):
        lab = limited(LABPORT_SQL_MEMORY_BYTES=64 * MEBIBYTE, LABPORT_SQL_SPILL_BYTES=MEBIBYTE)
        sql = NOISE.format(30_000_000) + " ORDER BY h"
        lab.fails("query_out_of_disk", "dataframe_query", sql=sql)

    @pytest.mark.parametrize("scope", ["OWNER", "TOTAL"])
    def test_out_of_room_to_keep(self, limited, scope):
        lab = limited(**{f"LABPORT_WORKSPACE_{scope}_BYTES": MEBIBYTE})
        lab.fails("workspace_full", "dataframe_query", sql=NOISE.format(10**12), registerAs="big")


def test_a_query_larger_than_its_memory_spills_and_finishes(open_lab):
    lab = open_lab(LABPORT_SQL_MEMORY_BYTES=96 * MEBIBYTE)
    sql = "SELECT range AS n, repeat('x', 90) || range FROM range(1500000) ORDER BY n DESC"
    result = lab.query(sql, preview=1)
    assert (result["rowCount"], result["rows"][0]["n"]) == (1_500_000, "1499999")


def test_queries_wait_for_a_worker(open_lab):
    lab = open_lab(LABPORT_SQL_WORKERS=1)
    calls = [{"sql": f"SELECT {n} AS n"} for n in range(8)]
    requests = [lab.begin("tools/call", name="dataframe_query", arguments=a) for a in calls]
    replies = [lab.reply_to(request)["result"]["structuredContent"] for request in requests]
    assert [reply["rows"][0]["n"] for reply in replies] == list(range(8))
    assert len(lab.workers()) == 1


class TestExport:
    TEXTS = ["=1+1", "+cmd|x", "-2+3", "@SUM(A1)", "\t=1", "a;=1", 'say "hi"\nµ', "-5", "", None]

    @pytest.fixture
    def lab(self, open_lab, tmp_path):
        lab = open_lab("--output-dir", tmp_path, LABPORT_DROP_ENABLED=1)
        texts = ", ".join("NULL" if text is None else f"'{text}'" for text in self.TEXTS)
        numbers = "-1.5::DOUBLE AS real, -9007199254740993 AS big, -2.50 AS exact"
        lab.query(f'SELECT unnest([{texts}]) AS "=text", {numbers}', registerAs="t")
        return lab

    def export(self, lab, format="csv", **arguments):
        result = lab.call("dataframe_export", dataframe="t", format=format, **arguments)
        path = Path(result["path"])
        assert (result["filename"], result["sizeBytes"]) == (path.name, path.stat().st_size)
        return path, result

    def test_csv_holds_no_formula_and_numbers_stay_numbers(self, lab):
        path, result = self.export(lab)
        with path.open(newline="") as file:
            header, *rows = csv.reader(file)
        assert header == ["'=text", "real", "big", "exact"]
        guarded = ["'" + text for text in self.TEXTS[:5]]
        assert [row[0] for row in rows] == [*guarded, *self.TEXTS[5:-1], ""]
        assert path.read_text().endswith("\n,-1.5,-9007199254740993,-2.50\n")
        assert '"a;=1"' in path.read_text()
        assert result["rowCount"] == len(rows) and "6 cell(s)" in result["warnings"][0]

    def test_json_and_parquet_keep_every_value(self, lab):
        expected = [(text, -1.5, -9007199254740993, -2.5) for text in self.TEXTS]
        lines = self.export(lab, "json")[0].read_text().splitlines()
        assert [tuple(strict_json(line).values()) for line in lines] == expected
        assert duckdb.read_parquet(str(self.export(lab, "parquet")[0])).fetchall() == expected
        path, _ = self.export(lab, "parquet", sql="SELECT sum(big) + 1 FROM t")
        assert duckdb.read_parquet(str(path)).fetchall() == [(-90071992547409929,)]

    def test_columns_or_a_query_choose_what_goes(self, lab):
        path, _ = self.export(lab, "json", columns=["big", "real"])
        assert list(json.loads(path.read_text().splitlines()[0])) == ["big", "real"]
        path, _ = self.export(lab, sql="SELECT count(*) AS n FROM t -- all")
        assert path.read_text() == "n\n10\n"
        arguments = {"dataframe": "t", "format": "csv", "columns": ["nope"]}
        assert "nope" in lab.fails("sql_rejected", "dataframe_export", **arguments)
        lab.fails("mutually_exclusive_projection", "dataframe_export", sql="FROM t", **arguments)
        lab.fails("dataframe_not_found", "dataframe_export", dataframe="u", format="csv")

    def test_a_name_cannot_leave_the_directory(self, lab, tmp_path):
        arguments = {"dataframe": "t", "format": "csv"}
        for name in ("../a.csv", "sub/a.csv", "a\\b", "..", ".hidden", "a\0b", "x" * 300):
            lab.fails("invalid_filename", "dataframe_export", filename=name, **arguments)
        assert list(tmp_path.iterdir()) == []

    def test_no_file_or_link_is_replaced(self, lab, tmp_path):
        (tmp_path / "theirs.csv").write_text("theirs")
        (tmp_path / "link.csv").symlink_to(tmp_path / "nowhere")
        for name in ("theirs.csv", "link.csv"):
            lab.fails("file_exists", "dataframe_export", dataframe="t", format="csv", filename=name)
        assert sorted(os.listdir(tmp_path)) == ["link.csv", "theirs.csv"]
        assert (tmp_path / "theirs.csv").read_text() == "theirs"
        assert self.export(lab)[0] != self.export(lab)[0]
