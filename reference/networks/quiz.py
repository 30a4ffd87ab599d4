import numpy as np
from numpy.random import Generator

from grader.quiz import (
    Choice,
    Match,
    Multiple,
    Numeric,
    Order,
    Question,
    Solver,
    num,
    question,
    require,
    table,
)

from . import mistakes, solution

solve = Solver(solution, mistakes)

NODES, TAILS, HEADS = "SABT", [0, 0, 1, 1, 2], [1, 2, 2, 3, 3]
ARCS = [f"{NODES[tail]} → {NODES[head]}" for tail, head in zip(TAILS, HEADS, strict=True)]


def two_triangles(inner: int, bridge: int) -> tuple[np.ndarray, np.ndarray]:
    A = np.kron(np.eye(2), inner * (1 - np.eye(3)))
    A[2, 3] = A[3, 2] = bridge
    return A, np.repeat([0, 1], 3)


@question
def shortest_by_hand(rng: Generator) -> Question:
    W, lengths = np.full((4, 4), np.inf), rng.integers(1, 13, 5)
    W[TAILS, HEADS] = lengths
    length, path = solution.shortest_path(W, 0, 3)
    return Numeric(
        f"How long is the shortest path from S to T? {table({'Arc': ARCS, 'Length': lengths}, across=True)}",
        answer=int(length),
        explanation=f"Of the three paths, {' → '.join(NODES[node] for node in path)} is as short as any.",
    )


@question
def flow_by_hand(rng: Generator) -> Question:
    capacity, limits = np.zeros((4, 4), int), rng.integers(1, 13, 5)
    capacity[TAILS, HEADS] = limits
    flow = solve(lambda s: s.max_flow(capacity, 0, 3), mistakes.ends_only)
    cuts = [limits[arcs].sum() for arcs in ([0, 1], [1, 2, 3], [0, 4], [3, 4])]
    return Numeric(
        f"What is the greatest flow from S to T? {table({'Arc': ARCS, 'Capacity': limits}, across=True)}",
        answer=flow,
        explanation="All flow must leave each of the sets {S}, {S, A}, {S, B} and {S, A, B}. The arcs out of "
        f"them carry at most {num(cuts)}, and the least of these can always be reached.",
    )


@question
def assignment_by_hand(rng: Generator) -> Question:
    cost, jobs = rng.integers(2, 15, (3, 3)), ["Wiring", "Tiling", "Painting"]
    best = solution.best_assignment(cost)
    return Numeric(
        "Each crew does one job, and each job is done once. What is the least total cost? "
        + table({"Crew": [1, 2, 3], **dict(zip(jobs, cost.T, strict=True))}),
        answer=solve(lambda s: cost[range(3), s.best_assignment(cost)].sum(), mistakes.greedy_jobs),
        explanation=f"Of the six assignments, none beats giving the crews {num([jobs[job] for job in best])}.",
    )


@question(tests="Only the weights are summed in modularity")
def linked_triangles(rng: Generator) -> Question:
    inner, bridge = int(rng.integers(1, 6)), int(rng.integers(1, 5))
    require(bridge < 3 * inner)
    A, labels = two_triangles(inner, bridge)
    total = 12 * inner + 2 * bridge
    return Numeric(
        f"Two triangles, whose edges all weigh {inner}, are linked by one edge of weight {bridge}. What is "
        "the modularity if each triangle is a community?",
        answer=solve(lambda s: s.modularity(A, labels)),
        within=0.005,
        explanation=f"$2W = {total}$. In each triangle the ordered pairs weigh {6 * inner}, and chance would "
        f"give them ${total // 2}^2 / {total}$. So $Q = 2 ({6 * inner} - {num(total / 4)}) / {total}$.",
    )


@question
def super_node_loop(rng: Generator) -> Question:
    weights, outside = rng.integers(1, 8, 3), int(rng.integers(1, 6))
    return Numeric(
        f"A community of three nodes has inner links of weights {num(weights)}, and one link out, of weight "
        f"{outside}. What is its diagonal entry in the matrix of super-nodes, if that holds the sums of blocks?",
        answer=2 * weights.sum(),
        wrong={weights.sum(): mistakes.inner_links_once, 0: mistakes.self_weights_lost},
        explanation="Each inner link stands twice in the block, as $a_{ij}$ and as $a_{ji}$. Keeping both "
        "leaves every total weight, and so modularity, unchanged.",
    )


@question
def pick_the_model() -> Question:
    return Match(
        "Which network model suits each problem?",
        answer={
            "The quickest drive from a depot to one shop": "Shortest path",
            "The most water that the mains can bring to a town": "Maximum flow",
            "Which referee should take which match": "Assignment",
            "Which users form circles of friends": "Community detection",
        },
        explanation="A path minimises length, a flow is limited by capacities, an assignment pairs two sets "
        "one to one, and communities are groups with many inner links.",
    )


@question
def louvain_phases() -> Question:
    return Order(
        "Put the steps of the Louvain method in order.",
        answer=[
            "Give each original node its own community",
            "Move original nodes while modularity rises",
            "Merge each community into a super-node",
            "Move super-nodes while modularity rises",
        ],
        explanation="Moving and merging alternate, on ever smaller networks, until no move helps.",
    )


@question(tests="Louvain finds cliques")
def what_louvain_finds() -> Question:
    return Multiple(
        "Which are true of the communities that the Louvain method finds?",
        answer=[
            "Two members of one may have no link",
            "They can change with the order of the nodes",
            "Another split may have a higher modularity",
            "Their number need not be chosen beforehand",
        ],
        wrong={"Each of them is a clique": "They are denser than chance, not fully linked."},
        explanation="""Louvain greedily raises modularity, which rewards more inner weight than chance would give.
            It stops at a local optimum, with as many communities as its moves and merges have left.""",
    )


@question
def whole_answers() -> Question:
    return Choice(
        "You write an assignment problem as a linear program, with a variable from 0 to 1 for each worker "
        "and job. What must be done about half-assigned workers?",
        answer="Nothing: an optimal vertex is whole",
        wrong={
            "Round each variable to 0 or 1 afterwards": "At a vertex there is nothing to round.",
            "Use branch and bound to split on them": "Network programs need no search.",
            "Add a penalty on fractional values": "That would spoil a linear program for no gain.",
        },
        explanation="With whole supplies and capacities, every vertex of a network flow program is whole.",
    )
