"""Three made-up Otter assignments with the costs of real ones: a large load, many plots, and model fitting."""

import json
from collections.abc import Callable, Iterator
from contextlib import chdir
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from benchmarks.timing import GRADER, Command, run

STUDENTS = 8


class Question(NamedTuple):
    tested: str  # An expression that gives a number.
    answers: list[str]  # The first is the solution's, and the last is wrong.


class Plot(NamedTuple):
    """A figure that a person marks."""

    answers: list[str]


Cell = str | Question | Plot  # Plain text is given code.
IMPORTS = "import matplotlib.pyplot as plt\nimport numpy as np\nimport pandas as pd\nimport seaborn as sns"


def _question(name: str, tested: str, *values: str) -> Question:
    return Question(tested, [f"{name} = {value}\n{name}" for value in values])


TRIPS: list[Cell] = [
    IMPORTS,
    "trips = pd.read_csv('table.csv.gz', parse_dates=['start'])\ntrips['hour'] = trips['start'].dt.hour\ntrips.head()",
    "trips.describe()",
    _question("rows", "rows", "len(trips)", "trips.shape[0]", "trips['km'].size", "trips.size"),
    _question("longest", "longest", "trips['km'].max()", "np.max(trips.km)", "trips['km'].idxmax()"),
    "trips.sort_values('km').tail()",
    _question(
        "by_hour",
        "by_hour[8]",
        "trips.groupby('hour')['km'].mean()",
        "trips.groupby('hour').km.agg('mean')",
        "trips[['hour', 'km']].groupby('hour').mean()['km']",
        "trips.groupby('hour')['km'].median()",
    ),
    Plot(["by_hour.plot();", "plt.bar(by_hour.index, by_hour)\nplt.xlabel('Hour');"]),
    "stations = trips.groupby('station')['km'].agg(['size', 'median'])\nstations.head()",
    _question("most", "most", "stations['size'].max()", "max(stations['size'])", "stations['size'].min()"),
    _question(
        "late",
        "len(late)",
        "trips[trips['hour'] >= 22]",
        "trips.query('hour >= 22')",
        "trips.loc[trips.hour > 21]",
        "trips[trips['hour'] > 22]",
    ),
    _question(
        "share", "share", "(late['km'] > 5).mean()", "np.mean(late.km > 5)", "(trips['km'] > 5).mean()"
    ),
    "trips.groupby(['station', 'hour'])['km'].describe(percentiles=[]).head()",
]
WEATHER: list[Cell] = [
    IMPORTS + "\nsns.set_theme()",
    "days = pd.read_csv('table.csv.gz')\ndays.head()",
    _question(
        "wet", "wet", "(days['rain'] > 1).sum()", "len(days[days.rain > 1])", "(days['rain'] > 0).sum()"
    ),
    "sns.pairplot(days[['heat', 'rain', 'wind']], height=2);",
    Plot(["sns.histplot(days, x='heat', kde=True);", "sns.histplot(days['heat'])\nplt.title('Heat');"]),
    _question(
        "monthly",
        "monthly[6]",
        "days.groupby('month')['heat'].mean()",
        "days.pivot_table(index='month', values='heat')['heat']",
        "days.groupby('month').heat.agg('mean')",
        "days.groupby('month')['heat'].max()",
    ),
    Plot(["sns.lineplot(days, x='month', y='heat');", "sns.boxplot(days, x='month', y='heat');"]),
    "sns.kdeplot(days, x='heat', y='wind');",
    _question(
        "link", "link", "days['heat'].corr(days['wind'])", "days.corr().heat.wind", "days.cov().heat.wind"
    ),
    Plot(["sns.lmplot(days, x='heat', y='wind');", "sns.jointplot(days, x='heat', y='wind', kind='hex');"]),
    _question("spread", "spread", "days['wind'].std()", "np.std(days.wind, ddof=1)", "days['wind'].var()"),
    _question("gusty", "gusty", "(days.wind > 2 * spread).mean()", "np.mean(days.wind > spread * 2)", "0.05"),
    Plot(["sns.violinplot(days, x='month', y='rain');", "sns.barplot(days, x='month', y='rain');"]),
]
CHURN: list[Cell] = [
    IMPORTS + "\nfrom sklearn.ensemble import RandomForestClassifier"
    "\nfrom sklearn.linear_model import LogisticRegression"
    "\nfrom sklearn.model_selection import cross_val_score, train_test_split",
    "users = pd.read_csv('table.csv.gz')\nX, y = users.drop(columns='left'), users['left']\n"
    "X_train, X_test, y_train, y_test = train_test_split(X, y, random_state=1)",
    _question(
        "rate", "rate", "y_train.mean()", "np.mean(y_train)", "sum(y_train) / len(y_train)", "y.mean()"
    ),
    _question(
        "model",
        "model.coef_[0, 0]",
        "LogisticRegression().fit(X_train, y_train)",
        "LogisticRegression(C=1.0).fit(X=X_train, y=y_train)",
        "LogisticRegression().fit(X_test, y_test)",
    ),
    Plot(
        [
            "sns.histplot(X_train, x='x0', hue=y_train);",
            "plt.scatter(X_train['x0'], X_train['x1'], c=y_train);",
        ]
    ),
    _question(
        "accuracy",
        "accuracy",
        "model.score(X_test, y_test)",
        "np.mean(model.predict(X_test) == y_test)",
        "model.score(X_train, y_train)",
    ),
    "forest = RandomForestClassifier(60, min_samples_leaf=5, random_state=1).fit(X_train, y_train)",
    _question(
        "gain",
        "gain",
        "forest.score(X_test, y_test) - accuracy",
        "(forest.predict(X_test) == y_test).mean() - accuracy",
        "forest.score(X_train, y_train) - accuracy",
    ),
    _question(
        "folds",
        "np.mean(folds)",
        "cross_val_score(LogisticRegression(), X_train, y_train, cv=5)",
        "cross_val_score(LogisticRegression(), X_train, y_train)",
        "cross_val_score(LogisticRegression(), X_test, y_test)",
    ),
    _question("best", "best", "forest.feature_importances_.max()", "max(forest.feature_importances_)", "1.0"),
]


def _trips(rng: np.random.Generator, rows: int = 1_500_000) -> pd.DataFrame:
    start = pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(0, 366 * 24 * 60, rows), "min")
    stations = rng.choice([f"Dock {number}" for number in range(40)], rows)
    return pd.DataFrame({"start": start, "station": stations, "km": rng.gamma(2, 2, rows).round(2)})


def _weather(rng: np.random.Generator, rows: int = 3650) -> pd.DataFrame:
    month = rng.integers(1, 13, rows)
    heat = rng.normal(20 - 2 * abs(month - 7), 3)
    return pd.DataFrame(
        {"month": month, "heat": heat, "rain": rng.exponential(2, rows), "wind": rng.normal(9 - heat / 4, 2)}
    )


def _churn(rng: np.random.Generator, rows: int = 10_000) -> pd.DataFrame:
    users = pd.DataFrame(rng.normal(size=(rows, 12))).add_prefix("x")
    return users.assign(left=(users["x0"] + users["x1"] * users["x2"] > rng.normal(size=rows)).astype(int))


ASSIGNMENTS: dict[str, tuple[list[Cell], Callable[[np.random.Generator], pd.DataFrame]]] = {
    "trips": (TRIPS, _trips),
    "weather": (WEATHER, _weather),
    "churn": (CHURN, _churn),
}


def write_assignments(root: Path) -> Iterator[Path]:
    """Each folder has the Otter assignment, the course that was imported from it, and a few students' notebooks."""
    for name in ASSIGNMENTS:
        run(write_source(root / name, name))
        yield root / name


def write_source(folder: Path, name: str) -> Command:
    """Returns the command that imports it."""
    (cells, table), source, students = ASSIGNMENTS[name], folder / "source", folder / "students"
    (source / "tests").mkdir(parents=True)
    students.mkdir()
    rng = np.random.default_rng(0)
    table(rng).to_csv(
        source / "table.csv.gz", index=False, compression={"method": "gzip", "compresslevel": 1}
    )
    _write_tests(source, cells)
    (source / f"{name}.ipynb").write_text(_notebook(name, cells, lambda cell: "..."))
    (solution := folder / "solution.ipynb").write_text(_notebook(name, cells, lambda cell: cell.answers[0]))
    for student in range(STUDENTS):
        (students / f"{student}.ipynb").write_text(_notebook(name, cells, partial(_answer, rng)))
    return [*GRADER, "import", source / f"{name}.ipynb", "--solution", solution, "--into", folder / "course"]


def _answer(rng: np.random.Generator, cell: Question | Plot) -> str:
    """One answer in ten is wrong."""
    if isinstance(cell, Plot):
        return str(rng.choice(cell.answers))
    return cell.answers[-1] if rng.random() < 0.1 else str(rng.choice(cell.answers[:-1]))


def _write_tests(source: Path, cells: list[Cell]) -> None:
    names: dict[str, Any] = {}
    with chdir(source):
        for number, cell in enumerate(cells):
            if isinstance(cell, str) and not cell.endswith(";"):
                exec(cell, names)
            elif isinstance(cell, Question):
                exec(cell.answers[0], names)
                code = f">>> bool(np.isclose({cell.tested}, {eval(cell.tested, names)}))\nTrue"
                suite = {"cases": [{"code": code, "hidden": False, "locked": False}], "type": "doctest"}
                test = {"name": f"q{number}", "points": 1, "suites": [suite]}
                Path("tests", f"q{number}.py").write_text(f"OK_FORMAT = True\ntest = {test!r}\n")


def _notebook(name: str, cells: list[Cell], answer: Callable[[Question | Plot], str]) -> str:
    written = [new_code_cell(f'import otter\ngrader = otter.Notebook("{name}.ipynb")')]
    for number, cell in enumerate(cells):
        if isinstance(cell, str):
            written.append(new_code_cell(cell))
            continue
        is_plot = isinstance(cell, Plot)
        prompt = f"## Question {number}\n\n<!--\nBEGIN QUESTION\nname: q{number}\nmanual: {is_plot}\n-->"
        written += [new_markdown_cell(prompt), new_code_cell(answer(cell))]
        written += [] if is_plot else [new_code_cell(f'grader.check("q{number}")')]
    return json.dumps(new_notebook(cells=written))
