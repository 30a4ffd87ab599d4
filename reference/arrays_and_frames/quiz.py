import numpy as np
from numpy.random import Generator

from grader.quiz import Choice, Match, Numeric, Question, code, num, pick, question, require, table

from . import mistakes, solution


@question
def sum_along_an_axis(rng: Generator) -> Question:
    cells = rng.choice(np.arange(1, 20), (3, 3), replace=False)
    axis, place = int(rng.integers(2)), int(rng.integers(3))
    total, other = cells.sum(axis=axis)[place], cells.sum(axis=1 - axis)[place]
    require(total != other)
    kept, removed = ("column", "row") if axis == 0 else ("row", "column")
    program = f"A = np.array({cells.tolist()})\nA.sum(axis={axis})[{place}]"
    return Numeric(
        f"What number does this give? {code(program)}",
        answer=int(total),
        wrong={other: f"That adds up a {removed}. The axis that you name is the one that disappears."},
        explanation=f"""Summing along axis {axis} leaves one total for each {kept}: {num(cells.sum(axis=axis))}.
            Counting from 0, position {place} holds {total}.""",
    )


@question
def shapes_of_parts(rng: Generator) -> Question:
    n, p = int(rng.integers(20, 90)), int(rng.integers(7, 13))
    start, stop = int(rng.integers(1, 3)), int(rng.integers(4, 7))
    return Match(
        f"`A` has the shape ({n}, {p}). Give the shape of each result.",
        answer={
            "`A.mean(axis=0)`": f"({p},)",
            "`A[:, 0]`": f"({n},)",
            "`A.sum(axis=1, keepdims=True)`": f"({n}, 1)",
            f"`A[{start}:{stop}]`": f"({stop - start}, {p})",
        },
        wrong=[f"(1, {p})", f"({stop - start + 1}, {p})"],
        explanation="""A summary or a single position removes its axis, unless `keepdims` leaves it with length 1.
            A slice keeps its axis, and stops before its end.""",
    )


@question
def shapes_that_broadcast(rng: Generator) -> Question:
    n, p = rng.choice(np.arange(2, 10), 2, replace=False)
    return Match(
        "Arrays of these shapes are added. What is the shape of each sum?",
        answer={
            f"({n}, {p}) and ({p},)": f"({n}, {p})",
            f"({n}, {p}) and ({n},)": "None: it is an error",
            f"({n}, 1) and ({n},)": f"({n}, {n})",
            f"({p}, 1) and (1, {n})": f"({p}, {n})",
        },
        wrong=[f"({n}, 1)", f"({n},)"],
        explanation=f"""Line the shapes up from the right. Lengths must be equal, or one must be 1 or absent, and
            is then stretched. A 1-D array acts as a row, so ({n},) clashes with {p} columns, but makes a square
            with a column of {n}.""",
    )


@question(tests="A 1-D array of row totals is broadcast down the rows")
def totals_on_a_square_table(rng: Generator) -> Question:
    counts = rng.choice(np.arange(1, 13), (2, 2), replace=False)
    totals, (row, column) = counts.sum(axis=1), pick(rng, [(0, 1), (1, 0)])
    require(abs(totals[0] - totals[1]) > 3)
    cell = mistakes.totals_as_a_row(counts)[row, column]
    program = f"A = np.array({counts.tolist()})\n(A / A.sum(axis=1))[{row}, {column}]"
    return Numeric(
        f"This was meant to find shares of row totals. What number does it really give? {code(program)}",
        answer=cell,
        within=0.005,
        wrong={
            solution.row_shares(counts)[row, column]: "That is what was meant, and needs `keepdims=True`."
        },
        explanation=f"""The totals, {num(totals)}, are broadcast as a row. So all of column {column} is divided by
            {totals[column]}, and this cell is {counts[row, column]} / {totals[column]} = {cell:.3f}.""",
    )


@question
def sum_through_a_mask(rng: Generator) -> Question:
    x = rng.choice(np.arange(1, 20), 7, replace=False)
    low, high = np.sort(x)[[1, 5]]
    kept = x[(x > low) & (x <= high)]
    program = f"x = np.array({x.tolist()})\nx[(x > {low}) & (x <= {high})].sum()"
    return Numeric(
        f"What number does this give? {code(program)}",
        answer=int(kept.sum()),
        wrong={
            len(kept): "That is the sum of the mask. Here the mask selects values, and those are added.",
            kept.sum() + low: f"{low} is not above {low}.",
        },
        explanation=f"Both conditions hold for {num(kept)}, which add up to {kept.sum()}.",
    )


@question(tests="A slice of an array is a copy")
def view_or_copy(rng: Generator) -> Question:
    x = rng.choice(np.arange(1, 20), 4, replace=False)
    part, is_shared = pick(
        rng, [("x[1:3]", True), ("x[1:]", True), ("x[1:3].copy()", False), ("x[1:] * 2", False)]
    )
    changed, unchanged = int(x.sum() - x[1]), int(x.sum())
    answer, other = (changed, unchanged) if is_shared else (unchanged, changed)
    reason = f"shares its values with `x`, so the {x[1]} becomes 0" if is_shared else "is a new array"
    program = f"x = np.array({x.tolist()})\ny = {part}\ny[0] = 0\nx.sum()"
    return Numeric(
        f"What number does the last line give? {code(program)}",
        answer=answer,
        wrong={other: "A slice shares its array's values. A copy, or the result of arithmetic, has its own."},
        explanation=f"`{part}` {reason}, and `x` adds up to {answer}.",
    )


@question
def gap_from_a_group(rng: Generator) -> Question:
    shops, sales = rng.permutation(list("aaabb")), rng.choice(np.arange(2, 30), 5, replace=False)
    row = int(rng.integers(5))
    mean = sales[shops == shops[row]].mean()
    require(abs(mean - sales.mean()) > 0.5 and abs(sales[row] - mean) > 0.5)
    program = f'means = df.groupby("shop")["sales"].transform("mean")\n(df["sales"] - means).loc[{row}]'
    return Numeric(
        f"""This is the frame `df`. What number does the code give?
        {table({"index": range(5), "shop": shops, "sales": sales})} {code(program)}""",
        answer=sales[row] - mean,
        wrong={sales[row] - sales.mean(): mistakes.overall_mean},
        explanation=f"""Row {row} is in shop {shops[row]}, whose mean is {num(mean)}. `transform` puts that beside
            each of the shop's rows, so the result is {sales[row]} − {num(mean)}.""",
    )


@question
def cell_of_a_product(rng: Generator) -> Question:
    left, right = rng.integers(1, 8, (2, 2, 2))
    row, column = rng.integers(2, size=2)
    cell = (left @ right)[row, column]
    require(cell != left[row] @ right[column])
    program = f"A = np.array({left.tolist()})\nB = np.array({right.tolist()})\n(A @ B)[{row}, {column}]"
    return Numeric(
        f"What number does this give? {code(program)}",
        answer=int(cell),
        wrong={
            (left * right)[row, column]: mistakes.cell_by_cell,
            left[row] @ right[column]: "Take a row of `A`, but a column of `B`.",
        },
        explanation=f"""Row {row} of `A` is {num(left[row])}, and column {column} of `B` is {num(right[:, column])}.
            Their products add up to {cell}.""",
    )


@question
def shapes_of_products(rng: Generator) -> Question:
    n, k, m = rng.choice(np.arange(2, 10), 3, replace=False)
    return Match(
        f"`A` has the shape ({n}, {k}), and `B` has ({k}, {m}). Give the shape of each product.",
        answer={
            "`A @ B`": f"({n}, {m})",
            "`B @ A`": "None: it is an error",
            "`A.T @ A`": f"({k}, {k})",
            "`A @ A.T`": f"({n}, {n})",
        },
        wrong=[f"({m}, {n})"],
        explanation=f"""The inner lengths must agree, and the outer ones remain. `A.T` has the shape ({k}, {n}).
            In `B @ A` the inner lengths are {m} and {n}.""",
    )


@question
def label_or_position(rng: Generator) -> Question:
    labels, values = (
        np.roll(np.arange(4), rng.integers(1, 4)),
        rng.choice(np.arange(10, 99), 4, replace=False),
    )
    key, way = int(rng.integers(4)), pick(rng, ["loc", "iloc"])
    found = {"loc": values[labels == key][0], "iloc": values[key]}
    program = f"s = pd.Series({values.tolist()}, index={labels.tolist()})\ns.{way}[{key}]"
    return Choice(
        f"What does this give? {code(program)}",
        answer=str(found[way]),
        among=[str(value) for value in values],
        explanation=f"""`loc` goes by label, and the label {key} belongs to {found["loc"]}. `iloc` goes by position,
            and position {key} holds {found["iloc"]}.""",
    )
