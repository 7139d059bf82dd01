"""countBy gives the same exact counts on every back end."""

import json
import random
from collections import defaultdict

import donors
import naive_sqon
from catalogue_fixtures import MANY, PATIENT, RECORDED
from donors import EVERYTHING, leaf
from harness import run
from search_servers import ask


def count(server, catalogue, by, sqon=EVERYTHING, field=None, **more):
    if field:
        more |= {"queryType": "both", "aggregationFields": [field]}
    return server.call("execute_query", catalogueId=catalogue, sqon=sqon, countBy=by, **more)


def by_key(result):
    [aggregation] = result["aggregations"].values()
    return {bucket["key"]: bucket["distinct"] for bucket in aggregation["buckets"]}


def test_random_queries_agree_with_a_naive_count(served):
    rng = random.Random(14)
    countable = [name for name, kind in donors.TYPES.items() if kind != "text"]
    bucketed = [name for name in countable if donors.TYPES[name] not in donors.ORDERED]
    refused = 0
    for _ in range(60):
        sqon, by, field = donors.random_sqon(rng), rng.choice(countable), rng.choice(bucketed)
        itself = rng.random() < 0.5
        query = {"sqon": sqon, "countBy": by, "aggregationFields": [field]}
        query |= {"queryType": "aggregations", "aggregationsFilterThemselves": itself}
        ours = served.call_raw("execute_query", catalogueId="donors", **query)["structuredContent"]
        if "error" in ours:
            assert served.back_end == "arranger", ours
            assert ours["error"]["message"].startswith(f"countBy {by} cannot be exact")
            refused += 1
            continue
        node = naive_sqon.meaning(sqon)
        counted = naive_sqon.values_to_count(node, by)
        values = {value for chain in counted for value in naive_sqon.entry_bag(chain, by)}
        assert ours["distinct"] == len(values), json.dumps(query)
        assert by_key(ours) == naive_sqon.distinct_by_key(node, field, itself, by), json.dumps(
            query
        )
    assert refused < 8


def test_donors_are_not_counted_as_files(served, recorded):
    lines = (RECORDED / "argo" / "documents.jsonl").read_text().splitlines()
    files = [json.loads(line) for line in lines]
    wanted = defaultdict(set)
    for file in files:
        wanted[file["file_type"]].update(naive_sqon.under(file, "", "donors.donor_id"))
    ours = count(served, "argo", "donors.donor_id", field="file_type")
    assert ours["total"] == len(files) > ours["distinct"] == len(set().union(*wanted.values()))
    assert by_key(ours) == {key: len(ids) for key, ids in wanted.items()}


def test_a_count_past_what_a_cluster_estimates_well_is_exact(served):
    assert count(served, "many", "code")["distinct"] == MANY


def test_matches_without_a_value_are_named_and_text_is_refused(served):
    lacking = sum(one.get("label") is None for one in donors.DOCUMENTS)
    assert count(served, "donors", "label")["notes"] == [
        f"{lacking} of the matches give no value of label, so `distinct` leaves them out."
    ]
    arguments = {"catalogueId": "donors", "sqon": EVERYTHING}
    assert "countBy" in served.fails("invalid_query", "execute_query", **arguments, countBy="note")
    assert "distinct" not in served.call("execute_query", **arguments)


def test_what_cannot_be_exact_is_refused_by_name(start, arranger):
    server = start("serve", "--arranger", f"{arranger}/default", env=PATIENT)
    assert count(server, "donors", "visits.kind")["distinct"] == len(donors.WORDS)
    assert "countBy visits.kind cannot be exact" in server.fails(
        "unsupported_by_back_end",
        "execute_query",
        catalogueId="donors",
        sqon=leaf("gt", "visits.vaf", 0),
        countBy="visits.kind",
    )


def test_a_pushed_table_keeps_its_headers_and_its_missing_rows(start, cluster, tmp_path):
    (tmp_path / "a.csv").write_text(
        "Pat. No.,Wt. (kg),Größe\nA,70,S\nA,75,L\nB,80,L\nC,9", "cp1252"
    )
    (tmp_path / "labport.toml").write_text(
        '[catalogue]\nfirst = "a.csv"\nheaders = { file = "a.csv", encoding = "windows-1252" }'
    )
    assert run("catalogue", "push", "other", cluster, cwd=tmp_path).returncode == 2
    assert run("catalogue", "push", "headers", cluster, cwd=tmp_path).returncode == 0
    assert ask(f"{cluster}/headers/_count")["count"] == 3
    server = start("serve", f"--catalogue=c=opensearch+{cluster}/headers", env=PATIENT)
    more = {"fields": ["Wt. (kg)"], "sort": [{"fieldName": "Wt. (kg)", "order": "desc"}]}
    ours = count(server, "c", "Pat. No.", leaf("gt", "Wt. (kg)", 70), "Größe", **more)
    assert ours["hits"] == [{"Wt. (kg)": 80}, {"Wt. (kg)": 75}]
    assert (ours["distinct"], by_key(ours), ours["incomplete"]) == (2, {"L": 2}, True)
