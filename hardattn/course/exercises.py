"""The test cases of the exercises. Simple answers are written out, and the others computed.

Each generator in this file has the name of an exercise. It yields pairs of the arguments for the
student's function and the answer that is expected. Where many answers are right, the second is a
function that says what is wrong with one, or returns "".
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
import torch

from hardattn.analysis.significance import permutation_p
from hardattn.data.aligned import links_between
from hardattn.lattice.actions import Action
from hardattn.lattice.lattice import Lattice
from hardattn.metrics import evaluate_links
from hardattn.models import attention
from hardattn.search.scoring import log_mean

Cases = Iterator[tuple[tuple[Any, ...], Any]]

# All five probabilities differ, so that an answer which mixes up two actions is caught.
_POLICY = dict(zip(Action, [0.25, 0.35, 0.1, 0.05, 0.2], strict=True))
_PAIRS = [("go", "goes"), ("sing", "sang"), ("ox", "oxen")]

# The exercises that take a few numbers. Each maps its arguments to the answer.
WORKED_EXAMPLES: dict[str, dict[tuple[float, ...], Any]] = {
    "count_paths": {(0, 0): 1, (1, 0): 1, (0, 1): 4, (1, 1): 6, (2, 3): 88, (4, 2): 72},
    "smallest_tau": {(3, 3): 1, (1, 6): 2, (1, 7): 3, (2, 13): 4, (4, 0): 1},
    "chance_of_a_mix": {(0.5, 2): 0.5, (0.9, 2): 0.18, (0.7, 3): 0.63, (0.3, 1): 0},
    "slots_to_compute": {(0, 4): 1, (2, 8): 3, (3, 4): 4, (6, 3): 3},
    "settled_cell": {(0.5, 0.5, 1.0): 1.0, (0.9, 0.2, -0.4): -0.8, (0.1, 0.7, 0.3): 7 / 30},
    "left_after_ban": {(0.5, 0.3): 0.35, (0.02, 0.25): 0.015, (0.8, 0.9): 0.08},
    "sign_test": {(3, 0): 2 / 8, (2, 7): 92 / 512, (9, 3): 598 / 4096, (4, 4): 1.0},
    "paths_for_links": {(1,): 3, (2,): 9, (3,): 27},
}


def _lattices() -> list[Lattice]:
    return [Lattice.from_policy(list(x), list(t), _POLICY) for x, t in _PAIRS]


def _random(*shape: int) -> torch.Tensor:
    return torch.randn(shape, generator=torch.Generator().manual_seed(sum(shape))).double()


def path_probability() -> Cases:
    for lattice in _lattices():
        for path in lattice.sample_paths(2, seed=0):
            yield ([step.action for step in path.steps], _POLICY), np.exp(path.log_prob)


def delete_posterior() -> Cases:
    for lattice, (i, j) in zip(_lattices(), [(1, 0), (2, 1), (3, 4)], strict=True):
        alpha, beta = np.exp(lattice.log_forward[..., 0]), np.exp(lattice.log_backward[..., 0])
        arguments = alpha, beta, _POLICY[Action.DELETE], i, j
        yield arguments, lattice.posterior[i, j, Action.DELETE]


def lattice_size() -> Cases:
    yield ([list("Ei")], [list("Eier")]), 20
    yield ([list("ox")], [["AA1", "K", "S"]]), 16
    yield ([list("Haus")], [[]]), 6
    yield ([["a"], ["a", "b"]], [["c"], ["c"]]), 14


def share_seen() -> Cases:
    yield (["Hund", "Tag"], ["Tag", "Weg"]), 0.5
    yield (["Hund", "Hund", "Tag"], ["Hund", "Hund", "Hund", "Weg"]), 0.75
    yield (["Hund"], ["Tag"]), 0.0


def replay() -> Cases:
    for lattice in _lattices():
        for path in lattice.sample_paths(4, seed=1):
            steps = [
                (a.label, lattice.target[j] if a.writes and not a.copies else "")
                for _, j, _, a in path.steps
            ]
            yield ("".join(lattice.source), steps), "".join(lattice.target)


def log_add() -> Cases:
    for a, b in [(-1.0, -2.0), (-3.0, -0.5), (-1000.0, -1001.0), (-2000.0, -1.0)]:
        yield (a, b), float(np.logaddexp(a, b))


def actions_taken() -> Cases:
    for values in [(1, 4, 0), (3, 4, 2), (4, 0, 1), (0, 0, 0), (4, 1, 2)]:
        slots = list(map(Action, values))
        yield ([a.label for a in slots],), 1 + [a.advances for a in slots].index(True)


def expected_actions() -> Cases:
    for stay in [[0.0], [0.5, 0.0], [0.9, 0.2, 0.0], [1.0, 1.0, 0.3, 0.0]]:
        leaving = [np.prod(stay[:q]) * (1 - stay[q]) for q in range(len(stay))]
        yield (stay,), float(np.arange(1, len(stay) + 1) @ leaving)


def expected_insertions() -> Cases:
    for lattice in _lattices():
        yield (lattice,), float(lattice.posterior[..., Action.INSERTION].sum())


def kind_of_error() -> Cases:
    yield (-0.7, -1.2), "search error"
    yield (-5.0, -0.1), "model error"
    yield (-np.inf, -0.3), "unreachable"


def overconfidence() -> Cases:
    yield ([0.9, 0.9, 0.6, 0.8], [True, False, True, False]), 0.3
    yield ([0.5, 0.7], [True, True]), -0.4


def ensemble_log_prob() -> Cases:
    for log_probs in [[-1.0, -1.0], [-0.1, -6.0], [-2.0, -np.inf, -0.5]]:
        yield (log_probs,), float(log_mean(np.array(log_probs)[:, None])[0])


def swap_test() -> Cases:
    for leads in [[1, 1, 1], [3, -1, 1, 1], [4, 2, -1, 0, 1], [2, -2]]:
        yield (leads,), permutation_p(np.array(leads))


def attention_weights() -> Cases:
    for targets, sources, size in [(2, 3, 4), (3, 3, 9)]:
        q, k = _random(targets, size), _random(sources + 1, size)[1:]
        # Attending to the rows of an identity matrix gives the weights themselves.
        identity = torch.eye(sources).double()
        yield (q, k), torch.nn.functional.scaled_dot_product_attention(q, k, identity)


def split_heads() -> Cases:
    for length, batch, size, heads in [(3, 2, 8, 4), (2, 2, 4, 2)]:
        states = _random(length, batch, size)
        yield (states, heads), attention.split_heads(states, heads)


def insertion_probability() -> Cases:
    named = {"a": 0.05, "k": 0.1, "l": 0.02}
    pointed = [0.4, 0.2, 0.03, 0.15]
    for source, symbol, total in [("kala", "k", 0.5), ("kala", "a", 0.4), ("ŋala", "ŋ", 0.4)]:
        yield (symbol, named, source, pointed), total
    yield ("l", named, "kaka", pointed), 0.02


def accuracy_in_top() -> Cases:
    ranked = [["Häuser", "Hause", "Hausen"], ["Tägen", "Tage"], ["Eie", "Eis", "Eier"], ["Wege"]]
    for k, share in [(1, 0.25), (2, 0.5), (3, 0.75)]:
        yield (ranked, ["Häuser", "Tage", "Eier", "Weges"], k), share


def errors_found() -> Cases:
    for checked, errors in [(1, 0.7), (2, 1.1), (3, 1.2), (0, 0.0)]:
        yield ([0.9, 0.3, 0.99, 0.6], checked), errors


def links_of_row() -> Cases:
    for row in ["k n i g h t|- n aɪ - - t", "s i x -|s ɪ k s", "- a b|x - y", "a -|- b"]:
        above, below = (side.split() for side in row.split("|"))
        yield (above, below), links_between(above, below, "The example")


def suffix_rule() -> Cases:
    for stem, old, new in [("Frau", "", "en"), ("Muse", "um", "en"), ("Lehrer", "", "")]:
        yield (stem + old, stem + new), (old, new)
    yield ("Haus", "Häuser"), ("aus", "äuser")


def classes_that_fit() -> Cases:
    classes = {"Tag": {"GEN": "-es", "PL": "-e"}, "Kind": {"GEN": "-es", "PL": "-er"}}
    yield ({"GEN": "-es"}, classes), ["Tag", "Kind"]
    yield ({"GEN": "-es", "PL": "-er"}, classes), ["Kind"]
    yield ({"PL": "-s"}, classes), []


def link_f1() -> Cases:
    gold = [(0, 0), (2, 1), (3, 2)]
    for found in [gold, [(0, 0), (1, 1), (3, 2)], [(0, 0)], [(0, 0), (1, 1), (2, 2), (3, 3)]]:
        yield (found, gold), evaluate_links([found], [gold]).f1
