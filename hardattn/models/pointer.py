"""The pointer, with which an Insertion can write any source symbol without naming it.

Each source position k joins the softmax over actions (Vinyals et al. 2015), and its probability
is added to the Insertion of the symbol there (Gu et al. 2016), so there are still five actions.
The pointer sees the cell and the symbols written, but never the path, so the sum stays exact.
"""

import math
from typing import NamedTuple

import torch
from torch import Tensor, nn

from hardattn.models.inputs import Batch
from hardattn.models.vocabulary import EOS, RESERVED
from hardattn.settings import ResolvedSettings

_FARTHEST = 5  # Greater distances between k and i share one weight.
_GREATEST_LEAD = 10  # Greater differences between j and i share one embedding.
_LONGEST_MATCH = 3  # Longer matches share one weight.
# The numbers of weights for distances, for lengths of matches, and for the three marks of `logits`.
_WEIGHTS = [2 * _FARTHEST + 1, _LONGEST_MATCH + 1, 3]


class Context(NamedTuple):
    """What the pointer knows about some states. The leading axes broadcast against each other."""

    i: Tensor  # (...,) the source position that the state reads
    j: Tensor  # (...,) the number of symbols written
    copy_ids: Tensor  # (..., source) the source, as in `Example.copy_ids`
    matches: Tensor  # (..., source) how many of the last symbols written stand just before each k


def matches_after(matches: Tensor, is_written: Tensor) -> Tensor:
    """Update (..., source) matches after a write. `is_written` marks the symbol's positions."""
    return ((matches + 1) * is_written).roll(1, dims=-1)


class FollowedTargets:
    """How each prefix of a batch's targets compares with its source."""

    def __init__(self, batch: Batch) -> None:
        cells, self.copy_ids = batch.cells, batch.copy_ids
        # (batch, target): the next symbol as in `copy_ids`, or -1 if the source lacks it.
        self.next_ids = torch.full_like(batch.written_ids, -1)
        copied = self.copy_ids.take(cells.source[cells.copyable])
        self.next_ids.view(-1)[cells.written[cells.copyable]] = copied
        matches = [torch.zeros_like(self.copy_ids)]
        for written in self.next_ids.T[:-1]:
            matches.append(matches_after(matches[-1], self.copy_ids == written[:, None]))
        self.matches = torch.stack(matches, dim=1).flatten(0, 1)  # (batch * target, source)

    def context(self, source: Tensor, written: Tensor) -> Context:
        """Return the context of some cells, which are given by two fields of `Cells`."""
        width = self.copy_ids.shape[1]
        copy_ids = self.copy_ids.index_select(0, source // width)
        j = written % self.next_ids.shape[1]
        return Context(source % width, j, copy_ids, self.matches.index_select(0, written))


class Pointer(nn.Module):
    """Score source positions by where they lie, whatever symbol they hold.

    A policy with a pointer has one more column for each source position. That column inserts the
    symbol at the position, if the model has no name for it and no earlier position holds it.
    """

    def __init__(self, insertion_offset: int, settings: ResolvedSettings) -> None:
        super().__init__()
        self.insertion_offset, self.enforce_copy = insertion_offset, settings.enforce_copy
        self.output = nn.Linear(settings.hidden_size, sum(_WEIGHTS))
        self.embedding = nn.Embedding(2 * _GREATEST_LEAD + 1, settings.hidden_size)
        nn.init.zeros_(self.embedding.weight)

    def lead(self, context: Context) -> Tensor:
        """Embed j − i as (..., hidden). It tells how much of a copy has been written."""
        lead = (context.j - context.i).clamp(-_GREATEST_LEAD, _GREATEST_LEAD)
        return self.embedding(lead + _GREATEST_LEAD)

    def logits(self, hidden: Tensor, context: Context) -> Tensor:
        """Map (..., hidden) states to the (..., source) logits of pointing at each position."""
        i, _, copy_ids, matches = context
        by_distance, by_match, by_mark = self.output(hidden).split(_WEIGHTS, dim=-1)
        k, i = torch.arange(copy_ids.shape[-1], device=i.device), i[..., None]
        logits = by_distance.take_along_dim((k - i).clamp(-_FARTHEST, _FARTHEST) + _FARTHEST, -1)
        logits = logits + by_match.take_along_dim(matches.clamp(max=_LONGEST_MATCH), -1)
        is_first, is_last = k == 1, copy_ids.roll(-1, dims=-1) == EOS
        has_longest_match = (matches == matches.amax(dim=-1, keepdim=True)) & (matches > 0)
        marks = is_first, is_last, has_longest_match
        for weight, mark in zip(by_mark.split(1, dim=-1), marks, strict=True):
            logits = logits + weight * mark
        forbidden = copy_ids < RESERVED
        if self.enforce_copy:
            forbidden = forbidden | (copy_ids == copy_ids.take_along_dim(i, -1))
        return logits.masked_fill(forbidden, -math.inf)

    def columns(self, context: Context) -> Tensor:
        """Return the (..., source) column of the policy that inserts each position's symbol."""
        return (context.copy_ids + self.insertion_offset).clamp(min=0)

    def forward(self, named: Tensor, hidden: Tensor, context: Context) -> Tensor:
        """Add the pointer to the (..., actions) logits, and return (..., actions + source)."""
        pointing = self.logits(hidden, context)
        columns = self.columns(context).expand_as(pointing)
        named = nn.functional.pad(named, (0, pointing.shape[-1]), value=-math.inf)
        # This is a logsumexp in each column. A column without any terms stays at -inf.
        largest = named.detach().scatter_reduce(-1, columns, pointing.detach(), "amax")
        shift = largest.nan_to_num(neginf=0)
        terms = (pointing - shift.gather(-1, columns)).exp()
        return largest + (named - shift).exp().scatter_add(-1, columns, terms).clamp(min=1).log()
