"""The public loss, on padded batches."""

import numpy as np
import pytest
import torch
from enumeration import all_paths, arc_posteriors
from numpy.testing import assert_allclose

from hardattn import Lattice, log_likelihood

PAIRS = [("ab", "aab"), ("", ""), ("bab", "b"), ("", "ab"), ("a", "")]
LENGTHS = [torch.tensor([len(pair[side]) for pair in PAIRS]) for side in (0, 1)]


def padded(slots, padding):
    """The arcs of PAIRS under random policies, and every path of each pair."""
    arcs, paths = torch.full((len(PAIRS), 6, 5, slots, 5), padding, dtype=torch.float64), []
    for row, (source, target) in enumerate(PAIRS):
        m, n = len(source), len(target)
        policy = np.random.default_rng(row).dirichlet(np.ones(6), (m + 2, n + 1, slots))[..., :5]
        lattice = Lattice.from_policy(list(source), list(target), policy)
        arcs[row, : m + 2, : n + 1] = torch.from_numpy(lattice.arcs)
        paths.append(all_paths(source, target, policy, autoregressive=slots == 1))
    return arcs.requires_grad_(), paths


@pytest.mark.parametrize("slots", [1, 3])
def test_it_sums_the_enumerated_paths_and_its_gradient_is_their_posterior(slots):
    arcs, paths = padded(slots, padding=np.nan)
    log_probs = log_likelihood(arcs[:, :, :, 0] if slots == 1 else arcs, *LENGTHS)
    log_probs.sum().backward()
    assert_allclose(log_probs.detach().exp(), [sum(p for p, _ in own) for own in paths])
    assert_allclose(arcs.grad, [arc_posteriors(own, arcs.shape[1:]) for own in paths], atol=1e-12)


@pytest.mark.parametrize("shape", [(5, 5, 4, 5), (5, 5, 4, 2, 5)])
def test_it_passes_gradcheck(shape):
    arcs = torch.randn(shape, dtype=torch.float64, generator=torch.Generator().manual_seed(0))
    assert torch.autograd.gradcheck(lambda a: log_likelihood(a, *LENGTHS), arcs.requires_grad_())


@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16])
def test_an_unreachable_target_has_no_gradient_and_the_type_is_kept(dtype):
    arcs = torch.zeros(2, 3, 2, 5, dtype=dtype)
    arcs[0, ..., 1:] = -np.inf
    log_probs = log_likelihood(arcs.requires_grad_(), [1, 1], [1, 1])
    log_probs.sum().backward()
    assert (log_probs.dtype, log_probs.isfinite().tolist()) == (dtype, [False, True])
    assert arcs.grad.flatten(1).any(dim=1).tolist() == [False, True]


def test_an_empty_batch_has_no_scores():
    assert log_likelihood(torch.zeros(0, 3, 2, 5, requires_grad=True), [], []).shape == (0,)


@pytest.mark.parametrize(
    ("arcs", "sources", "targets", "message"),
    [
        (torch.zeros(3, 2, 5), [1], [1], r"must be \(batch, m\+2, n\+1, 5\)"),
        (torch.zeros(1, 3, 2, 4), [1], [1], r"shape \(1, 3, 2, 4\)"),
        (torch.zeros(1, 3, 2, 5, dtype=torch.long), [1], [1], "floating-point"),
        (torch.zeros(1, 3, 2, 5), [1, 1], [1], "one integer per pair"),
        (torch.zeros(1, 3, 2, 5), [1.0], [1], "one integer per pair"),
        (torch.zeros(1, 3, 2, 5), [2], [1], r"source_lengths\[0\] is 2.*from 0 to 1"),
        (torch.zeros(1, 3, 2, 5), [1], [-1], r"target_lengths\[0\] is -1"),
    ],
)
def test_bad_shapes_are_refused(arcs, sources, targets, message):
    with pytest.raises(ValueError, match=message):
        log_likelihood(arcs, torch.tensor(sources), torch.tensor(targets))
