from collections import Counter

import numpy as np
import pytest
from enumeration import all_paths, arc_posteriors
from helpers import replay
from hypothesis import example, given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from hardattn import Action, Lattice
from hardattn.lattice import kernel, plain

EXACT = {"rtol": 0, "atol": 1e-9}
words = st.text("ab", max_size=3)
cases = st.tuples(words, st.text("ab", max_size=4), st.integers(1, 3), st.integers(0, 10**6))


def build(source, target, slots, seed):
    """A lattice with a different random weight on every arc, and its enumerated paths."""
    shape = len(source) + 2, len(target) + 1, slots
    weights = np.random.default_rng(seed).dirichlet(np.ones(6), shape)[..., :5]
    lattice = Lattice.from_policy(list(source), list(target), weights)
    return lattice, all_paths(source, target, weights, autoregressive=slots == 1)


@given(cases)
@example(("", "", 1, 0))
@example(("", "abab", 2, 0))
@example(("aba", "", 3, 0))
@example(("aba", "aaba", 1, 0))
def test_enumeration_plain_recurrence_and_kernel_agree(case):
    lattice, paths = build(*case)
    arcs = lattice.arcs
    log_prob = np.log(sum(p for p, _ in paths))
    for alpha, beta in [
        (plain.forward(arcs), plain.backward(arcs)),
        (lattice.log_forward, lattice.log_backward),
    ]:
        assert_allclose([alpha[-1, -1, 0], beta[0, 0, 0], lattice.log_prob], log_prob, **EXACT)
    assert_allclose(lattice.log_forward, plain.forward(arcs), **EXACT)
    assert_allclose(lattice.log_backward, plain.backward(arcs), **EXACT)

    shares = arc_posteriors(paths, arcs.shape)
    assert_allclose(plain.posterior(arcs), shares, **EXACT)
    assert_allclose(kernel.posterior(arcs, kernel.backward(arcs, False)), shares, **EXACT)
    assert_allclose(lattice.posterior, shares.sum(axis=2), **EXACT)

    best_probability, best = max(paths)
    assert lattice.best_path().steps == best
    assert plain.best_path(arcs) == [action for *_, action in best]
    assert_allclose(lattice.best_path().log_prob, np.log(best_probability), **EXACT)


@given(cases)
def test_ranking_count_and_entropy_match_enumeration(case):
    lattice, paths = build(*case)
    ranked = sorted(paths, reverse=True)
    shares = np.array([p for p, _ in ranked]) / sum(p for p, _ in ranked)
    top = lattice.top_paths(40)
    assert [path.steps for path in top] == [steps for _, steps in ranked[:40]]
    assert_allclose([path.share for path in top], shares[:40], **EXACT)
    assert lattice.path_count == len(paths)
    assert_allclose(lattice.entropy, -(shares * np.log(shares)).sum(), **EXACT)
    assert all(replay(path.alignment) == (list(case[0]), list(case[1])) for path in top)


@given(cases)
def test_each_source_symbol_is_left_once_and_each_target_symbol_written_once(case):
    posterior = build(*case)[0].posterior
    assert_allclose(posterior[:, :, :3].sum(axis=(1, 2)), 1, **EXACT)
    assert_allclose(posterior[:, :-1, 1:].sum(axis=(0, 2)), 1, **EXACT)


@pytest.mark.parametrize("slots", [1, 3])
def test_pinning_and_banning_any_arc_keep_exactly_its_paths_or_the_others(slots):
    lattice, paths = build("ab", "aab", slots, 7)
    before = lattice.posterior.copy()
    for arc in np.ndindex(lattice.posterior.shape):
        for constrained, keep in ((lattice.pin(*arc), True), (lattice.ban(*arc), False)):
            kept = [(p, s) for p, s in paths if keep == any((i, j, a) == arc for i, j, _, a in s)]
            assert_allclose(np.exp(constrained.log_prob), sum(p for p, _ in kept), rtol=1e-9)
            expected = arc_posteriors(kept, lattice.policy.shape).sum(axis=2)
            assert_allclose(constrained.posterior, expected, **EXACT)
            assert np.array_equal(constrained.policy, lattice.policy)
    assert np.array_equal(lattice.posterior, before)


def test_samples_follow_the_posterior():
    lattice, paths = build("a", "ab", 1, 3)
    drawn = Counter(tuple(path.steps) for path in lattice.sample_paths(4000, seed=0))
    total = sum(p for p, _ in paths)
    assert_allclose(
        [drawn[tuple(s)] / 4000 for _, s in paths], [p / total for p, _ in paths], atol=0.02
    )
    assert lattice.sample_paths(5, seed=1) == lattice.sample_paths(5, seed=1)


def test_too_few_slots_make_a_target_unreachable():
    lattice, paths = build("", "aabab", 2, 0)
    assert paths == []
    assert lattice.log_prob == -np.inf
    assert not lattice.posterior.any()
    assert not plain.posterior(lattice.arcs).any()
    assert lattice.best_path() is plain.best_path(lattice.arcs) is None
    assert (lattice.top_paths(3), lattice.path_count, lattice.entropy) == ([], 0, 0)
    with pytest.raises(ValueError, match="nothing to sample"):
        lattice.sample_paths()


def test_a_long_pair_with_tied_paths_neither_underflows_nor_explodes():
    lattice = Lattice.from_policy(["a"] * 89, ["a"] * 90, [1e-5] * 5)
    assert -np.inf < lattice.log_prob < np.log(5e-324)
    assert lattice.path_count > 2**200
    assert len({tuple(path.steps) for path in lattice.top_paths(10)}) == 10
    assert_allclose(lattice.posterior[..., :3].sum(axis=(1, 2)), 1, **EXACT)


@given(st.lists(cases, max_size=4))
def test_a_ragged_batch_gives_each_pair_its_score_and_its_posterior(batch):
    lattices = [build(*case)[0] for case in [("", "aabab", 2, 0), *batch]]  # One is unreachable.
    arcs = np.concatenate([x.arcs.reshape(-1, 5) for x in lattices])
    shapes = np.array([x.arcs.shape[:3] for x in lattices])
    log_probs, posterior = kernel.score_batch(arcs, shapes, True)
    assert_allclose(log_probs, [x.log_prob for x in lattices], **EXACT)
    expected = np.concatenate([plain.posterior(x.arcs).reshape(-1, 5) for x in lattices])
    assert_allclose(posterior, expected, **EXACT)


def test_a_policy_by_action_is_used_as_given():
    lattice = Lattice.from_policy(["a"], ["a"], {Action.DELETE: 0.2, Action.COPY_SHIFT: 0.7})
    assert np.exp(lattice.log_prob) == pytest.approx(0.2 * 0.7 * 0.2)
    assert lattice.policy[:, 0, 0, Action.COPY_SHIFT] == pytest.approx([0, 0.7, 0])


def test_a_lattice_is_frozen():
    lattice = build("a", "b", 1, 0)[0]
    with pytest.raises(AttributeError):
        lattice.log_prob = 0
    for array in (lattice.posterior, lattice.policy, lattice.log_forward, lattice.log_backward):
        with pytest.raises(ValueError, match="read-only"):
            array[0] = 0


@pytest.mark.parametrize(
    ("policy", "message"),
    [
        ([0.5] * 5, "sum to at most 1"),
        ([-0.1, 0, 0, 0, 0], "at least 0"),
        ([np.nan, 0, 0, 0, 0], "at least 0"),
        (np.zeros((4, 2, 5)), r"needs \(5,\), \(3, 2, 5\)"),
        ({"swap": 1}, "not an action"),
    ],
)
def test_a_bad_policy_is_refused(policy, message):
    with pytest.raises(ValueError, match=message):
        Lattice.from_policy(["a"], ["b"], policy)


def test_an_arc_outside_the_lattice_is_refused():
    with pytest.raises(ValueError, match=r"no cell \(-1, 0\)"):
        build("a", "b", 1, 0)[0].ban(-1, 0, Action.DELETE)
