"""The outputs folder, whatever the order of results and whoever wrote it last."""

import zlib

from grader.gradebook.store import Gradebook
from grader.insight.fingerprint import fingerprint_of
from grader.records import pack
from grader.workflow.manifest import MANIFEST_FILE, read_manifest
from tests.workflow.helpers import RIGHT, WRONG, Desk, ScriptedPool

CLASS = {f"s{number:02}": RIGHT if number % 3 else WRONG for number in range(20)}
ROSTER = "id,name\n" + "".join(f"{each},Name {each}\n" for each in [*CLASS, "a", "s09b", "z"])


class UnrulyPool(ScriptedPool):
    """The first result comes last, as that of an endless loop does."""

    def grade(self, pairs):
        results = super().grade(pairs)
        first = next(results)
        yield from results
        yield first


def contents(desk):
    return {name: (desk.hw / name).read_text("utf-8").replace(str(desk.folder), "") for name in desk.files()}


def test_the_order_of_results_changes_no_output(tmp_path_factory):
    def story(pool):
        desk = Desk(tmp_path_factory.mktemp("desk"))
        desk.hand_in(**CLASS)
        desk.grade(pool(), roster=desk.sheet(ROSTER))
        first = contents(desk)
        desk.run("adjust", "override", "hw", "s07", "5", "--reason", "Appeal")
        for student in ("s12", "z"):
            desk.run("adjust", "drop", "hw", student, "--reason", "Left")
        desk.hand_in(s03=RIGHT, s19=WRONG)
        return first, desk.grade(pool()).grade_changes, contents(desk)

    expected = _, grade_changes, last = story(ScriptedPool)
    assert [grade_change.student for grade_change in grade_changes] == ["s03", "s19"]
    assert not {"reports/s12.html", "staff/s12.html", "reports/z.html", "staff/s03.html"} & last.keys()
    assert story(UnrulyPool) == expected


def test_each_result_is_stored_before_the_next_is_asked_for(desk):
    stored = []

    class Watching(ScriptedPool):
        def grade(self, pairs):
            for pair in super().grade(pairs):
                yield pair
                stored.append(sum(each.outcome is not None for each in desk.attempts()))

    desk.hand_in(cy=RIGHT)
    desk.grade(Watching())
    assert stored == [1, 2, 3]


def test_fingerprints_are_kept(desk):
    desk.grade()
    with Gradebook(desk.out) as book:
        stored = [book.fingerprints("hw")[each.id] for each in book.attempts("hw")]
    assert stored == [fingerprint_of([RIGHT]), fingerprint_of([WRONG])]


def test_a_manifest_of_version_0_1_0_is_taken_over(desk):
    desk.hand_in(cy=WRONG)
    desk.grade()
    manifest = read_manifest(desk.hw)
    entries = [
        (student, grade, {name: file for name, file in manifest.files.items() if f"/{student}." in name})
        for student, grade in manifest.grades.items()
    ]
    pages = [zlib.compress(pack(page)) for page in (entries[:2], entries[2:])]
    older = {
        "reveal": False,
        "conditions": manifest.conditions,
        "files": {},
        "entries": pages,
        "announced": {},
    }
    (desk.hw / MANIFEST_FILE).write_bytes(pack(older))
    assert "4 -> 5" in desk.run("adjust", "override", "hw", "cy", "5", "--reason", "Appeal")

    (desk.hw / MANIFEST_FILE).write_bytes(pack(older))
    desk.run("adjust", "drop", "hw", "cy", "--reason", "Left")
    assert not {"reports/cy.html", "staff/cy.html"} & desk.files().keys()


def test_after_damage_to_the_manifest_every_file_is_put_right(desk):
    desk.grade()
    before = contents(desk)
    (desk.hw / MANIFEST_FILE).write_bytes((desk.hw / MANIFEST_FILE).read_bytes()[:-9])
    (desk.hw / "reports/ann.html").write_text("Edited")
    (desk.hw / "staff/ann.html").write_text("Left by a killed run")
    desk.grade()
    assert contents(desk) == before
