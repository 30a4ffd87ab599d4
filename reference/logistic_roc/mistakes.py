import numpy as np

from grader import Chart, Layer, mistake, picture

from . import solution

Curve = tuple[np.ndarray, np.ndarray]


@mistake(
    "predict_proba", says="exp(z) overflows for a large score, and inf / inf is NaN. Use 1 / (1 + exp(-z))."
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


@picture("roc_points")
def both_curves(got: Curve, expected: Curve, y: np.ndarray, scores: np.ndarray) -> Chart:
    layers = [Layer.of("line", *expected, "expected"), Layer.of("dashed", *got, "yours")]
    return Chart("Your ROC curve and the expected one", layers, "false positive rate", "true positive rate")
