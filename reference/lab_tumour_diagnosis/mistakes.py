import numpy as np

from grader import mistake


@mistake("q1", says="That is the share of malignant lumps. The commoner diagnosis is benign.")
def rarer(baseline: float) -> dict[str, object]:
    return {"baseline": 1 - baseline}


@mistake("q4", says="Those are the probabilities of benign. Malignant is class 1, in column 1.")
def benign(risk: np.ndarray, auc: float) -> dict[str, object]:
    return {"risk": 1 - risk, "auc": 1 - auc}


@mistake(
    "q5",
    says="The costs are swapped. A miss, which is a cancer with no alarm, is the one that costs 9.",
)
def swapped() -> dict[str, object]:
    return {"total_cost": lambda labels, risks, at: np.where(risks >= at, 9 * (1 - labels), labels).sum()}


@mistake("q5", says="A risk that equals the threshold raises an alarm too. Use >=.")
def strictly_above() -> dict[str, object]:
    return {"total_cost": lambda labels, risks, at: np.where(risks > at, 1 - labels, 9 * labels).sum()}
