r"""Dynamic programming

Many problems are a chain of **decisions**. A **state** holds all that matters about the past, and
its **value** is the best that can still be had from there. **Bellman's equation** links the values:
the best decision has the highest reward now plus value of the state that it leads to. So solve the
end first, and work backwards.

In the **knapsack** problem the state is the items considered and the room $r$ left, and each item
is left or taken: $V_i(r) = \max(V_{i-1}(r), v_i + V_{i-1}(r - w_i))$. This is **deterministic**.

If transitions are **random**, use the *expected* value of the next state. They have the **Markov
property** if their chances depend only on the present state and action, not on the way there. A
**Markov decision process** has finitely many such states and actions, with rewards $R$ and
transition probabilities $P$:

$$v(s) = \max_a \left(R(s, a) + \gamma \sum_{s'} P(s' \mid s, a) v(s')\right)$$

The **discount** $\gamma$ shrinks later rewards, not the present one. Applying the right-hand side
once is a **backup**. With a fixed number of periods, start from 0 and back up once for each:
**backward induction**. With no end and $\gamma < 1$, back up until the values settle: **value
iteration**. A **policy** names an action for each state. It leaves nothing to maximise, so its
values solve the linear system $v = r + \gamma P v$.

The usual trap is to be **myopic**, and take the largest reward now.
"""

import numpy as np

from grader import task


@task(
    points=3,
    forbid=["scipy.optimize.milp"],
    hints=[
        "Keep a list: the best value for each amount of room from 0 to capacity, with the items so far.",
        "Build the list for the next item from the old list only, or the item gets used again.",
        "In the example the list for rooms 0 to 6 is 0, 0, 0, 0, 7, 7, 7 after the first item, and 0, 0, 0, "
        "5, 7, 7, 7 after the second. With room 6, taking the third gives 4 + 5 = 9, which beats 7.",
    ],
)
def knapsack(values: np.ndarray, weights: np.ndarray, capacity: int) -> int:
    """The greatest total value of items whose weights total at most capacity. Each is used at most once.

    values and weights are arrays of positive integers, and capacity is from 0 to 200. There may be 40
    items: too many to try every subset.

    >>> knapsack(np.array([7, 5, 4]), np.array([4, 3, 3]), 6)
    9
    """
    best = np.zeros(capacity + 1, int)
    for item, weight in enumerate(weights):
        best[weight:] = np.maximum(best[weight:], values[item] + best[:-weight])
    return int(best[-1])


@task(
    points=2,
    hints=[
        "Start with a value of 0 for every state, and back up horizon times.",
        "P[a] @ v is the expected next value from each state under action a.",
        "In the example the first backup gives the best rewards, 1 and 5. In the second, state 0 chooses "
        "between 1 + 1 = 2 and 0 + (1 + 5) / 2 = 3, and state 1 between 5 + 5 = 10 and 2 + 1 = 3.",
    ],
)
def backward_induction(P: np.ndarray, R: np.ndarray, horizon: int) -> np.ndarray:
    """Each state's best expected total reward over horizon periods, with no discount and nothing after.

    P[a, s, t] is the chance that action a takes state s to state t. R[s, a] is the reward for action a
    in state s, and may be negative. horizon is 1 or more.

    >>> P = np.array([[[1.0, 0.0], [0.0, 1.0]], [[0.5, 0.5], [1.0, 0.0]]])
    >>> backward_induction(P, np.array([[1.0, 0.0], [5.0, 2.0]]), 2)
    array([3.0, 10.0])
    """
    v = np.zeros(len(R))
    for _ in range(horizon):
        v = np.max(R + (P @ v).T, axis=1)
    return v


@task(
    points=2,
    hints=[
        "For each state s, pick out the row P[policy[s], s] and the reward R[s, policy[s]].",
        "Rearrange v = r + gamma P v as (I - gamma P) v = r.",
        "In the example the policy's rows are (0.5, 0.5) and (0, 1), and its rewards 0 and 5. So v1 = 5 + "
        "0.5 * v1, which gives 10, and v0 = 0.5 * (0.5 * v0 + 0.5 * 10), which gives 3.333.",
    ],
)
def evaluate_policy(P: np.ndarray, R: np.ndarray, policy: np.ndarray, gamma: float) -> np.ndarray:
    """Each state's expected discounted reward, when action policy[s] is always taken in state s.

    P and R are as in backward_induction, and gamma is at most 0.9. Values are checked to 0.001.

    >>> P = np.array([[[1.0, 0.0], [0.0, 1.0]], [[0.5, 0.5], [1.0, 0.0]]])
    >>> evaluate_policy(P, np.array([[1.0, 0.0], [5.0, 2.0]]), np.array([1, 0]), 0.5)
    array([3.333, 10.0])
    """
    states = np.arange(len(R))
    return np.linalg.solve(np.eye(len(R)) - gamma * P[policy, states], R[states, policy])


@task(
    points=3,
    hints=[
        "Repeat discounted backups until no value changes by more than about 1e-8.",
        "The policy is the action that gives the maximum in the last backup.",
        "In the example the values go from (0, 0) to (1, 5), (1.5, 7.5), (2.25, 8.75) and on to (3.333, "
        "10). There the two actions are worth 2.667 and 3.333 in state 0, and 10 and 3.667 in state 1.",
    ],
)
def value_iteration(P: np.ndarray, R: np.ndarray, gamma: float) -> tuple[np.ndarray, np.ndarray]:
    """(values, policy): each state's best expected discounted reward, and the index of an action that gets it.

    P and R are as in backward_induction, and gamma is at most 0.9. Values are checked to 0.001: it is
    enough to go on until none moves, up or down, by more than 1e-5. Where actions tie, any of them passes.

    >>> P = np.array([[[1.0, 0.0], [0.0, 1.0]], [[0.5, 0.5], [1.0, 0.0]]])
    >>> value_iteration(P, np.array([[1.0, 0.0], [5.0, 2.0]]), 0.5)
    (array([3.333, 10.0]), array([1, 0]))
    """
    v = np.zeros(len(R))
    while True:
        q = R + gamma * (P @ v).T
        if np.allclose(q.max(axis=1), v, rtol=1e-10):
            return v, q.argmax(axis=1)
        v = q.max(axis=1)
