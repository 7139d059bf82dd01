"""load_ion_chromatograms."""

import random

import pytest
import synthetic as syn
from harness import run
from run_loads import read_with_pyteomics, seconds_of

TOOL = "load_ion_chromatograms"


def scan(number, peaks, *, terms="", **options):
    """A spectrum at `number` seconds, with the peaks {m/z: intensity}."""
    scans = [syn.scan(number, more=terms)]
    return syn.spectrum(f"scan={number}", list(peaks), list(peaks.values()), scans=scans, **options)


SWITCHING = {
    "a": syn.document(
        [
            scan(0, {100: 1, 100.0005: 2, 200: 4}),
            scan(1, {100: 900}, polarity=syn.NEGATIVE),
            scan(2, {100: 70}, level=2),
            scan(3, {}),
        ]
    )
}


def test_each_scan_has_the_sum_of_each_window_or_zero(lab, load):
    result = load(TOOL, SWITCHING, mz=[200, 100, 100], polarity="positive")
    columns = ["file", "target", "target_mz", "position", "retention_time_seconds"]
    assert result["dataframe"]["columns"] == [*columns, "trace", "intensity"]
    assert lab.rows_of(result["dataframe"], "* EXCLUDE file") == [
        ("100", 100, 0, 0, "positive", 3),
        ("200", 200, 0, 0, "positive", 4),
        ("100", 100, 3, 3, "positive", 0),
        ("200", 200, 3, 3, "positive", 0),
    ]
    assert result["warnings"] == []


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ({"mz": [100], "ppm": 1}, [(0, 1), (1, 900), (3, 0)]),
        ({"mz": [150], "tolerance_mz": 50, "polarity": "positive"}, [(0, 7), (3, 0)]),
        ({"mz": [100], "ms_level": 2}, [(2, 70)]),
        ({"mz": [100], "rt_min": 1, "retention_time_max_seconds": 2}, [(1, 900)]),
        ({}, [(0, 7), (1, 900), (3, 0)]),
    ],
)
def test_the_arguments_choose_scans_and_peaks(lab, load, arguments, expected):
    handle = load(TOOL, SWITCHING, **arguments)["dataframe"]
    assert lab.rows_of(handle, "position, intensity") == expected
    if not arguments:
        assert lab.rows_of(handle, "DISTINCT target, target_mz") == [("TIC", None)]


def test_traces_part_polarities_voltages_and_groups_in_the_table_and_in_a_plot(lab, load):
    kinds = [
        {"terms": syn.cv(syn.FAIMS, -45) + syn.cv(syn.SCAN_GROUP, 1)},
        {"terms": syn.cv(syn.FAIMS, -45) + syn.cv(syn.SCAN_GROUP, 2)},
        {"more": syn.cv(syn.FAIMS, -62.5)},
        {"polarity": syn.NEGATIVE},
        {"polarity": None},
    ]
    spectra = [scan(n, {100: n}, **kinds[n % 5]) for n in range(10)]
    result = load(TOOL, {"a": syn.document(spectra)}, mz=[100])
    traces = [
        "positive, FAIMS -45 V, group 1",
        "positive, FAIMS -45 V, group 2",
        "positive, FAIMS -62.5 V",
        "negative",
        "all scans",
    ]
    assert lab.rows_of(result["dataframe"], "list(trace)") == [(traces * 2,)]
    for cause in ("both polarities", "FAIMS voltages", "scan groups"):
        assert cause in " ".join(result["warnings"])

    def series(rest="", **arguments):
        sql = f"FROM {result['dataframe']['tableName']} {rest}"
        arguments |= {"kind": "line", "x": "retention_time_seconds", "y": "intensity"}
        text = lab.call_raw("dataframe_plot", sql=sql, **arguments)["content"][1]["text"]
        return [line for line in text.splitlines() if line.startswith("Series")]

    assert series() == series(series="trace") == [f"Series: {', '.join(traces)}."]
    assert series(series="target") == [f"Series: {', '.join(f'100, {t}' for t in traces)}."]
    assert series("WHERE trace = 'negative'", series="target") == ["Series: 100."]


def test_a_line_never_joins_runs_or_targets(lab, load):
    one = syn.document([scan(n, {100: 1, 200: 9}) for n in range(3)])
    table = load(TOOL, {"a": one, "b": one}, mz=[100, 200])["dataframe"]["tableName"]

    def summary(sql, x="retention_time_seconds", **more):
        plot = lab.call_raw("dataframe_plot", sql=sql, kind="line", x=x, y="intensity", **more)
        return plot["content"][1]["text"]

    whole = summary(f"FROM {table}", series="file")
    assert whole.count(", 100") == whole.count(", 200") == 2 and "repeat" not in whole
    assert summary(f"FROM {table}") == whole
    mixed = summary(f"SELECT retention_time_seconds, intensity, file FROM {table}")
    assert "6 rows repeat a value of retention_time_seconds" in mixed
    across = summary(f"FROM {table} WHERE position = 0 AND target = '100'", x="file")
    assert "Series" not in across


def test_sim_scans_among_full_ones_come_with_a_warning(load):
    windows = [syn.scan_windows((50, 500)), syn.scan_windows((95, 105))]
    runs = {"a": syn.document([scan(n, {100: 1}, terms=windows[n % 2]) for n in range(4)])}
    for seen_by_both in ({}, {"mz": [100]}):
        assert "several m/z ranges" in load(TOOL, runs, **seen_by_both)["warnings"][0]
    assert load(TOOL, runs, mz=[300])["warnings"] == []


def test_a_target_s_polarity_may_be_any_kind_of_number(lab, load):
    targets = "FROM (VALUES ('a', 100, -1.0), ('b', 200, 1.0)) t(name, mz, polarity)"
    handle = load(TOOL, SWITCHING, targets=targets)["dataframe"]
    assert lab.rows_of(handle, "target, position") == [("b", 0), ("a", 1), ("b", 3)]


def test_a_scan_that_did_not_cover_a_target_has_no_row(lab, load):
    windows = [[(90, 110)], [(190, 210)], [(90, 110), (290, 310)], []]
    spectra = [scan(n, {}, terms=syn.scan_windows(*limits)) for n, limits in enumerate(windows)]
    handle = load(TOOL, {"a": syn.document(spectra)}, mz=[100, 200, 300])["dataframe"]
    assert lab.rows_of(handle, "target_mz, list(position::INT)", "GROUP BY 1 ORDER BY 1") == [
        (100, [0, 2, 3]),
        (200, [1, 3]),
        (300, [2, 3]),
    ]
    outside = load(TOOL, {"a": syn.document(spectra[:3])}, mz=[100, 999])
    assert '"999"' in outside["warnings"][0] and '"100"' not in outside["warnings"][0]


def test_a_window_that_only_spans_its_peaks_does_not_hide_an_absence(lab, load):
    def spanning(number, low, high):
        observed = syn.cv(1000528, low) + syn.cv(1000527, high)
        return scan(number, {low: 5, high: 6}, terms=syn.scan_windows((low, high)), more=observed)

    spectra = [spanning(0, 90.05, 244.1), spanning(1, 104.07, 244.1), spanning(2, 200, 300)]
    handle = load(TOOL, {"a": syn.document(spectra)}, mz=[90.05])["dataframe"]
    assert lab.rows_of(handle, "position, intensity") == [(0, 5), (1, 0)]


def test_fragments_of_several_precursors_come_with_a_warning(load):
    spectra = [scan(n, {100: 1}, level=2, precursors=[syn.precursor(400 + n)]) for n in (0, 1)]
    both = load(TOOL, {"a": syn.document(spectra)}, mz=[100], ms_level=2)
    assert "several precursors" in both["warnings"][0]
    assert load(TOOL, {"a": syn.document(spectra[:1])}, mz=[100], ms_level=2)["warnings"] == []


def test_targets_come_from_a_table_whose_warnings_and_lineage_stay(lab, load):
    (lab.folder / "targets.csv").write_text(
        "Name,MZ,Polarity\nacid,100,NEG\nbase,100,+\nbase,100,positive\n,200,pos\n"
    )
    lab.call("load_table", file="targets.csv", name="listed")
    result = load(TOOL, SWITCHING, targets="FROM listed", name="of_listed")
    assert lab.rows_of(result["dataframe"], "target, position, intensity") == [
        ("base", 0, 3),
        ("200", 0, 4),
        ("acid", 1, 900),
        ("base", 3, 0),
        ("200", 3, 0),
    ]
    assert result["warnings"] == []
    (described,) = lab.call("dataframe_describe", dataframe="of_listed")["tables"]
    assert [step["tool"] for step in described["lineage"]] == ["load_table", TOOL]

    peaks = load("load_peaks", SWITCHING | {"cut": b""}, mz=[200])["dataframe"]["tableName"]
    derived = load(TOOL, SWITCHING, pattern="a*", targets=f"SELECT 'p' AS name, mz FROM {peaks}")
    assert derived["dataframe"]["incomplete"] and "cut.mzML" in derived["warnings"][0]


def test_targets_that_could_mislead_come_with_a_warning(load):
    twice = "SELECT 'a' AS name, unnest([100, 200]) AS mz, '+' AS polarity"
    assert 'named "a"' in load(TOOL, SWITCHING, targets=twice)["warnings"][0]
    unstated = {"a": syn.document([scan(0, {100: 1}, polarity=None)])}
    assert load(TOOL, unstated, targets=twice)["incomplete"]
    assert load(TOOL, unstated, mz=[100], polarity="positive")["incomplete"]


def test_targets_may_be_a_catalogue_and_outnumber_a_result_s_rows(tmp_path):
    (tmp_path / "a.mzML").write_bytes(SWITCHING["a"])
    (tmp_path / "ions.csv").write_text("name,mz\n" + "".join(f"ion{n},{n}\n" for n in range(1, 9)))
    loading = f'x={TOOL}:{{"targets": "FROM ions"}}'
    sources = ("--data", tmp_path, "--catalogue", f"ions={tmp_path / 'ions.csv'}")
    sql = "SELECT count(DISTINCT target) AS n FROM x"
    done = run("sql", sql, "--load", loading, *sources, env={"LABPORT_SQL_MAX_ROWS": 2})
    assert done.stdout == "n\n8\n", done.stderr


@pytest.mark.parametrize(
    ("targets", "reason", "words"),
    [
        ("FROM read_csv('targets.csv')", "sql_rejected", "read_csv"),
        ("CREATE TABLE t AS SELECT 1", "sql_rejected", ""),
        ("SELECT 'a' AS compound, 1 AS mz", "invalid_arguments", "It gives: compound, mz"),
        ("SELECT 'a' AS name, NULL AS mz", "invalid_arguments", 'named "a", mz is NULL'),
        ("SELECT 'a' AS name, '1,5' AS mz", "invalid_arguments", '"1,5"'),
        ("SELECT 'a' AS name, 1 AS mz, 'up' AS polarity", "invalid_arguments", '"up"'),
        ("SELECT 'a' AS name, 1 AS mz WHERE false", "invalid_arguments", "0 rows"),
        ("SELECT 'a' AS name, 1 AS mz FROM range(10001)", "invalid_arguments", "10001 rows"),
    ],
)
def test_bad_targets_are_refused_by_name(lab, targets, reason, words):
    assert words in lab.fails(reason, TOOL, targets=targets)


def test_mz_and_targets_exclude_each_other(lab):
    lab.fails("invalid_arguments", TOOL, mz=[1], targets="SELECT 'a' AS name, 1 AS mz")


@pytest.mark.parametrize("seed", range(3))
def test_random_runs_give_the_sums_of_a_plain_loop(lab, load, seed):
    """Quarters add exactly, and often lie on a window's edge."""
    pick = random.Random(seed)
    targets = sorted(n / 4 for n in pick.sample(range(400, 440), 8))
    tolerance = pick.choice([0, 0.25, 1])
    runs, expected = {}, []
    for name in "ab":
        spectra = []
        for number in range(30):
            mz = [n / 4 for n in pick.sample(range(390, 450), pick.randrange(12))]
            peaks = {one: pick.randrange(100) for one in mz}
            level = pick.choice([1, 1, 2])
            spectra.append(scan(number, peaks, level=level))
            expected += [
                (number, target, sum(y for x, y in peaks.items() if abs(x - target) <= tolerance))
                for target in targets * (level == 1)
            ]
        runs[name] = syn.document(spectra)
    handle = load(TOOL, runs, mz=targets, tolerance_mz=tolerance)["dataframe"]
    assert lab.rows_of(handle, "position, target_mz, intensity") == expected


def test_more_sums_than_memory_holds_are_all_written(lab, load):
    targets = list(range(100, 1100))
    spectra = [syn.spectrum(f"scan={n}", targets, [n % 2 * n] * 1000) for n in range(103)]
    spectra[101] = scan(101, {})
    handle = load(TOOL, {"a": syn.document(spectra)}, mz=targets)["dataframe"]
    rows = lab.rows_of(handle, "position, count(*), sum(intensity)", "GROUP BY 1 ORDER BY 1")
    assert rows == [(n, 1000, 1000 * (n % 2) * n * (n != 101)) for n in range(103)]


@pytest.mark.parametrize(
    ("pattern", "targets", "trace_count"),
    [
        ("thermo_batch_*", [90.0555, 118.0865, 138.055], 1),
        ("thermo_polarity_switching.*", [118.0865, 135.049], 2),
        ("thermo_faims_dda.*", [396.2247, 512.7378, 682.3338, 1500.5], 3),
        ("thermo_faims_dda.*", None, 3),
    ],
)
def test_sums_agree_with_pyteomics(open_lab, corpus, pattern, targets, trace_count):
    expected, kinds = [], []
    for path in sorted(corpus.glob(pattern)):
        for position, spectrum in enumerate(read_with_pyteomics(path)):
            mz, heights = (spectrum[key].astype(float) for key in ("m/z array", "intensity array"))
            for target in (targets or [None]) * (spectrum["ms level"] == 1):
                inside = heights[abs(mz - target) <= target * 10e-6] if target else heights
                total = pytest.approx(inside.sum(), rel=1e-12)
                expected.append((path.name, target, position, seconds_of(spectrum), total))
                voltage = spectrum.get("FAIMS compensation voltage")
                kinds.append(("positive scan" in spectrum, voltage))
    lab = open_lab(data=corpus)
    handle = lab.call(TOOL, pattern=pattern, mz=targets)["dataframe"]
    rows = lab.rows_of(handle, "* EXCLUDE (target, trace)")
    assert rows == expected
    assert any(row[-1] > 0 for row in rows) and any(row[-1] == 0 for row in rows) == bool(targets)
    traces = [trace for (trace,) in lab.rows_of(handle, "trace")]
    pairs = set(zip(kinds, traces, strict=True))
    assert len(pairs) == len(set(traces)) == len(set(kinds)) == trace_count
