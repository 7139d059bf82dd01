"""cBioPortal study folders as catalogues."""

import json

import pytest
from cancer_study import METAS, PATIENT, POINTER, SAMPLE, STUDY, clinical, meta, tabs
from catalogue_fixtures import RECORDED
from donors import EVERYTHING, group, leaf
from harness import run

GENE = "samples.mutations.Hugo_Symbol"


def write(folder, files):
    (folder / "case_lists").mkdir(exist_ok=True)
    for name, text in files.items():
        if text is not None:
            (folder / name).write_text(text)
    return f"--catalogue=c={folder}"


@pytest.fixture
def study(start, tmp_path):
    return lambda changes=None: start("serve", write(tmp_path, STUDY | (changes or {})))


def query(server, *fields, sqon=EVERYTHING, name="c", **more):
    return server.call("execute_query", catalogueId=name, sqon=sqon, fields=fields, **more)


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_a_study_has_patients_with_the_labels_and_types_of_its_head(study, line_end):
    server = study({name: text.replace("\n", line_end) for name, text in STUDY.items()})
    found = server.call("get_catalogue_fields", catalogueId="c")
    assert (found["documentType"], found["description"]) == ("patient", "Synthetic: 2020")
    fields = {name: (one["displayName"], one["type"]) for name, one in found["fields"].items()}
    assert fields["PATIENT_ID"] == ("Patient", "keyword")
    assert fields["OS_MONTHS"] == ("Overall Survival (Months)", "double")
    assert fields["WEIGHT"] == ("Weight", "double")
    assert fields["samples.SAMPLE_TYPE"] == ("Sample Type", "keyword")
    assert fields["samples.mutations.Chromosome"][1] == "keyword"
    ours = query(server, "OS_MONTHS", "STAGE", "SMOKER")
    assert [list(hit.values()) for hit in ours["hits"]] == [
        [7.5, "2", True],
        [120, None, False],
        [None, "10", None],
        [9, "2", None],
    ]
    assert "incomplete" not in ours
    assert query(server, sqon=leaf("gt", "samples.mutations.t_alt_count", 20))["total"] == 1


def test_samples_are_counted_apart_from_their_patients(study):
    facet = {"queryType": "both", "aggregationFields": ["samples.SAMPLE_TYPE"]}
    ours = query(study(), sqon=leaf("in", GENE, "TP53"), countBy="samples.SAMPLE_ID", **facet)
    buckets = ours["aggregations"]["samples__SAMPLE_TYPE"]["buckets"]
    assert (ours["total"], ours["distinct"]) == (1, 1)
    assert {one["key"]: one["distinct"] for one in buckets} == {"Metastasis": 1, "Primary": 0}


@pytest.mark.parametrize("told_by", ["case list", "comment"])
def test_a_sample_that_was_never_sequenced_is_no_wild_type(study, told_by):
    commented = {
        "case_lists/cases_sequenced.txt": None,
        "data_mutations.txt": "#sequenced_samples: a b c\n" + STUDY["data_mutations.txt"],
    }
    server = study(commented if told_by == "comment" else {})
    wild = leaf("some-not-in", GENE, "KRAS")
    notes = " ".join(query(server, sqon=wild)["notes"])
    assert "1 of the 4 samples were never sequenced" in notes
    assert "1 of the 4 patients have no sample" in notes
    sequenced = group("and", wild, leaf("in", "samples.sequenced", True))
    assert query(server, "PATIENT_ID", sqon=sequenced)["hits"] == [{"PATIENT_ID": "2"}]


def test_numbers_that_a_study_calls_text_are_not_compared_as_text(study):
    people = clinical(
        [PATIENT, ("SIZE", "Size", "STRING"), ("GRADE", "Grade", "STRING")],
        [(1, 9, 1), (2, 100, 3), (3, "null", "Not Available"), (10, "", "")],
    )
    server = study({"people.txt": people})
    ours = query(server, "SIZE", "GRADE")
    assert [hit["SIZE"] for hit in ours["hits"]] == ["9", "100", None, None]
    assert [hit["GRADE"] for hit in ours["hits"]] == ["1", "3", None, None]
    assert len(ours["notes"]) == 1 and "declares SIZE a STRING" in ours["notes"][0]
    refusal = server.call_raw("dataframe_query", sql="FROM c WHERE SIZE > '50'")
    assert refusal["isError"] and "TRY_CAST(SIZE" in refusal["content"][0]["text"]
    assert not query(server, "PATIENT_ID", "GRADE").get("notes")


def test_a_note_about_a_field_comes_only_with_queries_that_read_it(study):
    server = study()
    (of_every_field,) = query(server, "OS_MONTHS", sqon=leaf("gt", "OS_MONTHS", 8))["notes"]
    assert of_every_field.startswith("people.txt: Rows with too few cells")
    for reading in (
        {"fields": [GENE]},
        {"sqon": leaf("in", GENE, "KRAS")},
        {"queryType": "aggregations", "aggregationFields": [GENE]},
        {"countBy": GENE},
    ):
        ours = server.call("execute_query", catalogueId="c", **{"sqon": EVERYTHING} | reading)
        assert "never sequenced" in " ".join(ours["notes"])


@pytest.mark.parametrize(
    ("matrix", "attribute", "named"),
    [
        (["SMALL", "LARGE"], "OTHER", "gene panels (LARGE, SMALL)"),
        (None, "SMALL", "gene panels (SMALL)"),
        (["WXS", "NA"], "OTHER", None),
    ],
)
def test_gene_panels_come_with_a_warning(study, matrix, attribute, named):
    files = {
        "data_clinical_sample.txt": clinical(
            [PATIENT, SAMPLE, ("GENE_PANEL", "Panel", "STRING")],
            [(1, "a", attribute), (1, "b", "")],
        )
    }
    if matrix:
        files["meta_panels.txt"] = meta("GENE_PANEL_MATRIX", "GENE_PANEL_MATRIX", "panels.txt")
        files["panels.txt"] = tabs(("SAMPLE_ID", "mutations"), *zip("ab", matrix, strict=True))
    notes = " ".join(query(study(files), sqon=leaf("in", GENE, "KRAS"))["notes"])
    assert named in notes if named else "panel" not in notes


def test_rows_that_are_commented_out_are_not_read(study):
    added = {
        "data_clinical_sample.txt": "#5\te\tPrimary\n",
        "data_mutations.txt": tabs(("#BRAF", 7, 1, "d", 1)),
    }
    server = study({name: STUDY[name] + rows for name, rows in added.items()})
    ours = query(server, countBy=GENE)
    assert (ours["total"], ours["distinct"], "incomplete" in ours) == (4, 2, False)


def test_a_study_needs_neither_a_patient_file_nor_meta_files(study):
    server = study(dict.fromkeys([*METAS, "people.txt"]))
    assert [hit["PATIENT_ID"] for hit in query(server, "PATIENT_ID")["hits"]] == ["1", "2", "3"]
    assert query(server, sqon=leaf("in", GENE, "KRAS"))["total"] == 1


def test_rows_that_fit_nowhere_are_named(study):
    added = {
        "people.txt": "4\t99\n",
        "data_clinical_sample.txt": "5\te\tPrimary\n",
        "data_mutations.txt": tabs(("TP53", 17, 1, "nobody", 1)),
    }
    ours = query(study({name: STUDY[name] + rows for name, rows in added.items()}))
    assert (ours["total"], ours["incomplete"]) == (5, True)
    for words in ('"4" (Data row 5 of people.txt)', '"nobody"', "no row in people.txt"):
        assert words in " ".join(ours["notes"])


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"people.txt": POINTER}, "git lfs pull"),
        ({"people.txt": STUDY["people.txt"] + '5\t"6\n7\t8\n'}, "people.txt: Line 10"),
        ({"data_mutations.txt": POINTER}, '"data_mutations.txt" is a Git LFS pointer'),
        ({"data_mutations.txt": None}, '"meta_mutations.txt" names "data_mutations.txt"'),
        ({"meta_mutations.txt": meta("MUTATION_EXTENDED", "MAF", "../x")}, "in the study's folder"),
        ({"data_clinical_sample.txt": clinical([SAMPLE], ["a"])}, 'no column "PATIENT_ID"'),
    ],
)
def test_a_study_that_cannot_be_read_says_why(tmp_path, changes, words):
    done = run("call", "get_catalogue_fields", "catalogueId=c", write(tmp_path, STUDY | changes))
    assert (done.returncode != 0, words in done.stderr) == (True, True), done.stderr


def test_a_study_made_of_a_catalogue_gives_its_counts(start, recorded, tmp_path):
    lines = (RECORDED / "laml" / "documents.jsonl").read_text().splitlines()
    cases = [json.loads(line) for line in lines]

    def cells(holder, *keys):
        return ["[Not Available]" if holder.get(key) is None else holder[key] for key in keys]

    files = METAS | {
        "people.txt": clinical(
            [PATIENT, ("FAB", "FAB", "STRING"), ("DAYS", "Follow-up", "NUMBER")],
            [(c["case_id"], *cells(c["clinical"], "fab", "days_to_last_followup")) for c in cases],
        ),
        "data_clinical_sample.txt": clinical(
            [PATIENT, SAMPLE], [(c["case_id"], c["case_id"] + "-03") for c in cases]
        ),
        "data_mutations.txt": tabs(
            ("Hugo_Symbol", "Variant_Classification", "vaf", "Tumor_Sample_Barcode"),
            *(
                (*cells(m, "gene", "classification", "vaf"), c["case_id"] + "-03B-01W-0728-08")
                for c in cases
                for m in c.get("mutations") or []
            ),
        ),
    }
    server = start("serve", write(tmp_path, files), f"--catalogue=laml={RECORDED / 'laml'}")
    pairs = {
        "FAB": "clinical.fab",
        "DAYS": "clinical.days_to_last_followup",
        GENE: "mutations.gene",
        "samples.mutations.Variant_Classification": "mutations.classification",
        "samples.mutations.vaf": "mutations.vaf",
    }

    def counts(name, field):
        found = query(
            server, name=name, queryType="both", aggregationFields=[field], bucketLimit=5000
        )
        assert "incomplete" not in found
        return found["total"], list(found["aggregations"].values())

    for ours, theirs in pairs.items():
        assert counts("c", ours) == counts("laml", theirs)
    flt3 = query(server, sqon=leaf("in", GENE, "FLT3"))
    assert flt3["total"] == 52
    assert "such as Silent" in " ".join(flt3["notes"])
