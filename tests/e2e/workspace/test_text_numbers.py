"""A column that is numbers but for a few cells cannot be ordered, compared or averaged as text."""

import re

import pytest

FILES = {
    "t": "id,age,arm\nP1,61,A\nP2,> 89,A\nP3,9,B\nP4,100,B\nP5,45,B\n",
    "clean": "id,age\nP1,61\nP2,90\nP3,9\n",
    "words": "id,age\nP1,old\nP2,young\nP3,9\n",
    "commas": "id;Wert (mg)\na;1,5\nb;10,25\nc;< 0,1\nd;9,5\n",
    "ids": "id,n\n007,1\n120,2\n130,3\n",
}


@pytest.fixture(scope="module", autouse=True)
def tables(lab):
    for name, text in FILES.items():
        (lab.folder / f"{name}.csv").write_text(text)
        lab.call("load_table", file=f"{name}.csv", name=name)


def refusal(lab, sql, tool="dataframe_query", **arguments):
    message = lab.fails("sql_rejected", tool, sql=sql, **arguments)
    assert "as text" in message and "TRY_CAST(" in message, message
    return message


MISUSES = """
FROM t WHERE age > '50'
FROM t WHERE 50 <= T.AGE
FROM t WHERE age NOT BETWEEN '1' AND '5'
FROM t ORDER BY age DESC
SELECT age FROM t ORDER BY 1
SELECT id, age FROM t ORDER BY ALL
SELECT id FROM t ORDER BY age COLLATE nocase
SELECT age AS years FROM t ORDER BY years
SELECT age AS years FROM t WHERE years > '5'
SELECT avg(age) FROM t
SELECT median(age) FROM t
SELECT age + 1 FROM t
SELECT age.max() FROM t
SELECT arm FROM t GROUP BY arm HAVING max(age) = '9'
SELECT arg_max(id, age) FROM t
SELECT list(id ORDER BY age) FROM t
SELECT rank() OVER w FROM t WINDOW w AS (ORDER BY age)
SELECT percentile_disc(0.5) WITHIN GROUP (ORDER BY age) FROM t
SELECT count(*) FILTER (age > '5') FROM t
SELECT CASE WHEN age > '5' THEN 1 END FROM t
SELECT max(COLUMNS(*)) FROM t
SELECT max(COLUMNS('^ag')) FROM t
SELECT max(COLUMNS(['age'])) FROM t
SELECT max(#2) FROM t
SELECT max(coalesce(nullif(trim(age), '> 89'), '0')) FROM t
SELECT max(CASE WHEN arm = 'A' THEN age END) FROM t
SELECT max(x) FROM (SELECT age AS x FROM t)
SELECT max(b) FROM t AS u(a, b)
SELECT max(y) FROM (SELECT * RENAME (age AS y) FROM t)
SELECT max(age_1) FROM (FROM clean c JOIN t ON c.id = t.id)
WITH a AS (FROM t), b(i, y) AS (SELECT id, age FROM a) SELECT max(y) FROM b
WITH RECURSIVE r(x) AS (SELECT age FROM t UNION SELECT x FROM r WHERE x < '5') FROM r
SELECT age FROM words UNION ALL SELECT age FROM t ORDER BY age
SELECT max(age) FROM (SELECT id FROM words UNION ALL BY NAME SELECT age, id FROM t)
FROM words w JOIN t ON w.age < t.age
FROM words ASOF JOIN t USING (age)
FROM words WHERE age > ANY (SELECT age FROM t)
FROM words WHERE age > (SELECT age FROM t LIMIT 1)
FROM t WHERE EXISTS (FROM range(1) WHERE age > '5')
FROM t, LATERAL (SELECT age AS x) ORDER BY x
PIVOT t ON arm USING max(age)
SELECT max(A) FROM (PIVOT t ON arm USING first(age))
SELECT max(v) FROM (UNPIVOT t ON age INTO NAME n VALUE v)
SUMMARIZE SELECT max(age) FROM t
"""

FAIR_USES = """
FROM t WHERE age = '61' OR age IN ('9') OR age <> '1' OR age LIKE '>%' OR age IS NULL
SELECT age, count(*), count(DISTINCT age) FROM t GROUP BY age ORDER BY 2
SELECT DISTINCT age FROM t
FROM t ORDER BY id
FROM t ORDER BY TRY_CAST(age AS INT)
FROM t ORDER BY age::VARCHAR
SELECT TRY_CAST(age AS INT) AS age FROM t ORDER BY age
SELECT arm, max(TRY_CAST(age AS INT)) AS age FROM t GROUP BY arm HAVING age > 5 ORDER BY age
SELECT avg(age) FROM (SELECT * REPLACE (TRY_CAST(age AS INT) AS age) FROM t)
SELECT id AS age FROM t ORDER BY age
SELECT max(length(age)), arg_max(age, id), mode(age), row_number() OVER (PARTITION BY 1) FROM t
SELECT max(COLUMNS(* EXCLUDE age)), max(COLUMNS('^arm')) FROM t
SELECT avg(c.age), max(w.age) FROM t JOIN clean c USING (id) JOIN words w USING (id)
FROM words JOIN t USING (age) ORDER BY words.age
FROM clean WHERE age > 5 AND id IN (SELECT id FROM t WHERE age = '61')
FROM t WHERE id IN (SELECT id FROM words WHERE age > 'p')
FROM words SEMI JOIN t USING (id) ORDER BY ALL
WITH t AS (FROM words) SELECT max(age) FROM t
WITH a AS (SELECT c.age FROM clean c, t) SELECT avg(age) FROM a
SELECT age FROM words EXCEPT SELECT age FROM t ORDER BY age
SELECT list_filter([1], age -> age > 0) FROM t
PIVOT t ON age USING count(*) GROUP BY arm ORDER BY arm
UNPIVOT t ON COLUMNS(* EXCLUDE id) ORDER BY id
DESCRIBE t
SUMMARIZE t
FROM ids ORDER BY id
"""


@pytest.mark.parametrize("sql", MISUSES.strip().splitlines())
def test_a_use_as_text_is_refused(lab, sql):
    assert 'Column "age" of t' in refusal(lab, sql)


@pytest.mark.parametrize("sql", FAIR_USES.strip().splitlines())
def test_other_uses_and_other_columns_are_not(lab, sql):
    assert lab.query(sql)["rowCount"] > 0


@pytest.mark.parametrize(
    ("table", "column", "largest"), [("t", "t.age", 100), ("commas", "#2", 10.25)]
)
def test_the_cast_that_is_advised_works(lab, table, column, largest):
    (cast,) = re.findall(
        r"TRY_CAST\(.* AS DOUBLE\)", refusal(lab, f"SELECT max({column}) FROM {table}")
    )
    assert lab.rows(f"SELECT max({cast}) FROM {table}") == [(largest,)]


def test_dataframes_made_from_it_are_held_to_the_same(lab):
    lab.query("SELECT DISTINCT age AS years, id AS age FROM t", registerAs="once")
    lab.query(
        "SELECT trim(years), age, TRY_CAST(years AS INT) AS years FROM once", registerAs="twice"
    )
    assert 'Column "age" of t' in refusal(lab, "FROM once ORDER BY years")
    assert 'Column "age" of t' in refusal(lab, "FROM twice ORDER BY 1")
    assert lab.rows("SELECT max(age), max(years) FROM twice") == [("P5", 100)]


def test_plots(lab):
    sql = "SELECT age, 1 AS n FROM t"
    refusal(lab, sql, "dataframe_plot", kind="scatter", x="age", y="n")
    refusal(lab, sql, "dataframe_plot", kind="bar", x="n", y="AGE")
    refusal(lab, sql, "dataframe_plot", kind="histogram", x="age")
    assert not lab.call_raw("dataframe_plot", sql=sql, kind="bar", x="age", y="n")["isError"]


def test_a_column_that_was_asked_for_as_text_is_text(lab):
    lab.call("load_table", file="t.csv", name="as_text", text_columns=["age"])
    assert lab.rows("SELECT max(age) FROM as_text") == [("> 89",)]


def test_a_catalogue_and_an_export(lab, open_lab, tmp_path):
    other = open_lab("--catalogue", f"c={lab.folder / 't.csv'}", "--output-dir", tmp_path)
    refusal(other, "FROM c ORDER BY age")
    refusal(other, "SELECT max(split_part(age, ' ', -1)) FROM c")
    refusal(other, "SELECT max(age) FROM c", "dataframe_export", dataframe="c", format="csv")
    chosen = {"op": "in", "content": {"fieldName": "age", "value": ["9", "100"]}}
    other.call("load_catalogue", catalogueId="c", sqon=chosen, name="cohort")
    refusal(other, "SELECT max(age) FROM cohort")


def test_a_catalogue_does_not_sort_them_as_text(lab, open_lab):
    other = open_lab("--catalogue", f"c={lab.folder / 't.csv'}")
    query = {"catalogueId": "c", "sqon": {"op": "and", "content": []}, "fields": ["id"]}
    message = other.fails("invalid_query", "execute_query", sort=[{"fieldName": "age"}], **query)
    assert "> 89" in message and 'TRY_CAST("age" AS DOUBLE)' in message
    by_id = [{"fieldName": "id", "order": "desc"}]
    assert "P5" in str(other.call("execute_query", sort=by_id, first=1, **query))
