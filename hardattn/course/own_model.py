"""The test cases of `12_build_your_own`, in the form that `exercises.py` describes.

That notebook's vocabulary starts with SOS and EOS. Its policy has the columns Delete, CopyShift and
Copy, then a Substitution for each id, and then an Insertion for each id.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from hardattn.course.exercises import Cases
from hardattn.lattice import plain

_SOS, _EOS, _IDS = 0, 1, 5
_DELETE, _COPY_SHIFT, _COPY, _SUBSTITUTE, _INSERT, _COLUMNS = 0, 1, 2, 3, 3 + _IDS, 3 + 2 * _IDS
# Each case has a batch of sources and a batch of targets. A short target is padded with EOS.
_BATCHES = [
    ([[0, 2, 3, 1], [0, 4, 4, 1]], [[0, 2, 3, 4, 1], [0, 4, 1, 1, 1]]),
    ([[0, 3, 2, 4, 1]], [[0, 2, 1]]),
]


def make_vocabulary() -> Cases:
    yield (["Ei", "Eier"],), {"SOS": 0, "EOS": 1, "E": 2, "e": 3, "i": 4, "r": 5}
    yield (["ba"],), {"SOS": 0, "EOS": 1, "a": 2, "b": 3}


def to_ids() -> Cases:
    vocabulary = {"SOS": 0, "EOS": 1, "a": 2, "b": 3}
    yield ("bab", vocabulary), [0, 3, 2, 3, 1]
    yield ("", vocabulary), [0, 1]


def _reader_fault(module: nn.Module, size: int, *, looks_ahead: bool) -> Any:
    """Check which symbols each vector of an encoder or a decoder depends on."""
    # Row 0 is a word. The next rows change its first letter, its last letter, and their order.
    ids = torch.tensor([[0, 2, 3, 4, 1], [0, 4, 3, 4, 1], [0, 2, 3, 2, 1], [0, 4, 3, 2, 1]])
    if (states := module.eval()(ids)) is ...:
        return ...
    if not isinstance(states, Tensor) or states.shape != (*ids.shape, size):
        given = tuple(states.shape) if isinstance(states, Tensor) else type(states).__name__
        return f"maps ids of shape (4, 5) to {given}, but should give (4, 5, {size})."
    if not torch.allclose(module(ids[1:2]), states[1:2], atol=1e-5):
        return "lets one word of a batch change another. Which axis does it take for the batch?"
    sees_left, sees_right, sees_order = (states[1:, 2] - states[0, 2]).abs().amax(dim=1) > 1e-6
    if not sees_left:
        return "gives a vector that does not depend on the symbols before its position."
    if sees_right and not looks_ahead:
        return "gives a vector that depends on later symbols, which are not written yet."
    if looks_ahead and not sees_right:
        return "gives a vector that does not depend on the symbols after its position."
    return "" if sees_order else "cannot tell in which order the other symbols stand."


def Encoder() -> Cases:
    for size in (8, 12):
        yield (_IDS, size), partial(_reader_fault, size=size, looks_ahead=True)


def Decoder() -> Cases:
    for size in (8, 12):
        yield (_IDS, size), partial(_reader_fault, size=size, looks_ahead=False)


def OtherEncoder() -> Cases:
    yield from Encoder()


def _scores(source: Tensor, target: Tensor) -> Tensor:
    return torch.randn(*source.shape, target.shape[1] - 1, _COLUMNS)


def masked_policy() -> Cases:
    markers = [first + marker for first in (_SUBSTITUTE, _INSERT) for marker in (_SOS, _EOS)]
    for source, target in (map(torch.tensor, batch) for batch in _BATCHES):
        scores = _scores(source, target)
        masked = scores.clone()
        masked[..., markers] = -torch.inf
        masked[:, 0, :, _COPY_SHIFT : _COPY + 1] = -torch.inf
        masked[:, -1, :, _COPY_SHIFT : _COPY + 1] = -torch.inf
        yield (scores, source), masked.log_softmax(dim=-1)


def select_arcs() -> Cases:
    for source, target in (map(torch.tensor, batch) for batch in _BATCHES):
        log_policy = _scores(source, target).log_softmax(dim=-1)
        arcs = torch.empty(*log_policy.shape[:3], 5)
        for pair, i, j in np.ndindex(*arcs.shape[:3]):
            needed = int(target[pair, j + 1])
            columns = [_DELETE, _COPY_SHIFT, _SUBSTITUTE + needed, _COPY, _INSERT + needed]
            arcs[pair, i, j] = log_policy[pair, i, j, columns]
            if source[pair, i] != needed:
                arcs[pair, i, j, [1, 3]] = -torch.inf
        yield (log_policy, source, target), arcs


def _sum_fault(given: Any, expected: float) -> str:
    if not isinstance(given, Tensor) or given.ndim or not given.requires_grad:
        return "should give a tensor of one number, made from `arcs` by torch's own functions."
    right = abs(given.item() - expected) < 1e-4
    return "" if right else f"gave {given.item():.6g}, but should give {expected:.6g}."


def forward_algorithm() -> Cases:
    for m, n in [(0, 0), (0, 1), (1, 1), (3, 2)]:
        arcs = torch.randn(m + 2, n + 1, 5).log_softmax(dim=-1)
        log_prob = plain.forward(arcs[:, :, None].numpy())[-1, -1, 0]
        yield (arcs.requires_grad_(),), partial(_sum_fault, expected=log_prob)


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
    """Return a policy that prefers the given column in each state (i, j), and else Delete."""

    def log_policy(source: Tensor, written: Tensor) -> Tensor:
        scores = torch.zeros(1, source.shape[1], written.shape[1], _COLUMNS)
        for i, j in np.ndindex(*scores.shape[1:3]):
            scores[0, i, j, path.get((i, j), _DELETE)] = 1
        return scores.log_softmax(dim=-1)

    return log_policy


def greedy_decode() -> Cases:
    yield (_policy_of({(1, 0): _COPY_SHIFT, (2, 1): _SUBSTITUTE + 4}), [0, 2, 3, 1]), [2, 4]
    path = {(0, 0): _INSERT + 3, (1, 1): _COPY, (1, 2): _COPY_SHIFT, (3, 3): _INSERT + 4}
    yield (_policy_of(path), [0, 2, 3, 1]), [3, 2, 2, 4]
    yield (_policy_of({(0, j): _INSERT + 2 for j in range(60)}), [0, 1]), [2] * 50
