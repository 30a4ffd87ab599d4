import numpy as np

from grader import mistake

from . import solution


@mistake("knapsack", says="You can take an item more than once. Build on the values from before that item.")
def items_reused(values: np.ndarray, weights: np.ndarray, capacity: int) -> int:
    best = [0] * (capacity + 1)
    for value, weight in zip(values, weights, strict=True):
        for room in range(weight, capacity + 1):
            best[room] = max(best[room], value + best[room - weight])
    return best[-1]


@mistake("knapsack", says="You take items greedily, by value for weight. That can miss the best set.")
def greedy_ratio(values: np.ndarray, weights: np.ndarray, capacity: int) -> int:
    total = 0
    for item in np.argsort(-values / weights, kind="stable"):
        if weights[item] <= capacity:
            total, capacity = total + values[item], capacity - weights[item]
    return total


@mistake(
    "knapsack",
    says="You leave out sets that fill the capacity exactly. An item fits if its weight equals the room.",
)
def never_quite_full(values: np.ndarray, weights: np.ndarray, capacity: int) -> int:
    return solution.knapsack(values, weights, max(capacity - 1, 0))


@mistake("backward_induction", says="Your transitions are transposed. In P[a], the row is the present state.")
def transitions_transposed(P: np.ndarray, R: np.ndarray, horizon: int) -> np.ndarray:
    return solution.backward_induction(P.transpose(0, 2, 1), R, horizon)


@mistake(
    "backward_induction", says="You count one period too many. With one to go, the value is the best reward."
)
def extra_period(P: np.ndarray, R: np.ndarray, horizon: int) -> np.ndarray:
    return solution.backward_induction(P, R, horizon + 1)


@mistake(
    "backward_induction",
    says="You overwrite values during a backup. Every state must use the previous period's values.",
)
def updated_in_place(P: np.ndarray, R: np.ndarray, horizon: int) -> np.ndarray:
    v = np.zeros(len(R))
    for _ in range(horizon):
        for state in range(len(R)):
            v[state] = np.max(R[state] + P[:, state] @ v)
    return v


@mistake(
    "evaluate_policy", says="You discount the present reward too. Only the next state's value is discounted."
)
def reward_discounted(P: np.ndarray, R: np.ndarray, policy: np.ndarray, gamma: float) -> np.ndarray:
    return gamma * solution.evaluate_policy(P, R, policy, gamma)


@mistake(
    "evaluate_policy", says="Your policy's transition matrix is transposed. Its row is the present state."
)
def chain_transposed(P: np.ndarray, R: np.ndarray, policy: np.ndarray, gamma: float) -> np.ndarray:
    states = np.arange(len(R))
    return np.linalg.solve(np.eye(len(R)) - gamma * P[policy, states].T, R[states, policy])


@mistake("value_iteration", says="Your policy takes the largest reward now. Add the value of where it leads.")
def myopic_policy(P: np.ndarray, R: np.ndarray, gamma: float) -> tuple[np.ndarray, np.ndarray]:
    return solution.value_iteration(P, R, gamma)[0], R.argmax(axis=1)


@mistake(
    "value_iteration", says="You discount the present reward too. Only the next state's value is discounted."
)
def whole_backup_discounted(P: np.ndarray, R: np.ndarray, gamma: float) -> tuple[np.ndarray, np.ndarray]:
    return solution.value_iteration(P, gamma * R, gamma)
