"""The test cases of `12_build_your_own`, in the form that `exercises.py` describes.

That notebook's vocabulary starts with SOS and EOS. Its policy has the columns Delete, CopyShift and
Copy, then a Substitution for each id, and then an Insertion for each id.

An answer that passes must work in every later cell, so the cases call it as those cells do: with
the notebook's sizes, with arcs of -inf, and for its gradient.
"""

import sys
from collections.abc import Callable
from functools import partial
from itertools import count
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from hardattn.course.exercises import Cases
from hardattn.lattice.likelihood import log_likelihood

_SOS, _EOS = 0, 1
_DELETE, _COPY_SHIFT, _COPY, _SUBSTITUTE = 0, 1, 2, 3
_SIZE = 64
_LONGEST_NOUN, _MOST_WRITTEN = 12, 50
# Each case has a batch of sources and a batch of targets. A short target is padded with EOS.
_BATCHES = [
    ([[0, 2, 3, 1], [0, 4, 4, 1]], [[0, 2, 3, 4, 1], [0, 4, 1, 1, 1]]),
    ([[0, 3, 2, 4, 1]], [[0, 2, 1]]),
]


class Differentiable(NamedTuple):
    """An expected tensor whose gradient must be right too."""

    value: Tensor
    leaf: Tensor  # The gradient is taken with respect to this tensor.
    usual_cause: str  # This says what usually makes the gradient NaN.


def _ids() -> int:
    """Return the size of the notebook's vocabulary, which an answer may use."""
    return len(getattr(sys.modules["__main__"], "vocabulary", range(5)))


def make_vocabulary() -> Cases:
    yield (["Ei", "Eier"],), {"SOS": 0, "EOS": 1, "E": 2, "e": 3, "i": 4, "r": 5}
    yield (["ba"],), {"SOS": 0, "EOS": 1, "a": 2, "b": 3}


def _list_fault(given: Any, expected: list[int]) -> str:
    if not isinstance(given, list | tuple) or torch.tensor([0, *given]).is_floating_point():
        return f"gave {given!r}, but should give a plain list of ints."
    return "" if list(given) == expected else f"gave {given}, but should give {expected}."


def to_ids() -> Cases:
    vocabulary = {"SOS": 0, "EOS": 1, "a": 2, "b": 3}
    yield ("bab", vocabulary), partial(_list_fault, expected=[0, 3, 2, 3, 1])
    yield ("", vocabulary), partial(_list_fault, expected=[0, 1])


def _reader_fault(module: nn.Module, *, looks_ahead: bool) -> Any:
    """Check the shapes of an encoder or a decoder, and which symbols each vector depends on."""
    lengths = (3, _LONGEST_NOUN + 2) if looks_ahead else (1, _MOST_WRITTEN)
    for shape in [(4, 5), *((1, length) for length in lengths)]:
        if (states := module(torch.full(shape, _ids() - 1))) is ...:
            return ...
        if not isinstance(states, Tensor) or states.shape != (*shape, _SIZE):
            given = tuple(states.shape) if isinstance(states, Tensor) else type(states).__name__
            return f"maps ids of shape {shape} to {given}, but should give {(*shape, _SIZE)}."
    # Row 0 is a word. The next rows change its first, middle and last letter, and their order.
    words = [[2, 3, 4], [4, 3, 4], [2, 4, 4], [2, 3, 2], [4, 3, 2]]
    ids = torch.tensor([[_SOS, *word, _EOS] for word in words])
    states = module.eval()(ids)
    if not torch.allclose(module(ids[1:2]), states[1:2], atol=1e-5):
        return "lets one word of a batch change another. Which axis does it take for the batch?"
    left, own, right, order = (states[1:, 2] - states[0, 2]).abs().amax(dim=1) > 1e-5
    if not (left and own):
        return "gives a vector that does not depend on the symbols before and at its position."
    if not looks_ahead and not torch.allclose(module(ids[:, :3]), states[:, :3], atol=1e-5):
        return "gives a vector that depends on later symbols, which are not written yet."
    if looks_ahead and not right:
        return "gives a vector that does not depend on the symbols after its position."
    return "" if order else "cannot tell in which order the other symbols stand."


def Encoder() -> Cases:
    yield (_ids(), _SIZE), partial(_reader_fault, looks_ahead=True)


def Decoder() -> Cases:
    yield (_ids(), _SIZE), partial(_reader_fault, looks_ahead=False)


def OtherEncoder() -> Cases:
    yield from Encoder()


def _random_policy(source: Tensor, target: Tensor) -> tuple[Tensor, Tensor]:
    """Return random logits and their masked policy, both of the shape (batch, m+2, n+1, 3+2V)."""
    logits = torch.randn(*source.shape, target.shape[1] - 1, _SUBSTITUTE + 2 * _ids())
    masked = logits.requires_grad_().clone()
    for first in (_SUBSTITUTE, _SUBSTITUTE + _ids()):
        masked[..., [first + _SOS, first + _EOS]] = -torch.inf
    masked[:, [0, -1], :, _COPY_SHIFT : _COPY + 1] = -torch.inf
    return logits, masked.log_softmax(dim=-1)


def masked_policy() -> Cases:
    cause = "The log of a softmax divides by 0 where an action is masked, so use `log_softmax`."
    for source, target in (map(torch.tensor, batch) for batch in _BATCHES):
        logits, log_policy = _random_policy(source, target)
        yield (logits.clone(), source), Differentiable(log_policy, logits, cause)


def select_arcs() -> Cases:
    cause = "Use `masked_fill` for -inf, and neither a product nor a logarithm."
    for source, target in (map(torch.tensor, batch) for batch in _BATCHES):
        logits, log_policy = _random_policy(source, target)
        arcs = torch.empty(*log_policy.shape[:3], 5)
        for pair, i, j in np.ndindex(*arcs.shape[:3]):
            needed = int(target[pair, j + 1])
            substitute = _SUBSTITUTE + needed
            columns = [_DELETE, _COPY_SHIFT, substitute, _COPY, substitute + _ids()]
            arcs[pair, i, j] = log_policy[pair, i, j, columns]
            if source[pair, i] != needed:
                arcs[pair, i, j, [1, 3]] = -torch.inf
        yield (log_policy, source, target), Differentiable(arcs, logits, cause)


def forward_algorithm() -> Cases:
    cause = (
        "Merging two terms that are both -inf does that, as when a sum starts from -inf. "
        "Collect all the ways into a state, and merge them with one `logsumexp`."
    )
    # The last pair is so improbable that only a sum of logarithms can hold it.
    for m, n, shift in [(0, 0, 0), (0, 1, 0), (1, 1, 0), (3, 2, 0), (3, 4, -150)]:
        arcs = torch.randn(m + 2, n + 1, 5).log_softmax(dim=-1) + shift
        cannot_copy = torch.rand(m + 2, n + 1) < 0.7
        cannot_copy[[0, -1]] = True
        arcs[..., 1][cannot_copy] = arcs[..., 3][cannot_copy] = arcs[:, -1, 1:] = -torch.inf
        [log_prob] = log_likelihood(arcs.requires_grad_()[None], *torch.tensor([[m], [n]]))
        yield (arcs,), Differentiable(log_prob, arcs, cause)


class _Model(nn.Module):
    """A model of one parameter, which gives a number a higher log-probability the nearer it is."""

    def __init__(self) -> None:
        super().__init__()
        self.mean = nn.Parameter(torch.zeros(()))

    def forward(self, source: Tensor, target: Tensor) -> Tensor:
        return -((target - self.mean) ** 2)[:, 0]


def _training_fault(loss: Any, model: _Model, mean: float, expected: float) -> str:
    if (learnt := model.mean.item()) <= 0:
        return "made the targets no more probable. Does it step, and minimise minus their log P?"
    if abs(learnt - mean) > 1e-5:
        return "took steps of the wrong size. Does it clear the gradients, and take the mean loss?"
    right = isinstance(loss, float) and abs(loss - expected) < 1e-5
    return "" if right else f"gave {loss!r}, but should give the float {expected:.6g}."


def train_epoch() -> Cases:
    for targets in ([1.0, 3.0], [2.0, 2.0, 5.0]):
        mean, losses = 0.0, []
        for target in targets:
            losses.append((target - mean) ** 2)
            mean += 0.2 * (target - mean)
        batches = [(torch.zeros(2, 1), torch.full((2, 1), target)) for target in targets]
        optimizer = torch.optim.SGD((model := _Model()).parameters(), lr=0.1)
        fault = partial(_training_fault, model=model, mean=mean, expected=float(np.mean(losses)))
        yield (model, optimizer, batches), fault


def _policy_of(path: dict[tuple[int, int], int]) -> Callable[[Tensor, Tensor], Tensor]:
    """Return a policy that prefers the given column in each state (i, j) of a path.

    Everywhere else it prefers a Substitution, so that a step off the path shows in the answer.
    """
    calls = count()

    def log_policy(source: Tensor, written: Tensor) -> Tensor:
        if next(calls) > 10 * _MOST_WRITTEN:
            raise RuntimeError("The decoding does not stop. Does every action advance or write?")
        for ids in (source, written):
            nn.functional.one_hot(ids, _ids())  # Like an embedding, this takes only ids.
        scores = torch.zeros(1, source.shape[1], written.shape[1], _SUBSTITUTE + 2 * _ids())
        for i, j in np.ndindex(*scores.shape[1:3]):
            scores[0, i, j, path.get((i, j), _SUBSTITUTE + 3)] = 1
        return scores.log_softmax(dim=-1)

    return log_policy


def greedy_decode() -> Cases:
    insert = _SUBSTITUTE + _ids()
    substituting = {(0, 0): _DELETE, (1, 0): _COPY_SHIFT, (2, 1): _SUBSTITUTE + 4, (3, 2): _DELETE}
    staying = {(0, 0): insert + 3, (0, 1): _DELETE, (1, 1): _COPY, (1, 2): _COPY_SHIFT}
    staying |= {(2, 3): _DELETE, (3, 3): insert + 4, (3, 4): _DELETE}
    endless = {(0, j): insert + 2 for j in range(2 * _MOST_WRITTEN)}
    cases = [(substituting, [2, 4]), (staying, [3, 2, 2, 4]), (endless, [2] * _MOST_WRITTEN)]
    for path, written in cases:
        yield (_policy_of(path), [0, 2, 3, 1]), partial(_list_fault, expected=written)
