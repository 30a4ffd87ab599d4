"""A class passes through a page at a time. Where the pages end, and the order of results, change nothing."""

import pytest
from msgspec.structs import astuple, replace

from grader.gradebook.store import Gradebook
from grader.insight.fingerprint import fingerprint_of
from grader.records import pack
from grader.workflow.manifest import MANIFEST_FILE, entry_list, read_manifest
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


def shrink_pages(monkeypatch):
    for name, size in {
        "gradebook.ledger.STUDENTS_PER_PAGE": 3,
        "gradebook.ledger.PAGES_KEPT": 1,
        "gradebook.ledger.RESULTS_KEPT": 1,
        "gradebook.store.STUDENTS_PER_TRANSACTION": 7,
        "insight.packed_list.RECORDS_PER_PAGE": 4,
        "workflow.marking.BURST_RESULTS": 2,
        "workflow.class_files.FINGERPRINTS_PER_TRANSACTION": 6,
    }.items():
        monkeypatch.setattr(f"grader.{name}", size)


def contents(desk):
    return {name: (desk.hw / name).read_text("utf-8").replace(str(desk.folder), "") for name in desk.files()}


@pytest.mark.parametrize("pool", [ScriptedPool, UnrulyPool])
def test_small_pages_give_the_same_outputs(tmp_path_factory, monkeypatch, pool):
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
    shrink_pages(monkeypatch)
    assert story(pool) == expected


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
        stored = [book.fingerprint(each.id) for each in book.attempts("hw")]
    assert stored == [fingerprint_of([RIGHT]), fingerprint_of([WRONG])]


def test_an_older_manifest_is_read(desk):
    desk.grade()
    manifest, before = read_manifest(desk.hw), desk.files()
    entries = list(entry_list(manifest.entries))
    older = {
        "reveal": False,
        "conditions": manifest.conditions,
        "files": manifest.files | {name: each for entry in entries for name, each in entry.files.items()},
        "announced": {entry.student: entry.grade for entry in entries},
    }
    (desk.hw / MANIFEST_FILE).write_bytes(pack(older))
    desk.hand_in(bo=RIGHT)
    assert [astuple(grade_change) for grade_change in desk.grade().grade_changes] == [
        ("bo", "4", "10", "new work")
    ]
    assert desk.files()["reports/ann.html"] == before["reports/ann.html"]
    assert "staff/bo.html" not in desk.files()


def test_a_damaged_page_of_the_manifest_has_its_files_written_again(desk):
    desk.grade()
    manifest, before = read_manifest(desk.hw), contents(desk)
    (desk.hw / MANIFEST_FILE).write_bytes(pack(replace(manifest, entries=[manifest.entries[0][:-9]])))
    (desk.hw / "reports/ann.html").write_text("Edited")
    desk.grade()
    assert contents(desk) == before
