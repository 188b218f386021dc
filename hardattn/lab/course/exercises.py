"""The cases of each exercise. Where it can, the library itself supplies the expected answers."""

from collections.abc import Callable, Iterator
from itertools import product
from typing import Any, NamedTuple

import numpy as np
import torch

from hardattn.lattice.actions import Action
from hardattn.lattice.lattice import Lattice
from hardattn.models.attention import MultiheadAttention
from hardattn.search.scoring import log_mean


class Case(NamedTuple):
    arguments: tuple[Any, ...]
    expected: Any


Cases = Iterator[Case]
EXERCISES: dict[str, Callable[[], Cases]] = {}

# No two are equal, so that an answer which mixes up two actions is caught.
_POLICY = dict(zip(Action, [0.25, 0.35, 0.1, 0.05, 0.2], strict=True))
_PAIRS = [("go", "goes"), ("sing", "sang"), ("ox", "oxen")]


def _exercise(cases: Callable[[], Cases]) -> Callable[[], Cases]:
    EXERCISES[cases.__name__] = cases
    return cases


def _lattices() -> list[Lattice]:
    return [Lattice.from_policy(list(x), list(t), _POLICY) for x, t in _PAIRS]


def _unrelated(m: int, n: int, slots: int = 1) -> Lattice:
    """The lattice of two strings with nothing to copy."""
    return Lattice.from_policy(["a"] * m, ["b"] * n, np.full((1, 1, slots, len(Action)), 0.2))


def _random(*shape: int) -> torch.Tensor:
    return torch.randn(shape, generator=torch.Generator().manual_seed(sum(shape))).double()


@_exercise
def path_probability() -> Cases:
    for lattice in _lattices():
        for path in lattice.sample_paths(2, seed=0):
            yield Case(([step.action for step in path.steps], _POLICY), np.exp(path.log_prob))


@_exercise
def count_paths() -> Cases:
    for m, n in [(0, 0), (1, 0), (0, 1), (1, 1), (2, 3), (4, 2)]:
        yield Case((m, n), _unrelated(m, n).path_count)


@_exercise
def delete_posterior() -> Cases:
    for lattice, (i, j) in zip(_lattices(), [(1, 0), (2, 1), (3, 4)], strict=True):
        alpha, beta = np.exp(lattice.log_forward[..., 0]), np.exp(lattice.log_backward[..., 0])
        arguments = alpha, beta, _POLICY[Action.DELETE], i, j
        yield Case(arguments, lattice.posterior[i, j, Action.DELETE])


@_exercise
def replay() -> Cases:
    for lattice in _lattices():
        for path in lattice.sample_paths(4, seed=1):
            steps = [
                (a.label, lattice.target[j] if a.writes and not a.copies else "")
                for _, j, _, a in path.steps
            ]
            yield Case(("".join(lattice.source), steps), "".join(lattice.target))


@_exercise
def log_add() -> Cases:
    for a, b in [(-1.0, -2.0), (-3.0, -0.5), (-1000.0, -1001.0), (-2000.0, -1.0)]:
        yield Case((a, b), float(np.logaddexp(a, b)))


@_exercise
def smallest_tau() -> Cases:
    for m, n in [(3, 3), (1, 6), (1, 7), (2, 13), (4, 0)]:
        reaching = (tau for tau in range(2, n + 1) if _unrelated(m, n, tau).path_count)
        # One slot means "no limit" to a hand-set lattice, so that case is told by hand.
        yield Case((m, n), 1 if n <= m + 2 else next(reaching))


@_exercise
def actions_taken() -> Cases:
    for values in [(1, 4, 0), (3, 4, 2), (4, 0, 1), (0, 0, 0), (4, 1, 2)]:
        slots = list(map(Action, values))
        yield Case(([a.label for a in slots],), 1 + [a.advances for a in slots].index(True))


@_exercise
def chance_of_a_mix() -> Cases:
    for p, places in [(0.5, 2), (0.9, 2), (0.7, 3), (0.3, 1)]:
        mixes = (ways for ways in product([0, 1], repeat=places) if len(set(ways)) > 1)
        yield Case((p, places), sum(np.prod([(p, 1 - p)[k] for k in ways]) for ways in mixes))


@_exercise
def slots_to_compute() -> Cases:
    for n, last in [(0, 4), (2, 8), (3, 4), (6, 3)]:
        arrived = _unrelated(2, n, last).log_forward > -np.inf
        yield Case((n, last), int(arrived.any(axis=(0, 1)).sum()))


@_exercise
def settled_cell() -> Cases:
    for keep, admit, news in [(0.5, 0.5, 1.0), (0.9, 0.2, -0.4), (0.1, 0.7, 0.3)]:
        yield Case((keep, admit, news), sum(admit * news * keep**age for age in range(500)))


@_exercise
def expected_actions() -> Cases:
    for stay in [[0.0], [0.5, 0.0], [0.9, 0.2, 0.0], [1.0, 1.0, 0.3, 0.0]]:
        leaving = [np.prod(stay[:q]) * (1 - stay[q]) for q in range(len(stay))]
        yield Case((stay,), float(np.arange(1, len(stay) + 1) @ leaving))


@_exercise
def expected_insertions() -> Cases:
    for lattice in _lattices():
        yield Case((lattice,), float(lattice.posterior[..., Action.INSERTION].sum()))


@_exercise
def left_after_ban() -> Cases:
    arcs = [(1, 0, Action.COPY_SHIFT), (2, 1, Action.SUBSTITUTION), (3, 2, Action.INSERTION)]
    for lattice, arc in zip(_lattices(), arcs, strict=True):
        arguments = float(np.exp(lattice.log_prob)), float(lattice.posterior[arc])
        yield Case(arguments, float(np.exp(lattice.ban(*arc).log_prob)))


@_exercise
def kind_of_error() -> Cases:
    yield Case((-0.7, -1.2), "search error")
    yield Case((-5.0, -0.1), "model error")
    yield Case((-np.inf, -0.3), "unreachable")


@_exercise
def overconfidence() -> Cases:
    yield Case(([0.9, 0.9, 0.6, 0.8], [True, False, True, False]), 0.3)
    yield Case(([0.5, 0.7], [True, True]), -0.4)


@_exercise
def ensemble_log_prob() -> Cases:
    for log_probs in [[-1.0, -1.0], [-0.1, -6.0], [-2.0, -np.inf, -0.5]]:
        yield Case((log_probs,), float(log_mean(np.array(log_probs)[:, None])[0]))


@_exercise
def sign_test() -> Cases:
    for only_a, only_b in [(3, 0), (2, 7), (9, 3), (4, 4)]:
        leads = np.array(list(product([-1, 1], repeat=only_a + only_b))).sum(axis=1)
        yield Case((only_a, only_b), float(np.mean(abs(leads) >= abs(only_a - only_b))))


@_exercise
def attention_weights() -> Cases:
    for targets, sources, size in [(2, 3, 4), (3, 3, 9)]:
        q, k = _random(targets, size), _random(sources + 1, size)[1:]
        # Attending to the rows of an identity matrix gives the weights themselves.
        identity = torch.eye(sources).double()
        yield Case((q, k), torch.nn.functional.scaled_dot_product_attention(q, k, identity))


@_exercise
def split_heads() -> Cases:
    for length, batch, size, heads in [(3, 2, 8, 4), (2, 2, 4, 2)]:
        states = _random(length, batch, size)
        with torch.random.fork_rng([]):
            yield Case((states, heads), MultiheadAttention(size, heads)._split_heads(states))
