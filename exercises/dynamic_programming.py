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

Replace each `raise NotImplementedError` or `...` with your code, and keep the names. Return results
unrounded, and leave the arguments unchanged. Numbers must agree to about 8 digits unless a task
says otherwise. To see how you are doing, run `grader check`.
"""

import numpy as np


# 3 points
def knapsack(values: np.ndarray, weights: np.ndarray, capacity: int) -> int:
    """The greatest total value of items whose weights total at most capacity. Each is used at most once.

    values and weights are arrays of positive integers, and capacity is from 0 to 200. There may be 40
    items: too many to try every subset.

    >>> knapsack(np.array([7, 5, 4]), np.array([4, 3, 3]), 6)
    9

    Work it out yourself: do not call scipy.optimize.milp.
    """
    raise NotImplementedError


# 2 points
def backward_induction(P: np.ndarray, R: np.ndarray, horizon: int) -> np.ndarray:
    """Each state's best expected total reward over horizon periods, with no discount and nothing after.

    P[a, s, t] is the chance that action a takes state s to state t. R[s, a] is the reward for action a
    in state s, and may be negative. horizon is 1 or more.

    >>> P = np.array([[[1.0, 0.0], [0.0, 1.0]], [[0.5, 0.5], [1.0, 0.0]]])
    >>> backward_induction(P, np.array([[1.0, 0.0], [5.0, 2.0]]), 2)
    array([3.0, 10.0])
    """
    raise NotImplementedError


# 2 points
def evaluate_policy(P: np.ndarray, R: np.ndarray, policy: np.ndarray, gamma: float) -> np.ndarray:
    """Each state's expected discounted reward, when action policy[s] is always taken in state s.

    P and R are as in backward_induction, and gamma is at most 0.9. Values are checked to 0.001.

    >>> P = np.array([[[1.0, 0.0], [0.0, 1.0]], [[0.5, 0.5], [1.0, 0.0]]])
    >>> evaluate_policy(P, np.array([[1.0, 0.0], [5.0, 2.0]]), np.array([1, 0]), 0.5)
    array([3.333, 10.0])
    """
    raise NotImplementedError


# 3 points
def value_iteration(P: np.ndarray, R: np.ndarray, gamma: float) -> tuple[np.ndarray, np.ndarray]:
    """(values, policy): each state's best expected discounted reward, and the index of an action that gets it.

    P and R are as in backward_induction, and gamma is at most 0.9. Values are checked to 0.001: it is
    enough to go on until none moves, up or down, by more than 1e-5. Where actions tie, any of them passes.

    >>> P = np.array([[[1.0, 0.0], [0.0, 1.0]], [[0.5, 0.5], [1.0, 0.0]]])
    >>> value_iteration(P, np.array([[1.0, 0.0], [5.0, 2.0]]), 0.5)
    (array([3.333, 10.0]), array([1, 0]))
    """
    raise NotImplementedError
