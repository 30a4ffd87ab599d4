import numpy as np
from scipy import stats

from grader import mistake

from . import solution


@mistake("ab_test", says="Your standard error uses each group's own rate. Use the pooled rate for both.")
def unpooled(x_a: int, n_a: int, x_b: int, n_b: int) -> tuple[float, float]:
    a, b = x_a / n_a, x_b / n_b
    z = (b - a) / np.sqrt(a * (1 - a) / n_a + b * (1 - b) / n_b)
    return z, 2 * stats.norm.sf(abs(z))


@mistake("ab_test", says="Your p-value covers one tail. Double it.")
def one_tail(x_a: int, n_a: int, x_b: int, n_b: int) -> tuple[float, float]:
    z, p = solution.ab_test(x_a, n_a, x_b, n_b)
    return z, p / 2


@mistake("ab_test", says="Your z is for A less B. It should be positive when B does better.")
def a_less_b(x_a: int, n_a: int, x_b: int, n_b: int) -> tuple[float, float]:
    return solution.ab_test(x_b, n_b, x_a, n_a)


@mistake("ab_test", says="Your p-value exceeds 1 when z is negative. Take the tail beyond abs(z).")
def signed_tail(x_a: int, n_a: int, x_b: int, n_b: int) -> tuple[float, float]:
    z, _ = solution.ab_test(x_a, n_a, x_b, n_b)
    return z, 2 * stats.norm.sf(z)


@mistake(
    "ab_test", says="You average the two rates. The pooled rate is all the successes over all the trials."
)
def rates_averaged(x_a: int, n_a: int, x_b: int, n_b: int) -> tuple[float, float]:
    a, b = x_a / n_a, x_b / n_b
    rate = (a + b) / 2
    z = (b - a) / np.sqrt(rate * (1 - rate) * (1 / n_a + 1 / n_b))
    return z, 2 * stats.norm.sf(abs(z))


@mistake(
    "factorial_design",
    says="One factor never changes, as in the first half of the full design. Keep the rows whose product is +1.",
    when=lambda runs, *_: len(runs) > 1 and 0 in np.ptp(runs, axis=0),
)
def first_half(k: int, half: bool = False) -> np.ndarray:
    return solution.factorial_design(k)[: 2 ** (k - half)]


@mistake(
    "factorial_design",
    says="Your half has the rows whose product is -1. Keep the other half.",
    when=lambda runs, *_: set(np.prod(runs, axis=1)) == {-1},
)
def other_half(k: int, half: bool = False) -> np.ndarray:
    runs = solution.factorial_design(k)
    return runs[runs.prod(axis=1) == -1] if half else runs


@mistake(
    "main_effects", says="You return the slopes. From -1 to +1 is two units, so an effect is twice that."
)
def effect_halved(design: np.ndarray, y: np.ndarray, blocks: np.ndarray | None = None) -> np.ndarray:
    return solution.main_effects(design, y, blocks) / 2


@mistake("main_effects", says="You ignore the blocks, so their differences leak into the effects.")
def blocks_ignored(design: np.ndarray, y: np.ndarray, blocks: np.ndarray | None = None) -> np.ndarray:
    return solution.main_effects(design, y)


@mistake(
    "main_effects", says="You fit one slope on the blocks' labels. Give each block a 0/1 column of its own."
)
def blocks_as_a_number(design: np.ndarray, y: np.ndarray, blocks: np.ndarray | None = None) -> np.ndarray:
    if blocks is None:
        return solution.main_effects(design, y)
    columns = np.column_stack([design, np.ones(len(y)), blocks])
    return 2 * np.linalg.lstsq(columns, y)[0][:-2]


@mistake("anova_f", says="You divide the sums of squares as they are. First divide each by its df.")
def sums_not_means(groups: list[np.ndarray]) -> tuple[float, int, int]:
    f, between, within = solution.anova_f(groups)
    return f * between / within, between, within


@mistake("anova_f", says="Your grand mean is the mean of the groups' means. Take that of all the values.")
def mean_of_means(groups: list[np.ndarray]) -> tuple[float, int, int]:
    f, between, within = solution.anova_f(groups)
    sizes, means = np.array([(len(group), group.mean()) for group in groups]).T
    right = sizes @ (means - np.average(means, weights=sizes)) ** 2
    return f * (sizes @ (means - means.mean()) ** 2) / right, between, within


@mistake(
    "ucb1_choice",
    says="You pick the best mean where a less-tried arm has the higher bound. Check the bonus, sqrt(2 ln N / n).",
)
def bonus_too_small(counts: np.ndarray, means: np.ndarray) -> int:
    return int(np.argmax(means) if counts.all() else counts.argmin())


@mistake("epsilon_greedy", says="You explore among the other arms only. Exploring may pick the best arm too.")
def best_arm_skipped(means: np.ndarray, eps: float, rng: np.random.Generator) -> int:
    best = int(means.argmax())
    return int(rng.choice([arm for arm in range(len(means)) if arm != best])) if rng.random() < eps else best


@mistake("epsilon_greedy", says="You exploit with probability eps. That is the chance of exploring.")
def eps_reversed(means: np.ndarray, eps: float, rng: np.random.Generator) -> int:
    return int(means.argmax() if rng.random() < eps else rng.integers(len(means)))
