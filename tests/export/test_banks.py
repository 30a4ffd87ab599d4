"""Each bank is read back by the rules of its format alone, and sat like a student would sit it."""

import base64
import re
from html import unescape
from statistics import mean, pvariance, variance
from urllib.parse import unquote
from xml.dom.minidom import parseString
from xml.etree.ElementTree import fromstring
from xml.parsers.expat import ParserCreate
from zipfile import ZipFile

import pytest

from grader.errors import GraderError
from grader.export import moodle_xml, qti
from grader.export.quiz_bank import lms_html
from tests.quiz.helpers import copied_course

MOODLE_FRACTIONS = {0, 100, 90, 83.33333, 80, 75, 70, 66.66667, 60, 50, 40, 33.33333, 30, 25, 20}


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    course = copied_course(tmp_path_factory.mktemp("banks"))
    (course.root / ".grader-secret").write_text("00" * 32)
    return course


@pytest.fixture(scope="module")
def moodle(course):
    path = course.root / "bank.xml"
    assert moodle_xml.write_bank(course, course.assignment("week1"), 4, path) == 13
    questions = fromstring(path.read_bytes()).findall("question")
    return {node.findtext("name/text"): node for node in questions if node.get("type") != "category"}


@pytest.fixture(scope="module")
def package(course):
    path = course.root / "bank.zip"
    assert qti.write_bank(course, course.assignment("week1"), 4, path) == 13
    with ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


@pytest.fixture(scope="module")
def canvas(package):
    quiz = fromstring(package["imsmanifest.xml"]).find(".//{*}resource[@type='imsqti_xmlv1p2']/{*}file")
    root = fromstring(package[quiz.get("href")])
    assert [node.text for node in root.iterfind(".//{*}selection_number")] == ["1"] * 7
    return {item.get("title"): item for item in root.iterfind(".//{*}item")}


def cells(html):
    return [int(cell) for cell in re.findall(r"<th [^>]*>(\d)</th>", html)]


def moodle_answers(node):
    return {answer.findtext("text"): float(answer.get("fraction")) for answer in node.findall("answer")}


def test_moodle_numbers_are_keyed_and_diagnosed(moodle):
    for number in range(1, 5):
        node = moodle[f"variance_by_hand {number}"]
        values = cells(node.findtext("questiontext/text"))

        def first_match(value, node=node):
            for answer in node.findall("answer"):
                if abs(value - float(answer.findtext("text"))) <= float(answer.findtext("tolerance")):
                    return answer.get("fraction"), answer.findtext("feedback/text").strip()
            return None

        assert (node.get("type"), node.findtext("defaultgrade")) == ("numerical", "2")
        assert "or a decimal, not as a fraction." in node.findtext("questiontext/text")
        assert first_match(round(pvariance(values), 2)) == ("100", "")
        assert first_match(variance(values)) == ("0", "<p>You divided by n - 1.</p>")


def test_moodle_other_types(moodle):
    for node in moodle.values():
        assert {abs(share) for share in moodle_answers(node).values()} <= MOODLE_FRACTIONS
    assert moodle_answers(moodle["measures_of_spread 1"]) == {
        **dict.fromkeys(["SD", "IQR", "Range"], 33.33333),
        **dict.fromkeys(["Mode", "Median"], -50),
    }
    assert moodle_answers(moodle["never_negative 1"]) == {"true": 0, "false": 100}
    assert "&lt; 0 &amp; still" in moodle["never_negative 1"].findtext("questiontext/text")
    assert moodle_answers(moodle["name_the_root 1"])[r"s\*"] == 100
    steps = {
        sub.findtext("answer/text"): sub.findtext("text") for sub in moodle["steps 1"].iter("subquestion")
    }
    assert [steps[position] for position in "1234"] == ["Find the mean", "Subtract it", "Square", "Average"]
    symbols = moodle["symbols 1"]
    letter = symbols.findtext("subquestion/answer/text")
    assert f"<strong>{letter})</strong> Mean" in symbols.findtext("questiontext/text")
    assert [bool(sub.findtext("text")) for sub in symbols.iter("subquestion")] == [True, True, True, False]


def test_moodle_carries_its_charts(moodle):
    text = moodle["mean_from_chart 1"].find("questiontext")
    assert f'src="@@PLUGINFILE@@/{text.find("file").get("name")}"' in text.findtext("text")
    assert re.search(r'alt="(.+)"></p><p>\1</p>', text.findtext("text"))
    assert parseString(base64.b64decode(text.findtext("file"))).documentElement.tagName == "svg"


def test_tables_and_code_need_no_style_sheet():
    code = "if a < b:\n    print('a', \"b\")\n"
    html = lms_html(f"| a | b |\n|---|--:|\n| 6 | 3 |\n\n```python\n{code}```")
    assert "class=" not in html
    assert re.findall(r'<td style="[^"]*padding[^"]*text-align: (\w+)">(\d)', html) == [
        ("left", "6"),
        ("right", "3"),
    ]
    assert unescape(re.search(r"(?s)<code>(.*)</code>", html)[1]) == code


def test_every_table_in_a_bank_has_its_cells_apart(moodle, canvas):
    texts = [text for node in [*moodle.values(), *canvas.values()] for text in node.itertext()]
    tags = re.findall(r"<t[hd]\b[^>]*>", "".join(texts))
    assert tags
    assert all("padding" in tag for tag in tags)


def test_moodles_reader_loses_no_space(course, moodle):
    """It drops each run of characters that is all spaces, and a run ends at every escaped character."""
    runs = []
    parser = ParserCreate()
    parser.CharacterDataHandler = runs.append
    parser.Parse((course.root / "bank.xml").read_bytes(), True)
    kept = "".join(run for run in runs if run.strip())
    assert "&lt; 0 &amp; still" in kept
    for node in moodle.values():
        for text in node.iter("text"):
            assert (text.text or "").replace("\n", "") in kept


def holds(node, given):
    tag, mine = node.tag.partition("}")[2], given.get(node.get("respident"), [])
    inner = [holds(child, given) for child in node]
    return {
        "conditionvar": lambda: any(inner),
        "or": lambda: any(inner),
        "and": lambda: all(inner),
        "not": lambda: not inner[0],
        "other": lambda: True,
        "varequal": lambda: node.text.lower() in [str(value).lower() for value in mine],
        "vargte": lambda: mine[0] >= float(node.text),
        "varlte": lambda: mine[0] <= float(node.text),
    }[tag]()


def canvas_score(item, *typed, ticked=(), paired=None):
    given = {"response1": list(typed)}
    for response in item.iterfind(".//{*}response_lid"):
        wanted = ticked or [paired[response.findtext("{*}material/{*}mattext")]]
        labels = response.iterfind(".//{*}response_label")
        given[response.get("ident")] = [
            n.get("ident") for n in labels if n.findtext(".//{*}mattext") in wanted
        ]
    score = 0
    for rule in item.iterfind(".//{*}respcondition"):
        if holds(rule.find("{*}conditionvar"), given):
            score += float(rule.findtext("{*}setvar", "0"))
    return score


def test_canvas_scores_every_type(canvas):
    for number in range(1, 5):
        item = canvas[f"variance_by_hand {number}"]
        values = cells(item.findtext(".//{*}mattext"))
        assert [canvas_score(item, value) for value in (round(pvariance(values), 2), variance(values))] == [
            100,
            0,
        ]
        item = canvas[f"mean_from_chart {number}"]
        values = [
            int(digit) for digit in re.search(r"of (\d), (\d), (\d)", item.findtext(".//{*}mattext")).groups()
        ]
        assert canvas_score(item, ticked=[f"{round(mean(values), 3):g}"]) == 100
        assert canvas_score(item, ticked=[str(sum(values))]) == 0
    assert canvas_score(canvas["measures_of_spread 1"], ticked=["SD", "IQR", "Range"]) == 100
    assert canvas_score(canvas["measures_of_spread 1"], ticked=["SD", "IQR", "Range", "Mode"]) == 0
    assert [canvas_score(canvas["never_negative 1"], ticked=[word]) for word in ("False", "True")] == [100, 0]
    assert [canvas_score(canvas["name_the_root 1"], word) for word in ("sd", "standard error")] == [100, 0]
    order = {"Find the mean": "1", "Subtract it": "2", "Square": "3", "Average": "4"}
    assert canvas_score(canvas["steps 1"], paired=order) == 100
    assert canvas_score(canvas["steps 1"], paired=order | {"Square": "4", "Average": "3"}) == 50


def test_the_package_holds_all_that_it_names(package, canvas):
    manifest = fromstring(package["imsmanifest.xml"])
    assert {file.get("href") for file in manifest.iterfind(".//{*}file")} == set(package) - {
        "imsmanifest.xml"
    }
    address = re.search(r'src="(.+?)"', canvas["mean_from_chart 1"].findtext(".//{*}mattext"))[1]
    assert package[unquote(address).removeprefix("$IMS-CC-FILEBASE$/")].startswith(b"<svg")
    for item in canvas.values():
        shown = {node.get("linkrefid") for node in item.iterfind(".//{*}displayfeedback")}
        assert shown == {node.get("ident") for node in item.iterfind("{*}itemfeedback")}


def test_a_topic_without_questions_is_refused(tmp_path):
    course = copied_course(tmp_path, "")
    with pytest.raises(GraderError, match="no quiz questions"):
        qti.write_bank(course, course.assignment("spread"), 2, tmp_path / "bank.zip")
