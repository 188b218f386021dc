"""What the non-autoregressive decoders share: the policy of (i, q) sees no written symbol.

Each source position has a fixed number of slots, and takes one action per slot until it advances.
All columns j of the lattice read the same policies, so the network runs once per word.
"""

import numpy as np
from torch import Tensor, nn

from hardattn.lattice.actions import Action
from hardattn.lattice.prefix import Policies
from hardattn.models.edit_network import CellPolicy, EditNetwork, kept_by_row
from hardattn.models.encoders import Tags
from hardattn.models.inputs import Batch
from hardattn.models.policy import PolicyHead
from hardattn.models.pooling import make_pooling
from hardattn.models.prefixes import Candidates, LatticePrefixes
from hardattn.models.vocabulary import PAD, Vocabularies
from hardattn.settings import ResolvedSettings

# A state that only looks up a shared policy takes about this share of an ordinary cell's memory.
_STATE_COST = 1 / 16


class SlotDecoder(nn.Module):
    """Give each source symbol one vector, which a subclass spreads over that symbol's slots."""

    # If True, every slot has its own output layer, and `spread` returns one state for them all.
    own_outputs = False

    def __init__(self, settings: ResolvedSettings) -> None:
        super().__init__()
        self.slots = settings.slots or 1
        self.from_source = nn.Linear(2 * settings.hidden_size, settings.hidden_size)
        self.pooling = make_pooling(settings)

    def spread(self, symbols: Tensor, slots: int) -> Tensor:
        """Map (positions, hidden) vectors to (positions, slots, hidden) for the first slots."""
        raise NotImplementedError

    def forward(self, encoded: Tensor, tags: Tags | None, batch: Batch, slots: int) -> Tensor:
        """Map (batch, source, 2 * hidden) states to (positions, slots, hidden), without padding."""
        positions = (batch.source_ids != PAD).flatten().nonzero()[:, 0]
        symbols = self.from_source(encoded.flatten(0, 1).index_select(0, positions))
        if self.pooling is not None:
            symbols = symbols + self.pooling(tags, symbols, positions // encoded.shape[1])
        return self.spread(symbols, slots)


class SlotNetwork(EditNetwork):
    """An edit network with a policy for every source position and slot (i, q)."""

    decoder: SlotDecoder

    def __init__(
        self, decoder: type[SlotDecoder], vocabularies: Vocabularies, settings: ResolvedSettings
    ) -> None:
        super().__init__(vocabularies, settings)
        self.decoder = decoder(settings)
        self.slots = self.decoder.slots
        outputs = self.slots if decoder.own_outputs else 1
        self.head = PolicyHead(vocabularies.target, settings, outputs)

    def slot_log_policy(self, batch: Batch, slots: int) -> Tensor:
        """Return the (positions, slots, actions) log-policy in the first slots of each position."""
        hidden = self.decoder(*self.encode(batch), batch, slots)
        masks = self.head.masks(batch.copy_ids[batch.copy_ids != PAD])
        return self.head.in_slots(hidden, masks, slots, closed=slots == self.slots)

    def cell_policy(self, batch: Batch) -> CellPolicy:
        # Reaching slot q takes q writes, so n+1 slots are enough for a target of n symbols.
        log_policy = self.slot_log_policy(batch, min(self.slots, batch.written_ids.shape[1]))
        position = (batch.source_ids != PAD).flatten().cumsum(0) - 1
        return lambda cells: self.head.toward(log_policy, cells.next_id, position[cells.source])

    def log_policy_at(self, batch: Batch, states: Tensor) -> Tensor:
        pair, i, _, q = states.T
        lengths = (batch.source_ids != PAD).sum(dim=1)
        starts = lengths.cumsum(0) - lengths
        return self.slot_log_policy(batch, int(q.max()) + 1)[starts[pair] + i, q]

    def greedy_columns(self, batch: Batch, limits: np.ndarray) -> list[list[int]]:
        """Decode all positions at once, keeping their actions up to the first that advances."""
        real = batch.source_ids != PAD
        columns = batch.source_ids.new_zeros(*real.shape, self.slots)
        columns[real] = self.slot_log_policy(batch, self.slots).argmax(dim=-1)
        advances = (self.head.column_action[columns] <= Action.SUBSTITUTION).long()
        taken = real[..., None] & (advances.cumsum(dim=-1) == advances)
        return kept_by_row(columns.flatten(1), taken.flatten(1))

    def start_prefixes(self, batch: Batch, candidates: Candidates) -> LatticePrefixes:
        return _SlotPrefixes(self, batch, candidates)

    def cell_cost(self, rows: int) -> float:
        return _STATE_COST

    def memory_cost(self, rows: int, columns: int | None) -> float:
        slots = min(self.slots, columns or self.slots)
        return rows * slots * (self.head.row_cost + (columns or 0) * _STATE_COST)


class _SlotPrefixes(LatticePrefixes):
    def __init__(self, network: SlotNetwork, batch: Batch, candidates: Candidates) -> None:
        super().__init__(batch, candidates, network.slots)
        log_policy = network.slot_log_policy(batch, network.slots).cpu().double()
        real = (batch.source_ids != PAD).cpu().numpy()
        # The padding is never read, so it needs no values.
        self.log_probs, self.probs = np.empty((2, *real.shape, *log_policy.shape[1:]))
        self.log_probs[real] = log_policy.numpy()
        self.probs[real] = log_policy.exp_().numpy()

    def policies(self) -> Policies:
        return Policies(self.log_probs, self.probs, self.word)
