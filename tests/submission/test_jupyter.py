"""Magics leave what they leave in Jupyter. A real kernel confirms each expected value."""

import nbformat
import pytest
from nbclient import NotebookClient

from tests.engine.helpers import FULL, notebook, scores, script

TOOLS = "value = 'uploaded'\n"
READ = "got = open({!r}).read()".format
# The cells, the other files, and the value that `got` ends with.
CASES = {
    "cd": (["%cd data", READ("sales.csv")], {}, "1\n"),
    "bare_cd": (["cd data", READ("sales.csv")], {}, "1\n"),
    "cd_back": (["%cd -q ./data/\n%cd ..\n%cd data\n%cd -", READ("data/sales.csv")], {}, "1\n"),
    "cd_absent": (["%cd /content/drive/My Drive\n" + READ("data/sales.csv")], {}, "1\n"),
    "cd_variable": (["a = 'my'", '%cd "{a} work"', READ("n.txt")], {"my work/n.txt": "n"}, "n"),
    "cd_import": (["%cd src", "from tools import value as got"], {"src/tools.py": TOOLS}, "uploaded"),
    "pushd": (["%pushd data\n%popd", READ("data/sales.csv")], {}, "1\n"),
    "pwd": (["pwd", "%cd data\nhere = %pwd\ngot = here[-4:]"], {}, "data"),
    "env": (
        ["n = 3\n%env A=$n\n%set_env B b c\nb = %env B\nimport os\ngot = os.environ['A'] + b"],
        {},
        "3b c",
    ),
    "mkdir": (["!mkdir -p out/a", "got = open('out/a/x', 'w').write('ab')"], {}, 2),
    "file": (["%%file tools.py\nvalue = 1", "from tools import value as got"], {}, 1),
    "dot": (["%%writefile ./tools.py\nvalue = 1", "from tools import value as got"], {}, 1),
    "package": (["mkdir pkg", "%%writefile pkg/x.py\nvalue = 1", "from pkg.x import value as got"], {}, 1),
    "append": (["%%writefile n.txt\na", "%%writefile -a n.txt\nb\n", READ("n.txt")], {}, "a\nb\n"),
    "append_first": (["%%writefile -a tools.py\nv = 1", "from tools import v as got"], {}, 1),
    "append_upload": (["%%writefile n.txt --append\nb", READ("n.txt")], {"n.txt": "a"}, "ab\n"),
    "later_cell": (["%%writefile n.txt\na", READ("n.txt"), "%%writefile n.txt\nb"], {}, "a\n"),
    "later_module": (
        ["%%file tools.py\nv = 1", "from tools import v as got", "%%file tools.py\nv = 2"],
        {},
        1,
    ),
    "write_after_cd": (["%cd data", "%%writefile n.txt\na", "%cd ..", READ("data/n.txt")], {}, "a\n"),
    "over_upload": (
        ["%%writefile tools.py\nvalue = 1", "from tools import value as got"],
        {"tools.py": TOOLS},
        1,
    ),
    "before_overwriting": (
        ["from tools import value as got", "%%writefile tools.py\nvalue = 1"],
        {"tools.py": TOOLS},
        "uploaded",
    ),
    "autoreload": (
        [
            "%load_ext autoreload\n%autoreload 2",
            "from tools import f",
            "%%writefile tools.py\ndef f(): return 2",
            "got = f()",
        ],
        {"tools.py": "def f(): return 1"},
        2,
    ),
    "run": (
        ["%run ./src/my-tools.py 7", "got = (_hidden, main)"],
        {
            "src/my-tools.py": "import sys\nfrom near import value as _hidden\n"
            "if __name__ == '__main__':\n    main = sys.argv[1]",
            "src/near.py": TOOLS,
        },
        ("uploaded", "7"),
    ),
    "run_shared": (["a = 1", "run -i tools"], {"tools.py": "got = a + 1"}, 2),
    "run_notebook": (["a = 1", "%run other.ipynb"], {"other.ipynb": None}, 2),
    "time": (["a, b = %time divmod(7, 2)\nd = {}\nd['k'] = %time a\n%time got = d['k'] + b"], {}, 4),
    "bare_time": (["time got = 1"], {}, 1),
    "stacked": (["%%capture\n%%time\ngot = 1"], {}, 1),
    "prun": (["%prun -q -l 3 got = 1"], {}, 1),
    "timeit": (
        ["got = [2, 1]", "%timeit -n1 -r 1 got.sort()", "%%timeit -n 1 -r1 a = 1\ngot = a"],
        {},
        [1, 2],
    ),
    "continued": (["!echo a \\\n  b (\ngot = 1"], {}, 1),
    "exported": (
        [
            "get_ipython().run_line_magic('cd', 'data')\n"
            "get_ipython().run_cell_magic('time', '', 'got = open(\"sales.csv\").read()\\n')"
        ],
        {},
        "1\n",
    ),
}
OTHER = nbformat.writes(nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell("%time got = a + 1")]))


@pytest.mark.parametrize("case", CASES)
def test_magics_leave_what_later_code_needs(grade, case):
    cells, files, expected = CASES[case]
    answer = script(mean=f"assert got == {expected!r}, got\nreturn np.mean(x)")
    files = {name: text or OTHER for name, text in files.items()}
    result = grade({"basics.ipynb": notebook(*cells, answer), **files})
    assert scores(result) == FULL, result.notes
    assert not any(note.staff_only for note in result.notes)


def test_a_real_kernel_agrees(tmp_path):
    everything = []
    for case, (cells, files, expected) in CASES.items():
        for name, text in {"data/sales.csv": "1\n", **files}.items():
            (tmp_path / case / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / case / name).write_text(text or OTHER)
        afresh = (
            "import importlib, os, sys\ngot = None\nsys.modules.pop('tools', None)\n"
            f"os.chdir({str(tmp_path / case)!r})\nimportlib.invalidate_caches()"
        )
        stop_reloading = ["%autoreload 0"] * (case == "autoreload")
        everything += [afresh, *cells, f"assert got == {expected!r}, ({case!r}, got)", *stop_reloading]
    book = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(cell) for cell in everything])
    assert all(cell.execution_count for cell in NotebookClient(book, timeout=120).execute().cells)
