"""The files of a small synthetic cBioPortal study."""

POINTER = f"version https://git-lfs.github.com/spec/v1\noid sha256:{'0' * 64}\nsize 39002\n"


def tabs(*rows):
    return "".join("\t".join(map(str, row)) + "\n" for row in rows)


def clinical(attributes, rows):
    """`attributes` has a name, a label and a type for each column."""
    names, labels, types = zip(*attributes, strict=True)
    heads = [labels, [f"About {label}" for label in labels], types, ["1"] * len(names)]
    return "".join("#" + tabs(head) for head in heads) + tabs(names, *rows)


def meta(kind, datatype, name):
    return (
        f"cancer_study_identifier: s\ngenetic_alteration_type: {kind}\n"
        f"datatype: {datatype}\ndata_filename: {name}\n"
    )


PATIENT, SAMPLE = ("PATIENT_ID", "Patient", "STRING"), ("SAMPLE_ID", "Sample", "STRING")
METAS = {
    "meta_study.txt": "type_of_cancer: mixed\ncancer_study_identifier: s\nname: Synthetic: 2020\n",
    "meta_clinical_patient.txt": meta("CLINICAL", "PATIENT_ATTRIBUTES", "people.txt"),
    "meta_clinical_sample.txt": meta("CLINICAL", "SAMPLE_ATTRIBUTES", "data_clinical_sample.txt"),
    "meta_mutations.txt": meta("MUTATION_EXTENDED", "MAF", "data_mutations.txt"),
}
STUDY = METAS | {
    "people.txt": clinical(
        [
            PATIENT,
            ("OS_MONTHS", "Overall Survival (Months)", "NUMBER"),
            ("STAGE", "Stage", "STRING"),
            ("SMOKER", "Smoker", "BOOLEAN"),
            ("WEIGHT", "Weight", "NUMBER"),
        ],
        [
            ("1", 7.5, "2", "TRUE", "[Not Available]"),
            ("2", 120, "[Not Available]", "FALSE", "NA"),
            ("3", "[Not Available]", "10"),
            ("4", 9, "2", "", ""),
        ],
    ),
    "data_clinical_sample.txt": clinical(
        [PATIENT, SAMPLE, ("SAMPLE_TYPE", "Sample Type", "STRING")],
        [(1, "a", "Primary"), (1, "b", "Metastasis"), (2, "c", "Primary"), (3, "d", "Primary")],
    ),
    "data_mutations.txt": "#version 2.4\n"
    + tabs(
        ("Hugo_Symbol", "Chromosome", "Start_Position", "Tumor_Sample_Barcode", "t_alt_count"),
        ("TP53", 17, 7577120, "b", 12),
        ("KRAS", 12, 25398284, "a", "NA"),
        ("KRAS", 12, 25398284, "b", 30),
    ),
    "case_lists/cases_sequenced.txt": "stable_id: s_sequenced\ncase_list_ids: a\tb\tc\n",
    "data_cna.txt": POINTER,
}
