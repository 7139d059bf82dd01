"""Steps, boxes, heat maps, intervals, panels and saved files, judged by the shapes of their SVG."""

import base64
import io
from xml.etree import ElementTree

import numpy as np
import pytest
from harness import SHARED, run
from PIL import Image

BLUE, ORANGE, GREY = "#0072b2", "#d55e00", "#b0b0b0"
STATISTICS = SHARED / "data" / "statistics"
needs_shared = pytest.mark.skipif(not STATISTICS.is_dir(), reason="needs the shared data")

# Machado, Oliveira and Fernandes (2009), on linear RGB: protanopia, deuteranopia and tritanopia.
VISIONS = [
    np.eye(3),
    [
        [0.152286, 1.052583, -0.204868],
        [0.114503, 0.786281, 0.099216],
        [-0.003882, -0.048116, 1.052],
    ],
    [
        [0.367322, 0.860646, -0.227968],
        [0.280085, 0.672501, 0.047413],
        [-0.01182, 0.04294, 0.968881],
    ],
    [
        [1.255528, -0.076749, -0.178779],
        [-0.078411, 0.930809, 0.147602],
        [0.004733, 0.691367, 0.3039],
    ],
]


def rgb(colour):
    return tuple(bytes.fromhex(colour[1:]))


def seen(colours, vision):
    """CIE L*a*b* of each colour."""
    levels = np.array([rgb(colour) for colour in colours]) / 255
    linear = np.where(levels <= 0.04045, levels / 12.92, ((levels + 0.055) / 1.055) ** 2.4)
    to_xyz = np.array(
        [[0.4124, 0.3576, 0.1805], [0.2126, 0.7152, 0.0722], [0.0193, 0.1192, 0.9505]]
    )
    xyz = np.clip(linear @ np.array(vision).T, 0, 1) @ to_xyz.T / to_xyz.sum(axis=1)
    x, y, z = np.where(xyz > 0.008856, np.cbrt(xyz), 7.787 * xyz + 16 / 116).T
    return np.stack([116 * y - 16, 500 * (x - y), 200 * (y - z)], axis=1)


class Figure:
    """Reads a picture as a person would: places become values through the labels of the axes."""

    def __init__(self, lab, sql, kind, x="x", y="y", **arguments):
        result = lab.call_raw(
            "dataframe_plot", sql=sql, kind=kind, x=x, y=y, format="svg", **arguments
        )
        assert not result["isError"], result["content"][0]["text"]
        image, text = result["content"]
        assert image["mimeType"] == "image/svg+xml"
        self.summary = text["text"]
        self.root = ElementTree.fromstring(base64.b64decode(image["data"]))
        self.texts = [each.text or "" for each in self.all("text")]
        axes = [line for line in self.lines("#222222") if len(line) == 3]
        self.areas = [(line[1, 0], line[0, 1], line[2, 0], line[1, 1]) for line in axes]

    def all(self, tag, colour=None):
        found = self.root.findall(f"{{*}}{tag}")
        return [each for each in found if colour in (None, each.get("fill"), each.get("stroke"))]

    def lines(self, colour, tag="polyline"):
        return [
            np.array([pair.split(",") for pair in each.get("points").split()], dtype=float)
            for each in self.all(tag, colour)
        ]

    def marks(self, colour):
        """The lines of that colour, without the keys beside and below the panels."""
        return [line for line in self.lines(colour) if (line[0] <= self.areas[-1][2:]).all()]

    def dots(self, colour):
        found = [dot for group in self.all("g", colour) for dot in group.findall("{*}circle")]
        return np.array([(dot.get("cx"), dot.get("cy")) for dot in found], dtype=float)

    def labels(self, axis, panel=0):
        """{label: its place} along one axis."""
        left, top, right, bottom = self.areas[panel]
        found = {}
        for each in self.all("text"):
            x, y = float(each.get("x")), float(each.get("y")) - 0.35 * float(each.get("font-size"))
            if axis == "x" and left <= x <= right and bottom < y < bottom + 25:
                found[each.text] = x
            if axis == "y" and top <= y <= bottom + 1 and left - 15 < x < left:
                found[each.text] = y
        return found

    def values(self, axis, places, panel=0, scale=float):
        labels = self.labels(axis, panel)
        line = np.polyfit(list(labels.values()), [scale(float(label)) for label in labels], 1)
        return np.polyval(line, places)

    def colour_at(self, x, y, panel=0):
        across, down = self.labels("x", panel)[x], self.labels("y")[y]
        (colour,) = [
            group.get("fill")
            for group in self.all("g")
            for box in group.findall("{*}rect")
            if 0 <= across - float(box.get("x")) < float(box.get("width"))
            and 0 <= down - float(box.get("y")) < float(box.get("height"))
        ]
        return colour


def test_a_step_holds_each_value_until_the_next_x(lab):
    figure = Figure(lab, "FROM (VALUES (4, 1), (0, 2), (1, 5)) t(x, y)", "step")
    (line,) = figure.marks(BLUE)
    assert figure.values("x", line[:, 0]) == pytest.approx([0, 1, 1, 4, 4], abs=0.01)
    assert figure.values("y", line[:, 1]) == pytest.approx([2, 2, 5, 5, 1], abs=0.01)
    assert "survival" not in figure.summary


@pytest.mark.parametrize("top", [1, 100])
def test_one_minus_survival_starts_from_zero_at_time_zero(lab, top):
    patients = """FROM (VALUES (2, 1, 'a'), (4, 0, 'a'), (6, 1, 'a'), (8, 1, 'a'),
                               (5, 0, 'b'), (10, 0, 'b')) t(t, e, g)"""
    lab.call("analyze_survival", sql=patients, time="t", event="e", group="g", name=f"km{top}")
    sql = f'SELECT *, {top} * (1 - survival) AS "dead%" FROM km{top}'
    figure = Figure(lab, sql, "step", "time", "dead%", series="group")
    curve = figure.marks(BLUE)[0]
    assert figure.values("x", curve[:, 0]) == pytest.approx([0, 2, 2, 4, 4, 6, 6, 8, 8], abs=0.02)
    levels = [top * level for level in (0, 0, 0.25, 0.25, 0.25, 0.25, 0.625, 0.625, 1)]
    assert figure.values("y", curve[:, 1]) == pytest.approx(levels, abs=0.003 * top)
    assert "Number at risk" in figure.texts

    # Without any event the curve is flat, and must not fall from the top.
    assert (
        "from 0 at time 0."
        in Figure(lab, f"{sql} WHERE \"group\" = 'b'", "step", "time", "dead%").summary
    )
    assert (
        "except 1"
        in Figure(lab, f"{sql} WHERE time > 3", "step", "time", "dead%", series="group").summary
    )


def test_survival_curves_start_at_one_and_keep_their_groups_apart(lab):
    patients = """FROM (VALUES (2, 1, 'a'), (4, 0, 'a'), (6, 1, 'a'), (8, 1, 'a'),
                               (5, 1, 'b'), (10, 0, 'b')) t(t, e, g)"""
    lab.call("analyze_survival", sql=patients, time="t", event="e", group="g", name="km")
    figure = Figure(lab, "FROM km", "step", "time", "survival", lower="lower", upper="upper")
    curve, tick = figure.marks(BLUE)
    assert figure.values("x", curve[:, 0]) == pytest.approx([0, 2, 2, 4, 4, 6, 6, 8, 8], abs=0.02)
    levels = [1, 1, 0.75, 0.75, 0.75, 0.75, 0.375, 0.375, 0]
    assert figure.values("y", curve[:, 1]) == pytest.approx(levels, abs=0.003)
    assert figure.values("x", tick[:, 0]) == pytest.approx([4, 4], abs=0.02)
    (band,) = figure.lines(BLUE, "polygon")
    assert figure.values("x", [band[:, 0].min(), band[:, 0].max()]) == pytest.approx(
        [2, 8], abs=0.02
    )
    assert "Series: a, b." in figure.summary and "Number at risk" in figure.texts

    renamed = """SELECT time AS x, 100 * survival AS "Alive (%)" FROM km WHERE "group" = 'a'"""
    figure = Figure(lab, renamed, "step", y="Alive (%)")
    assert figure.values("y", figure.marks(BLUE)[0][0, 1]) == pytest.approx(100, abs=0.3)

    figure = Figure(lab, "FROM km WHERE time > 3", "step", "time", "survival")
    assert figure.values("x", figure.marks(BLUE)[0][0, 0]) == pytest.approx(4, abs=0.02)
    assert "except 1" in figure.summary and "Number at risk" not in figure.texts


def load_shared(lab, name):
    (lab.folder / "shared.csv").write_bytes((STATISTICS / name).read_bytes())
    return lab.call("load_table", file="shared.csv")["dataframe"]["tableName"]


@needs_shared
def test_numbers_at_risk_are_those_of_r(lab):
    sql = f"FROM {load_shared(lab, 'survival/lung-sex.csv')}"
    lab.call("analyze_survival", sql=sql, time="time", event="event", group="group", name="lung")
    texts = Figure(lab, "FROM lung", "step", "time", "survival").texts
    # summary(survfit(...), times = 0:10 * 100, extend = TRUE)$n.risk
    expected = "female 90 82 66 43 26 21 11 8 2 1 0 male 138 114 78 49 31 20 13 8 6 2 2"
    assert expected in " ".join(texts)


@needs_shared
def test_boxes_are_those_of_r(lab):
    sql = f"FROM {load_shared(lab, 'comparison/penguins-species.csv')}"
    summary = Figure(lab, sql, "box", "group", "body_mass_g").summary
    # boxplot(body_mass_g ~ group). Chinstrap's lower quartile, by quantile(), is 3487.5.
    for line in (
        "Adelie: n 151, median 3700, hinges 3350 and 4000, whiskers 2850 and 4775, outliers 0.",
        "Chinstrap: n 68, median 3700, hinges 3475 and 3950, whiskers 2900 and 4550, outliers 2.",
        "2 more rows are not drawn",
    ):
        assert line in summary


def test_a_box_is_drawn_where_its_statistics_are(lab):
    figure = Figure(lab, "SELECT 'a' AS x, unnest([64, 1, 2, 4, 8, 16]) AS y", "box")
    levels = np.unique(np.concatenate(figure.marks(BLUE))[:, 1])
    assert figure.values("y", levels) == pytest.approx([16, 6, 2, 1], abs=0.1)
    assert figure.values("y", figure.dots(BLUE)[:, 1]) == pytest.approx([64], abs=0.1)
    assert "n=6" in figure.texts and "Tukey's hinges" in figure.summary


def test_panels_share_an_axis_unless_they_show_different_quantities(lab):
    sql = "SELECT 'a' AS x, (10 + i) * size AS y, size FROM range(9) t(i), unnest([{}, 1]) u(size)"
    alike = Figure(lab, sql.format(2), "box", panel="size")
    assert len(alike.areas) == 2 and not alike.labels("y", 1)
    assert "Panels: 1, 2." in alike.summary and "size 2" in alike.texts
    unlike = Figure(lab, sql.format(1000), "box", panel="size")
    assert "14" in unlike.labels("y", 0) and "14000" in unlike.labels("y", 1)
    assert "Each panel has its own y axis." in unlike.texts


def test_each_panel_of_a_ranking_keeps_its_order_and_its_error_bars(lab):
    sql = """SELECT *, y - 1 AS low, y + 2 AS high FROM (VALUES ('c', 9, 'p'), ('a', 7, 'p'),
             ('b', 4, 'p'), ('b', 8, 'q'), ('c', 5, 'q')) t(x, y, trait)"""
    figure = Figure(lab, sql, "scatter", panel="trait", lower="low", upper="high")
    assert [list(figure.labels("x", panel)) for panel in (0, 1)] == [["c", "a", "b"], ["b", "c"]]
    assert figure.values("y", figure.dots(BLUE)[:, 1]) == pytest.approx([9, 7, 4, 8, 5], abs=0.02)
    places = [*figure.labels("x", 0).values(), *figure.labels("x", 1).values()]
    assert figure.dots(BLUE)[:, 0] == pytest.approx(places, abs=1)
    ends = [figure.values("y", bar[[-1, 0], 1]) for bar in figure.marks(BLUE)]
    assert np.ravel(ends) == pytest.approx([8, 11, 6, 9, 3, 6, 7, 10, 4, 7], abs=0.02)


def test_doubtful_limits_are_counted(lab):
    sql = "FROM (VALUES (1, 5, 0.1, 0.2), (2, 5, NULL, 6), (3, 5, -1, 6)) t(x, y, l, u)"
    summary = Figure(lab, sql, "line", lower="l", upper="u", log_y=True).summary
    for words in ("1 rows have none", "1 rows have a y outside", "1 lower limits are 0 or less"):
        assert words in summary


def test_every_name_is_written_or_the_picture_says_that_it_is_not(lab):
    sql = "SELECT 'L' || i AS x, -i AS y FROM range({}) t(i)"
    assert list(Figure(lab, sql.format(200), "bar").labels("x")) == [f"L{i}" for i in range(200)]
    crowded = Figure(lab, sql.format(900), "bar")
    assert "Only some of the names along an axis are written." in crowded.texts


def test_a_log_axis_places_values_and_owns_up_to_those_that_it_cannot(lab):
    sql = "FROM (VALUES (1, 0.01), (2, 0), (3, 30), (4, -5), (5, 1000)) t(x, y)"
    figure = Figure(lab, sql, "scatter", log_y=True)
    exponents = figure.values("y", figure.dots(BLUE)[:, 1], scale=np.log10)
    assert exponents == pytest.approx(np.log10([0.01, 30, 1000]), abs=0.01)
    note = "2 rows are not drawn, as a log axis cannot show values of 0 or less."
    assert note in figure.texts and note in figure.summary and "y (log scale)" in figure.texts


def test_a_step_to_zero_runs_off_a_log_axis(lab):
    sql = "FROM (VALUES (1, 1), (2, 0.1), (3, 0), (4, 0), (5, 1), (6, 1)) t(x, y)"
    figure = Figure(lab, sql, "step", log_y=True)
    falling, resumed = figure.lines(BLUE)
    assert falling[-1] == pytest.approx([figure.labels("x")["3"], figure.areas[0][3]], abs=1)
    assert resumed[0, 0] == pytest.approx(figure.labels("x")["5"], abs=1)
    assert "runs off the bottom" in figure.summary


FIELD = "FROM (VALUES (10, 1, 5), (8, 2, -5), (7, 1, 0), (7, 2, NULL)) t(x, y, v)"


def test_a_field_map_has_its_gaps_and_is_white_at_zero(lab):
    figure = Figure(lab, FIELD, "heatmap", value="v")
    assert list(figure.labels("x")) == ["7", "8", "9", "10"]
    assert figure.labels("y")["2"] < figure.labels("y")["1"]
    assert figure.colour_at("7", "1") == "#f7f7f7"
    assert (figure.colour_at("8", "2"), figure.colour_at("10", "1")) == ("#053061", "#67001f")
    assert figure.colour_at("7", "2") == figure.colour_at("9", "1") == GREY
    assert "5 cells have no value" in figure.summary and "no value" in figure.texts


def test_a_kinship_has_one_order_on_both_axes(lab):
    sql = "FROM (VALUES ('b', 'a', 0), ('a', 'b', 0), ('a', 'a', 1), ('b', 'b', 2)) t(x, y, v)"
    figure = Figure(lab, sql, "heatmap", value="v")
    assert list(figure.labels("x")) == sorted(figure.labels("y"), key=figure.labels("y").get)
    assert (figure.colour_at("b", "a"), figure.colour_at("b", "b")) == ("#440154", "#fde725")


def test_colour_blind_readers_can_tell_series_and_values_apart(lab):
    lines = Figure(
        lab, "SELECT x, s AS y, s FROM range(2) t(x), range(20) u(s)", "line", series="s"
    )
    keys = [each for each in lines.all("polyline") if each.get("stroke-width") == "4"]
    assert len(keys) == 20 and len({key.get("stroke-dasharray") for key in keys}) == 3
    steps = "SELECT x, 1 AS y, x - {} AS v FROM range(9) t(x)"
    rising, diverging = (
        [figure.colour_at(str(x), "1") for x in range(9)]
        for figure in (Figure(lab, steps.format(zero), "heatmap", value="v") for zero in (0, 4))
    )
    for vision in VISIONS:
        assert (np.diff(seen(rising, vision)[:, 0]) > 3).all()
        for colours in ([key.get("stroke") for key in keys], [*diverging, GREY]):
            points = seen(colours, vision)
            distances = np.linalg.norm(points[:, None] - points, axis=2)
            assert distances[np.triu_indices(len(points), 1)].min() > (
                15 if len(points) == 20 else 10
            )


def test_text_in_an_svg_stays_text(lab):
    name = '<script>&"]]>'
    sql = f"SELECT '{name}' AS x, 1 AS y, 'a' || chr(1) || chr(65535) AS s"
    figure = Figure(lab, sql, "bar", series="s", title="</text><a>&amp;")
    assert {name, "</text><a>&amp;", "a  "} <= set(figure.texts)
    tags = {each.tag.split("}")[1] for each in figure.root.iter()}
    assert tags == {"svg", "desc", "rect", "g", "polyline", "text"}


def test_both_formats_are_saved_alike_and_replace_nothing(open_lab, tmp_path):
    lab = open_lab("--output-dir", tmp_path)
    arguments = {"sql": FIELD, "kind": "heatmap", "x": "x", "y": "y", "value": "v"}
    for name in ("map.SVG", "map.png"):
        image, text = lab.call_raw("dataframe_plot", filename=name, **arguments)["content"]
        assert image["mimeType"] == "image/png" and str(tmp_path / name) in text["text"]
    assert (tmp_path / "map.png").read_bytes() == base64.b64decode(image["data"])
    pixels = Image.open(tmp_path / "map.png").convert("RGB")
    root = ElementTree.parse(tmp_path / "map.SVG").getroot()
    assert pixels.size == (int(root.get("width")), int(root.get("height")))
    boxes = [(group, box) for group in root.findall("{*}g") for box in group]
    assert len(boxes) > 8
    for group, box in boxes:
        assert pixels.getpixel((int(box.get("x")), int(box.get("y")))) == rgb(group.get("fill"))
    lab.fails("file_exists", "dataframe_plot", filename="map.png", **arguments)
    for name in ("map.pdf", "map", "../map2.png", ".map.svg"):
        lab.fails("invalid_filename", "dataframe_plot", filename=name, **arguments)
    lab.fails("invalid_arguments", "dataframe_plot", filename="a.png", format="svg", **arguments)
    lab.fails("cannot_plot", "dataframe_plot", filename="a.png", **arguments | {"value": "none"})
    assert sorted(each.name for each in tmp_path.iterdir()) == ["map.SVG", "map.png"]
    open_lab().fails("export_dir_unset", "dataframe_plot", filename="map.png", **arguments)


def test_a_picture_keeps_the_caveats_of_its_rows(open_lab):
    lab = open_lab()
    (lab.folder / "cut.mzML").write_text("<mzML><run><spectrumList><spectrum")
    lab.call("load_runs", name="batch")
    sql = "SELECT 1 AS x, count(*) AS y FROM batch_spectra"
    figure = Figure(lab, sql, "scatter")
    assert "Incomplete: rows of the source are missing." in figure.texts
    assert "cut.mzML" in figure.summary and figure.all("desc")[0].text == figure.summary
    image, _ = lab.call_raw("dataframe_plot", sql=sql, kind="scatter", x="x", y="y")["content"]
    png = Image.open(io.BytesIO(base64.b64decode(image["data"])))
    assert png.info["Description"] == figure.summary


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"kind": "heatmap"}, "needs `value`"),
        ({"kind": "heatmap", "value": "i"}, 'Several rows have "0" as "x" and "0" as "y"'),
        ({"kind": "heatmap", "value": "word", "x": "i"}, "not numeric"),
        ({"kind": "heatmap", "value": "i", "series": "x"}, "no `series`"),
        ({"kind": "heatmap", "value": "i", "log_y": True}, "no `log_y`"),
        ({"value": "i"}, "Only a heatmap"),
        ({"lower": "y"}, "go together"),
        ({"lower": "i", "upper": "y"}, "`lower` (1) is above `upper` (0)"),
        ({"kind": "box", "lower": "y", "upper": "i"}, "takes no `lower`"),
        ({"kind": "box", "y": "i", "log_y": True}, "log axis cannot show"),
        ({"log_y": True}, "above 0"),
        ({"panel": "i"}, "more than 24"),
    ],
)
def test_a_misleading_figure_is_refused(lab, arguments, cause):
    sql = "SELECT i, i % 2 AS x, 0 AS y, 'a' AS word FROM range(25) t(i)"
    arguments = {"kind": "line", "x": "x", "y": "y"} | arguments
    assert cause in lab.fails("cannot_plot", "dataframe_plot", sql=sql, **arguments)


@pytest.mark.parametrize(
    "arguments",
    [
        {"kind": "step", "lower": "y", "upper": "y"},
        {"kind": "box"},
        {"kind": "heatmap", "value": "y"},
        {"kind": "bar", "log_y": True},
    ],
)
def test_odd_values_give_a_sound_file(lab, arguments):
    for rows in (
        "(0, 1), (NULL, NULL)",
        "(1e-310, 5e-324), (2e-310, 1e-323)",
        "(-9e299, 9e299), (9e299, -9e299), ('inf'::DOUBLE, 1)",
        "(1, 1::DOUBLE), (2, 1 + 3e-16)",
        "(DATE '1900-01-01', 1), ('infinity', 3)",
        "('', 1), (repeat('名', 5000), 2)",
    ):
        figure = Figure(lab, f"FROM (VALUES {rows}) t(x, y)", panel="x", **arguments)
        numbers = [value for each in figure.root.iter() for value in each.attrib.values()]
        assert figure.areas and not any("nan" in n or "inf" in n for n in numbers), rows


def test_a_picture_of_too_many_cells_or_marks_is_refused(lab):
    sql = "SELECT x, x AS y, p FROM range(800) t(x), range({}) u(p)"
    heat = {"kind": "heatmap", "x": "x", "y": "y", "value": "x", "panel": "p", "format": "svg"}
    for panels, cause in ((2, "1280000 cells"), (1, "Save it as PNG")):
        assert cause in lab.fails("cannot_plot", "dataframe_plot", sql=sql.format(panels), **heat)


def test_the_shell_takes_the_same_options(tmp_path):
    done = run("sql", FIELD, "--kind", "heatmap", "--plot", "map.svg", cwd=tmp_path)
    assert "v runs from -5 to 5." in done.stdout, done.stderr
    assert ElementTree.parse(tmp_path / "map.svg").getroot().tag.endswith("svg")
    sql = "SELECT 1 AS l, 3 AS u, 'p' AS trait, 'a' AS line, 2 AS blue"
    flags = ("--lower", "l", "--upper", "U", "--panel", "trait", "--log-y", "--plot", "rank.svg")
    done = run("sql", sql, *flags, cwd=tmp_path)
    assert "A scatter plot" in done.stdout and "Panels: p." in done.stdout, done.stderr
    assert "blue (log scale)" in (tmp_path / "rank.svg").read_text()
