"""A notebook gets the same verdicts, and shows the same values, with and without the shortcuts."""

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from grader.course.folder import open_course
from grader.course.secret import course_secret
from grader.engine.pool import Pool
from tests.engine.bikes import cells_of, changed, index_of, question
from tests.engine.helpers import notebook, scores, submission, task

# `tools.work` makes a passage slow enough to be shared. `made_at` tells in which process it ran.
TOOLS = """
import time
RATE = 2

def work():
    end = time.process_time() + 0.035
    while time.process_time() < end:
        pass
    return time.time_ns()

def scaled(x):
    return RATE * x
"""
LOAD = """made_at = tools.work()
rides = pd.read_csv('rides.csv')
rides['km'] = tools.scaled(rides['km']) * options['scale']
noise = np.random.normal(size=3)
grid = np.arange(4.0)
fixed = pd.Series([1.0, 2.0]).to_numpy()
table = pd.Series([1 / 7]).to_string()
has_extra = os.path.exists('extra.txt')"""
# A copy of `part` would not follow a change to `whole`.
VIEW = "spent = tools.work()\nwhole = np.arange(3.0)\npart = whole[1:]"
# A copy of any of these would behave otherwise than it does.
UNCOPYABLE = """spent = tools.work()
views = (lambda array: [array, array[1:]])(np.arange(3.0))
gapped = np.arange(6.0).reshape(2, 3)[:, 1:]
locked = pd.DataFrame({'k': ['a', 1]}).to_numpy()"""
# This could be left out as well as shared.
IDLE = "print('Adding up')\nbig = sum(range(4 * 10**6))"
SUMMARISE = """summed_at = tools.work()
far = rides[rides['km'] > options['cut']]
level = float(far['km'].mean() + noise.sum() + grid.sum())"""
DRAW = "plt.plot(rides['km'], [1, 2, 3, 4]);"
STATE = (
    "state = repr([round(level, 4), int(rides['km'].sum()), int(part.sum()), len(set(rides['kind'])), has_extra,"
    " round(np.random.rand(), 4), round(random.random(), 4), len(table), seen])"
)
CELLS = [
    ("raw", "# ASSIGNMENT CONFIG\nfiles: [rides.csv, tools.py]"),
    "import os, random\nimport matplotlib.pyplot as plt\nimport numpy as np\nimport pandas as pd\nimport tools",
    "options = {'scale': 1, 'cut': 20}\nseen = []",
    LOAD,
    VIEW,
    UNCOPYABLE,
    IDLE,
    *question("q1", "## Question 1", "total = rides['km'].sum() # SOLUTION"),
    SUMMARISE,
    *question("q2", "## Question 2", f"{DRAW} # SOLUTION"),
    *question("q3", "## Question 3", f"{STATE} # SOLUTION"),
]
CHECKS = """
import pytest

@pytest.mark.public
def test_q1(student, reference):
    assert student.total == reference.total

# It is hidden, but passes nothing in, so the student's later values may still be shown.
def test_q2(plots):
    assert len(plots.student) == 1

@pytest.mark.public
def test_q3(student, reference):
    assert student.state == reference.state
"""
FULL = {"q1": 1, "q2": 1, "q3": 1}
# Before pandas 3, a frame shares parts with the one that it was taken from, so `SUMMARISE` is run by each student.
SUMMARY_IS_SHARED = not pd.__version__.startswith("2.")
# A student's own cell goes above one of these.
TOP, MIDDLE, END = "made_at =", "total =", "state ="
SOLVER = "from scipy.integrate import RK45\nsolver = RK45(lambda t, y: -y, 0, [1.0], 9)"
OWN_CELLS = [
    # Shared values are changed in place, or what they are made from is.
    (MIDDLE, "rides.loc[0, 'km'] = 500"),
    (MIDDLE, "rides.drop(0, inplace=True)"),
    (MIDDLE, "whole += 1"),
    (MIDDLE, "views[0] += 1\nseen.append(views[1].tolist())"),
    (MIDDLE, "gapped.ravel()[0] = 9\nseen.append(gapped.tolist())"),
    (MIDDLE, "locked[0, 0] = 'z'\nfixed[0] = 9\nseen.append([locked.tolist(), fixed.tolist()])"),
    (MIDDLE, "np.sqrt(*[grid, grid])"),
    (MIDDLE, "other = grid[1:]\nother.fill(7)"),
    (MIDDLE, "def grow(x):\n    x[0] = 9\ngrow(grid)"),
    (END, "far['km'] = 0\nlist(map(seen.append, 'ab'))"),
    (TOP, "options['scale'] = 3"),
    (MIDDLE, "options.update(cut=1)"),
    (END, "seen.append([kind is np.nan for kind in rides['kind']])"),
    # The generators are moved on, or seeded.
    (TOP, "np.random.seed(5)"),
    (TOP, "rides = pd.Series([1, 2]).sample(1)"),
    (MIDDLE, "rides['km'].agg('sample')\nseen.append(np.random.rand())"),
    (MIDDLE, "seen.append([np.random.rand(), random.random()])"),
    # The course's module, its files and the libraries are shadowed.
    (TOP, "tools.RATE = 5"),
    (TOP, "pd.set_option('display.precision', 1)"),
    (TOP, "alias = tools\nalias.scaled = abs"),
    (TOP, "%%writefile rides.csv\nkm,kind\n1,a\n2,b\n30,c\n40,d"),
    (TOP, "pd.DataFrame({'km': [9, 8, 70, 6], 'kind': 'a'}).to_csv('rides.csv')"),
    (TOP, "open('extra.txt', 'w').close()"),
    (TOP, "alias = pd\nalias.read_csv = lambda name: pd.DataFrame({'km': [50] * 4, 'kind': 'a'})"),
    (MIDDLE, "float = lambda x: 1.5"),
    (
        TOP,
        "os.mkdir('away')\nos.chdir('away')\nprint('km,kind\\n99,a', file=open('rides.csv', 'w'), flush=True)",
    ),
    # Something rests on a plot, or on a value that looks unused.
    (MIDDLE, "heights = plt.hist(grid, bins=2)[0]\nseen.append(heights.tolist())"),
    (MIDDLE, "plt.plot([3, 8])\nseen.append(float(plt.ylim()[1]))"),
    (MIDDLE, "plt.plot([3, 8])\nplt.savefig('own.svg')\nseen.append('line2d_1' in open('own.svg').read())"),
    (MIDDLE, "pairs = zip('ab', 'cd')\nprint(list(pairs))\nseen.append(list(pairs))"),
    (MIDDLE, "rides['z'] = [zip('a')] * 4\nrides['z'].apply(list)\nseen.append(list(rides['z'][0]))"),
    (MIDDLE, "groups = rides.groupby('kind')\ngroups.sum()\nrides['z'] = 1\nseen.append(groups.sum().shape)"),
    (MIDDLE, f"{SOLVER}\nsolver.step()\nseen.append(solver.t > 0)"),
    (MIDDLE, "edge = 3 * len(grid)\nseen.append(len(rides.query('km > @edge')))"),
    (MIDDLE, "kept = len(grid)\nkept = len(undefined)\nseen.append(kept)"),
    (MIDDLE, "hidden = len(grid)\nseen.append(globals()['hid' + 'den'])"),
    (MIDDLE, "def later():\n    return late\nlate = len(grid)\nseen.append(later())"),
    (
        MIDDLE,
        "import pathlib\npath = pathlib.Path('a')\npath.touch()\npath.rename('b')\nseen.append(path.exists())",
    ),
    (DRAW, "plt.plot([1, 2]);"),
]


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    root = tmp_path_factory.mktemp("shortcuts")
    (folder := root / "reference" / "bikes").mkdir(parents=True)
    (root / "course.toml").write_text("[limits]\nload_seconds = 2\n")
    files = {"solution.ipynb": notebook(*CELLS), "checks.py": CHECKS, "tools.py": TOOLS}
    for name, text in (files | {"rides.csv": "km,kind\n5,a\n777,\n12,\n40,b\n"}).items():
        (folder / name).write_text(text)
    return open_course(root)


@pytest.fixture(scope="module")
def right(course):
    return cells_of(course)


@pytest.fixture(scope="module")
def graders(course):
    """With shortcuts, and without."""
    with Pool(course, course.assignment("bikes"), course_secret(course), jobs=1) as hurried:
        assignment = replace(course.assignment("bikes"), shortcuts=False)
        with Pool(course, assignment, course_secret(course), jobs=1) as unhurried:
            yield [
                lambda cells, files={}, pool=pool: pool.submit(
                    submission({"work.ipynb": notebook(*cells), **files})
                ).result()
                for pool in (hurried, unhurried)
            ]


def with_cells(cells, *own):
    cells = list(cells)
    for below, code in own:
        cells.insert(index_of(cells, below), ("code", code))
    return cells


def shown(result):
    """The failed public check shows the student's `state`."""
    example = task(result, "q3").example
    return [(each.status, each.score, each.follow_through) for each in result.tasks], example and example.got


def assert_agree(graders, cells, files={}):  # noqa: B006
    hurried, unhurried = (shown(grade(cells, files)) for grade in graders)
    assert hurried == unhurried
    return hurried


def test_a_given_passage_runs_once_for_the_class(graders, right):
    cells = changed(right, q3=f"state = str([made_at, summed_at * {SUMMARY_IS_SHARED}])")
    hurried, unhurried = ({shown(grade(cells))[1] for _ in range(2)} for grade in graders)
    assert (len(hurried), len(unhurried)) == (1, 2)


@pytest.mark.skipif(not SUMMARY_IS_SHARED, reason="needs pandas 3")
def test_a_passage_that_draws_nothing_is_shared_whatever_was_drawn_before(graders, right):
    cells = changed(right, q3="state = str(summed_at)")
    drawing = changed(cells, q1="total = rides['km'].sum()\nnp.random.rand()")
    assert shown(graders[0](drawing))[1] == shown(graders[0](cells))[1]


def test_a_plot_that_no_check_needs_is_not_drawn(graders, right):
    result = graders[0](with_cells(right, (MIDDLE, "steps = sum(range(10**15))\nplt.plot([steps]);")))
    assert (scores(result), result.notes) == (FULL, [])


@pytest.mark.parametrize("own", OWN_CELLS, ids=lambda own: own[1][:40])
def test_a_cell_that_matters_has_its_effect(graders, right, own):
    verdicts, state = assert_agree(graders, with_cells(right, own))
    assert (state or "").endswith(("]'", ']"')) or verdicts[1][0] == "failed"


def test_a_shared_value_does_not_stand_for_a_later_one_that_was_left_out(graders, right):
    cells = [(kind, text.replace(IDLE, f"{IDLE}\nbig = 1")) for kind, text in right]
    assert_agree(graders, with_cells(cells, (MIDDLE, "seen.append(pd.eval('big'))")))


def test_after_all_those_the_right_notebook_has_every_point(graders, right):
    assert scores(graders[0](right)) == FULL


@pytest.mark.parametrize(
    "files",
    [{"tools.py": TOOLS.replace("= 2", "= 7")}, {"rides.csv": "km,kind\n1,a\n"}, {"data/extra.txt": ""}],
    ids=list,
)
def test_a_students_own_files_count_as_they_would(graders, right, files):
    assert_agree(graders, right, files)


EDITS = [("size=3", "size=4"), ("> options", "< options"), ("[1:]", "[1:].copy()"), ("20}", "50}")]


@settings(max_examples=15, deadline=None, derandomize=True)
@given(
    own=st.lists(
        st.tuples(st.sampled_from([TOP, MIDDLE, DRAW, END]), st.sampled_from(OWN_CELLS)), max_size=3
    ),
    edits=st.lists(st.sampled_from(EDITS), max_size=1),
    moves=st.lists(st.tuples(st.sampled_from([TOP, "far ="]), st.integers(0, 12), st.booleans()), max_size=1),
)
def test_shortcuts_change_nothing_however_the_given_cells_are_treated(graders, right, own, edits, moves):
    cells = with_cells(right, *((below, code) for below, (_, code) in own))
    for old, new in edits:
        cells = [(kind, text.replace(old, new)) for kind, text in cells]
    for text, place, is_copied in moves:
        at = index_of(cells, text)
        cells.insert(place, cells[at] if is_copied else cells.pop(at))
    assert_agree(graders, cells)
