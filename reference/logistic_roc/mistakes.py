import math

import numpy as np

from grader import Chart, Layer, mistake, picture

from . import solution

Curve = tuple[np.ndarray, np.ndarray]


@mistake(
    "predict_proba",
    says="exp(z) overflows for a large score, and inf / inf is NaN. Use 1 / (1 + np.exp(-z)).",
)
def overflow(X: np.ndarray, theta: np.ndarray) -> np.ndarray:
    with np.errstate(all="ignore"):
        odds = np.exp(theta[0] + X @ theta[1:])
        return odds / (1 + odds)


@mistake(
    "predict_proba", says="That is the probability of 0. The exponent in 1 / (1 + exp(-z)) has a minus sign."
)
def wrong_sign(X: np.ndarray, theta: np.ndarray) -> np.ndarray:
    return solution.predict_proba(X, -theta)


@mistake("predict_proba", says="You leave out the intercept. Add theta[0] to every score.")
def no_intercept(X: np.ndarray, theta: np.ndarray) -> np.ndarray:
    return solution.predict_proba(X, np.array([0, *theta[1:]]))


@mistake(
    "fit_logistic",
    says="Your slopes are shrunk by scikit-learn's default penalty. Turn it off with a huge C.",
)
def default_penalty(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    from sklearn.linear_model import LogisticRegression

    model = LogisticRegression().fit(X, y)
    return np.concatenate([model.intercept_, model.coef_[0]])


@mistake(
    "confusion_rates", says="Your fp and fn are exchanged. A false positive is a 0 that is called positive."
)
def errors_exchanged(y: np.ndarray, scores: np.ndarray, threshold: float) -> dict[str, float]:
    right = solution.confusion_rates(y, scores, threshold)
    tp, fp, tn, fn = right["tp"], right["fn"], right["tn"], right["fp"]
    return right | {"fp": fp, "fn": fn, "sensitivity": tp / (tp + fn), "specificity": tn / (tn + fp)}


@mistake("confusion_rates", says="TP / (TP + FP) is precision. Sensitivity divides by all the 1s, TP + FN.")
def precision_as_sensitivity(y: np.ndarray, scores: np.ndarray, threshold: float) -> dict[str, float]:
    right = solution.confusion_rates(y, scores, threshold)
    return right | {"sensitivity": right["tp"] / (right["tp"] + right["fp"])}


@mistake("confusion_rates", says="You call a score that equals the threshold negative. Compare with >=.")
def strict_threshold(y: np.ndarray, scores: np.ndarray, threshold: float) -> dict[str, float]:
    return solution.confusion_rates(y, scores, np.nextafter(threshold, np.inf))


@mistake("roc_points", says="Your curve lacks its first point, (0, 0), where nothing is called positive.")
def origin_missing(y: np.ndarray, scores: np.ndarray) -> Curve:
    fpr, tpr = solution.roc_points(y, scores)
    return fpr[1:], tpr[1:]


@mistake("roc_points", says="You give specificity. The false positive rate is 1 - specificity.")
def specificity_as_fpr(y: np.ndarray, scores: np.ndarray) -> Curve:
    fpr, tpr = solution.roc_points(y, scores)
    return 1 - fpr, tpr


@mistake(
    "auc", says="You cut the scores at 0.5 first, which loses their order. Compare the scores themselves."
)
def hard_labels(y: np.ndarray, scores: np.ndarray) -> float:
    return solution.auc(y, (scores >= 0.5).astype(float))


@mistake("auc", says="A tied pair earns nothing from you. It counts a half.")
def ties_ignored(y: np.ndarray, scores: np.ndarray) -> float:
    return float(np.mean(scores[y == 1][:, None] > scores[y == 0]))


@mistake("auc", says="A tied pair earns a whole point from you. It counts a half.")
def ties_as_wins(y: np.ndarray, scores: np.ndarray) -> float:
    return float(np.mean(scores[y == 1][:, None] >= scores[y == 0]))


@mistake(
    "cheapest_threshold", says="Your costs are exchanged: c_fp is paid for each 0 that is called positive."
)
def costs_exchanged(y: np.ndarray, scores: np.ndarray, c_fp: float, c_fn: float) -> float:
    return solution.cheapest_threshold(y, scores, c_fn, c_fp)


@mistake("cheapest_threshold", says="You never try np.inf. It can be cheapest to call nothing positive.")
def inf_not_tried(y: np.ndarray, scores: np.ndarray, c_fp: float, c_fn: float) -> float:
    counts = {score: solution.confusion_rates(y, scores, score) for score in np.unique(scores)}
    return min(counts, key=lambda score: c_fp * counts[score]["fp"] + c_fn * counts[score]["fn"])


@mistake(
    "predict_proba", says="math.exp raises an error for a large argument. np.exp gives inf, and 1 / inf is 0."
)
def overflow_error(X: np.ndarray, theta: np.ndarray) -> list[float]:
    return [1 / (1 + math.exp(-z)) for z in theta[0] + X @ theta[1:]]


@mistake("fit_logistic", says="Your intercept comes last. Put it before the slopes.")
def intercept_last(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    return np.roll(solution.fit_logistic(X, y), -1)


@mistake("confusion_rates", says="Your tp and tn are exchanged. scikit-learn's matrix reads tn, fp, fn, tp.")
def correct_calls_exchanged(y: np.ndarray, scores: np.ndarray, threshold: float) -> dict[str, float]:
    right = solution.confusion_rates(y, scores, threshold)
    tp, fp, tn, fn = right["tn"], right["fp"], right["tp"], right["fn"]
    return right | {"tp": tp, "tn": tn, "sensitivity": tp / (tp + fn), "specificity": tn / (tn + fp)}


@mistake("confusion_rates", says="FP / (TN + FP) is the false positive rate. Specificity has TN on top.")
def fpr_as_specificity(y: np.ndarray, scores: np.ndarray, threshold: float) -> dict[str, float]:
    right = solution.confusion_rates(y, scores, threshold)
    return right | {"specificity": 1 - right["specificity"]}


@mistake("roc_points", says="You give a point for every row. Rows with the same score share one point.")
def point_for_every_row(y: np.ndarray, scores: np.ndarray) -> Curve:
    called = scores >= np.array([np.inf, *np.sort(scores)[::-1]])[:, None]
    return called[:, y == 0].mean(axis=1), called[:, y == 1].mean(axis=1)


@mistake(
    "cheapest_threshold",
    says="Your choice is the cheapest by error rates. The costs are paid for each row, so use counts.",
)
def costs_of_rates(y: np.ndarray, scores: np.ndarray, c_fp: float, c_fn: float) -> float:
    return solution.cheapest_threshold(y, scores, c_fp / np.sum(y == 0), c_fn / np.sum(y == 1))


@picture("roc_points")
def both_curves(got: Curve, expected: Curve, y: np.ndarray, scores: np.ndarray) -> Chart:
    layers = [Layer.of("line", *expected, "expected"), Layer.of("dashed", *got, "yours")]
    return Chart("Your ROC curve and the expected one", layers, "false positive rate", "true positive rate")
