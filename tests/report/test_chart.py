import re
from xml.etree import ElementTree

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from grader.charts import Chart, Layer
from grader.practice.sketch import sketch
from grader.report.axis import AxisRange
from grader.report.templates import to_svg
from tests.report.helpers import HOSTILE

SVG = "{http://www.w3.org/2000/svg}"
STYLES = ["points", "line", "dashed", "steps", "bars", "crosses"]


def drawn(*layers, **options):
    return ElementTree.fromstring(to_svg(Chart("About", list(layers), **options)))


def marks(svg):
    """The paths after the grid and the axes."""
    return svg.findall(f"{SVG}path")[2:]


def positions(path):
    return [(float(x), float(y)) for x, y in re.findall(r"M([-\d.]+) ([-\d.]+)", path.get("d"))]


@pytest.mark.parametrize(
    ("values", "labels"),
    [
        ([0, 1], "0 0.2 0.4 0.6 0.8 1.0"),
        ([-3, 17], "0 5 10 15"),
        ([-0.02, 0.02], "−0.02 −0.01 0 0.01 0.02"),
        ([1990, 2025], "1990 2000 2010 2020"),
        ([0, 52_000], "0 10,000 20,000 30,000 40,000 50,000"),
        ([1000.001, 1000.004], "1000.001 1000.002 1000.003 1000.004"),
        ([0, 3e9], "0 1e9 2e9 3e9"),
        ([5, 5], "4.6 4.8 5.0 5.2 5.4"),
    ],
)
def test_ticks_are_round(values, labels):
    assert " ".join(label for _, label in AxisRange.around(values).ticks(6)) == labels


def test_whole_numbers_get_no_fractional_ticks():
    svg = drawn(Layer.of("line", [1, 2, 3], [0, 1, 2]))
    assert [text.text for text in svg.iter(f"{SVG}text")] == ["1", "2", "3", "0", "1", "2"]


def test_a_point_lies_at_its_ticks():
    svg = drawn(Layer.of("points", [0, 10, 4], [100, 300, 250]))
    ticks = {text.text: text for text in svg.iter(f"{SVG}text")}
    x, y = positions(marks(svg)[0])[2]
    assert x == float(ticks["4"].get("x"))
    assert y == pytest.approx(float(ticks["250"].get("y")) - 4.5, abs=0.1)


def test_equal_scales_keep_a_square_square():
    corners = positions(marks(drawn(Layer.of("points", [0, 3], [0, 3]), equal_scales=True))[0])
    assert corners[1][0] - corners[0][0] == pytest.approx(corners[0][1] - corners[1][1], abs=0.2)


def test_bars_stand_on_zero_and_side_by_side():
    svg = drawn(Layer.of("bars", [1], [10], "a"), Layer.of("bars", [1], [20], "b"))
    bars = [re.match(r"M(.+) (.+)V(.+)h(.+)V", path.get("d")).groups() for path in marks(svg)[:2]]
    (x, floor, top, width), (next_x, _, next_top, _) = (map(float, bar) for bar in bars)
    assert floor - next_top == pytest.approx(2 * (floor - top), abs=0.2)
    assert next_x == pytest.approx(x + width, abs=0.2)


def test_a_label_has_one_colour_and_one_legend_entry():
    layers = [("points", "Yours"), ("crosses", "Yours"), ("points", "Expected")]
    svg = drawn(*(Layer.of(style, [0], [0], label) for style, label in layers))
    points, crosses, other = marks(svg)[:3]
    assert points.get("fill") == crosses.get("stroke") != other.get("fill")
    assert points.get("d") != other.get("d")  # Shapes differ too.
    assert [text.text for text in svg.iter(f"{SVG}text")].count("Yours") == 1


def test_text_stays_text():
    chart = Chart(HOSTILE, [Layer.of("points", [1], [1], HOSTILE, [HOSTILE])], HOSTILE, HOSTILE)
    svg = ElementTree.fromstring(to_svg(chart))
    assert {node.tag.removeprefix(SVG) for node in svg.iter()} == {"svg", "title", "rect", "path", "text"}
    assert svg.get("aria-label") == svg.find(f"{SVG}title").text == HOSTILE.replace("\x1b[2J", "")


@settings(max_examples=150)
@given(
    st.lists(
        st.tuples(st.sampled_from(STYLES), st.lists(st.tuples(st.floats(), st.floats()), max_size=4)),
        max_size=3,
    ),
    st.booleans(),
)
def test_any_numbers_give_a_valid_picture(layers, equal_scales):
    layers = [Layer(style, tuple(x for x, _ in pairs), tuple(y for _, y in pairs)) for style, pairs in layers]
    svg = drawn(*layers, equal_scales=equal_scales)
    assert not any("style" in node.attrib for node in svg.iter())
    for path in svg.iter(f"{SVG}path"):
        assert not re.search("nan|inf", path.get("d"))
        assert all(0 <= x <= 440 and 0 <= y <= 300 for x, y in positions(path))


def test_a_sketch_lists_each_label_once():
    layers = [Layer.of(style, [0, 1], [0, 1], "CUSUM") for style in ("line", "points")]
    assert sketch(Chart("Sums.", layers)).splitlines()[-1].strip() == ".o CUSUM"
