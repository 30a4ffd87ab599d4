"""A made-up class for measuring similarity: honest solutions that vary independently, and ways to copy one."""

import ast
import re
from random import Random

# For each task, its approaches, the most popular first. «a¦b» is a choice, again the most popular first.
TASKS = {
    "standard_units(x)": [
        "«¦x = np.asarray(x)\n¦x = np.array(x, dtype=float)\n»"
        "return (x - «np.mean(x)¦x.mean()¦np.average(x)») / «np.std(x)¦x.std()¦np.std(x, ddof=0)¦np.sqrt(np.var(x))»",
        "mean = «np.mean(x)¦x.mean()¦sum(x) / len(x)¦np.sum(x) / x.size»\n"
        "sd = «np.std(x)¦x.std()¦np.sqrt(np.mean((x - mean) ** 2))¦(sum((x - mean) ** 2) / len(x)) ** 0.5»\n"
        "«return (x - mean) / sd¦z = (x - mean) / sd\nreturn z¦return np.array([(v - mean) / sd for v in x])»",
        "centred = x - «np.mean(x)¦x.mean()»\n"
        "return centred / «np.std(x)¦centred.std()¦np.sqrt(np.mean(centred ** 2))¦np.sqrt(centred @ centred / len(x))»",
    ],
    "correlation(x, y)": [
        "return «np.mean(standard_units(x) * standard_units(y))¦(standard_units(x) * standard_units(y)).mean()"
        "¦float(np.mean(standard_units(x) * standard_units(y)))¦standard_units(x) @ standard_units(y) / len(x)»",
        "«zx = standard_units(x)\nzy = standard_units(y)¦zx, zy = standard_units(x), standard_units(y)»\n"
        "«return¦r =» «np.mean(zx * zy)¦np.sum(zx * zy) / len(x)¦np.dot(zx, zy) / len(zx)¦sum(zx * zy) / len(zx)»",
        "total = «0¦0.0»\n«for i in range(len(x)):\n    total += (x[i] - np.mean(x)) * (y[i] - np.mean(y))"
        "¦for a, b in zip(x, y):\n    total += (a - x.mean()) * (b - y.mean())»\n"
        "return total / «(len(x) * np.std(x) * np.std(y))¦len(x) / x.std() / y.std()¦(x.std() * y.std() * x.size)»",
    ],
    "fit_line(x, y)": [
        "«slope = correlation(x, y) *¦r = correlation(x, y)\nslope = r *» "
        "«np.std(y) / np.std(x)¦y.std() / x.std()¦np.sqrt(np.var(y) / np.var(x))»\n"
        "intercept = «np.mean(y) - slope * np.mean(x)¦y.mean() - slope * x.mean()¦np.mean(y - slope * x)"
        "¦-slope * np.mean(x) + np.mean(y)»\nreturn «slope, intercept¦float(slope), float(intercept)»",
        "dx = x - «x.mean()¦np.mean(x)»\ndy = y - «y.mean()¦np.mean(y)»\n"
        "slope = «np.sum(dx * dy) / np.sum(dx ** 2)¦dx @ dy / (dx @ dx)¦(dx * dy).sum() / (dx * dx).sum()»\n"
        "return slope, «y.mean() - slope * x.mean()¦np.mean(y) - np.mean(x) * slope»",
        "design = «np.column_stack([x, np.ones(len(x))])¦np.c_[x, np.ones_like(x)]¦np.vstack([x, x * 0 + 1]).T»\n"
        "beta = «np.linalg.lstsq(design, y, rcond=None)[0]¦np.linalg.solve(design.T @ design, design.T @ y)"
        "¦np.linalg.inv(design.T.dot(design)).dot(design.T).dot(y)»\nreturn «beta[0], beta[1]¦tuple(beta)»",
    ],
    "closest_centres(points, centres)": [
        "labels = «np.zeros(len(points), dtype=int)¦np.zeros(points.shape[0], dtype=int)¦np.empty(len(points), int)"
        "¦[0] * len(points)»\nfor i in range(«len(points)¦points.shape[0]¦0, len(points)»):\n"
        "    distances = []\n    for j in range(«len(centres)¦centres.shape[0]»):\n"
        "        gap = «np.linalg.norm(points[i] - centres[j])¦np.sum((points[i] - centres[j]) ** 2)"
        "¦np.sqrt(sum((centres[j] - points[i]) ** 2))¦np.square(points[i, :] - centres[j, :]).sum()»\n"
        "        distances«.append(gap)¦ += [gap]»\n"
        "    labels[i] = «np.argmin(distances)¦distances.index(min(distances))¦np.array(distances).argmin()»\n"
        "return «labels¦np.array(labels)»",
        "gaps = «points[:, None] - centres¦points[:, None, :] - centres[None, :, :]¦points[:, np.newaxis] - centres"
        "¦np.expand_dims(points, 1) - centres»\n"
        "distances = «np.linalg.norm(gaps, axis=2)¦(gaps ** 2).sum(axis=2)¦np.sum(gaps ** 2, axis=-1)"
        "¦np.sqrt((gaps * gaps).sum(-1))»\nreturn «np.argmin(distances, axis=1)¦distances.argmin(axis=1)"
        "¦distances.argmin(1)»",
        "labels = []\nfor point in points:\n    best = «np.inf¦float('inf')¦1e18»\n    choice = «0¦-1¦None»\n"
        "    for j, centre in enumerate(centres):\n"
        "        gap = «np.linalg.norm(point - centre)¦sum((point - centre) ** 2)"
        "¦np.dot(point - centre, point - centre)»\n"
        "        if «gap < best¦best > gap»:\n"
        "            «best = gap\n            choice = j¦best, choice = gap, j»\n"
        "    labels.append(choice)\nreturn «np.array(labels)¦np.asarray(labels, dtype=int)»",
    ],
    "cross_validate(x, y, k)": [
        "folds = np.array_split(«np.arange(len(x))¦range(len(x))¦np.arange(x.shape[0])¦list(range(len(y)))», k)\n"
        "errors = []\nfor fold in folds:\n"
        "    train = «np.setdiff1d(np.arange(len(x)), fold)¦[i for i in range(len(x)) if i not in fold]"
        "¦np.delete(np.arange(len(x)), fold)¦~np.isin(np.arange(len(y)), fold)»\n"
        "    slope, intercept = fit_line(x[train], y[train])\n"
        "    guess = «slope * x[fold] + intercept¦intercept + slope * x[fold]¦x[fold] * slope + intercept»\n"
        "    errors.append(«np.mean((y[fold] - guess) ** 2)¦((guess - y[fold]) ** 2).mean()"
        "¦np.square(y[fold] - guess).mean()¦sum((guess - y[fold]) ** 2) / len(fold)»)\n"
        "return «np.mean(errors)¦sum(errors) / k¦float(np.mean(errors))¦sum(errors) / len(errors)»",
        "size = «len(x) // k¦int(len(x) / k)¦x.shape[0] // k»\ntotal = «0¦0.0»\nfor i in range(k):\n"
        "    start = «i * size¦size * i»\n    stop = «start + size¦(i + 1) * size»\n"
        "«    tx = np.concatenate([x[:start], x[stop:]])\n    ty = np.concatenate([y[:start], y[stop:]])"
        "¦    tx = np.delete(x, slice(start, stop))\n    ty = np.delete(y, slice(start, stop))"
        "¦    tx, ty = np.r_[x[:start], x[stop:]], np.r_[y[:start], y[stop:]]»\n"
        "    line = fit_line(tx, ty)\n"
        "    misses = «y[start:stop] - (line[0] * x[start:stop] + line[1])"
        "¦np.polyval(line, x[start:stop]) - y[start:stop]»\n"
        "    total += «np.mean(misses ** 2)¦(misses ** 2).mean()¦misses @ misses / size»\nreturn total / k",
    ],
}
DOCSTRING = "What the function must do, with an example.\n\n" + "    Some more words about it.\n" * 8 + "    "
HEADER = (
    '"""The lesson.\n\n'
    + "A line of the lesson, which every student has.\n" * 40
    + '"""\n\nimport numpy as np\n'
)
GIVEN = (
    "\n\ndef load_pairs(path):\n    table = np.loadtxt(path, delimiter=',', skiprows=1)\n"
    "    return table[:, 0], table[:, 1]\n"
)
DISGUISES = ("verbatim", "renamed", "reformatted", "reordered", "all three", "all three, one task rewritten")


def script(bodies: list[str]) -> str:
    functions = [
        f'\n\ndef {signature}:\n    """{DOCSTRING}"""\n    ' + body.replace("\n", "\n    ") + "\n"
        for signature, body in zip(TASKS, bodies, strict=True)
    ]
    return HEADER + GIVEN + "".join(functions)


def stub() -> str:
    return script(["raise NotImplementedError"] * len(TASKS))


def honest_bodies(random: Random, skew: float = 1.0) -> list[str]:
    """Each choice is made afresh. The nth option is 1/n**skew as likely as the first."""

    def choose(options: list[str]) -> str:
        return random.choices(options, [1 / rank**skew for rank in range(1, len(options) + 1)])[0]

    bodies = [
        re.sub("«(.*?)»", lambda slot: choose(slot[1].split("¦")), choose(ways), flags=re.S)
        for ways in TASKS.values()
    ]
    return [body + "\nreturn r" * ("r =" in body and "return" not in body) for body in bodies]


def disguised(bodies: list[str], disguise: str, random: Random) -> str:
    if "rewritten" in disguise:
        place = random.randrange(len(bodies))
        bodies = [*bodies[:place], honest_bodies(random)[place], *bodies[place + 1 :]]
    text = script(bodies)
    for name, change in (("reordered", reordered), ("renamed", renamed), ("reformatted", reformatted)):
        if disguise == name or disguise.startswith("all"):
            text = change(text, random)
    return text


def renamed(text: str, random: Random) -> str:
    tree = ast.parse(text)
    own = {
        node.id for node in ast.walk(tree) if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)
    }
    own |= {node.arg for node in ast.walk(tree) if isinstance(node, ast.arg)}
    new = {
        name: f"name{number}"
        for name, number in zip(sorted(own), random.sample(range(999), len(own)), strict=True)
    }
    return re.sub(r"(?<![\w.'])\w+\b(?!=)", lambda word: new.get(word[0], word[0]), text)


def reformatted(text: str, random: Random) -> str:
    """Other brackets, quotes, spaces, line breaks and indentation, and new comments."""
    lines = []
    for line in ast.unparse(ast.parse(text)).replace("'", '"').split("\n"):
        if assignment := re.fullmatch(r"( +\w+ = | +return )(.*)", line):
            value = re.sub(r" ([-+*/]) ", r"\1", assignment[2])
            line = f"{assignment[1]}(\n{value}  # step {random.randrange(99)}\n)"
        lines.append(line.replace("    ", "\t"))
    return "\n".join(lines)


def reordered(text: str, random: Random) -> str:
    """Shuffles the functions, and swaps neighbouring assignments that do not depend on each other."""
    tree = ast.parse(text)
    tree.body[2:] = random.sample(tree.body[2:], len(tree.body) - 2)
    for body in [
        node.body for node in ast.walk(tree) if isinstance(node, ast.FunctionDef | ast.For | ast.If)
    ]:
        for place in range(len(body) - 1):
            first, second = body[place : place + 2]
            if isinstance(first, ast.Assign) and isinstance(second, ast.Assign):
                uses = _names(first.targets[0]) & _names(second) or _names(second.targets[0]) & _names(first)
                body[place : place + 2] = [first, second] if uses else [second, first]
    return ast.unparse(tree)


def _names(node: ast.AST) -> set[str]:
    return {name.id for name in ast.walk(node) if isinstance(name, ast.Name)}
