"""The autoregressive decoder: the policy of cell (i, j) sees x_i and the j symbols written.

This is the neural transducer of Yu et al. (2016) with the edit actions of Makarov and Clematide
(2018). Its lattice has a single slot.
"""

import numpy as np
import torch
from torch import Tensor, nn

from hardattn.lattice.actions import Action
from hardattn.lattice.prefix import DELETE_COLUMN, Policies
from hardattn.models.edit_network import CellPolicy, EditNetwork, kept_by_row
from hardattn.models.encoders import Dropout, Lstm, LstmState, SymbolEmbedding, Tags
from hardattn.models.inputs import Batch, Cells
from hardattn.models.pointer import Context, FollowedTargets, Pointer, matches_after
from hardattn.models.policy import PolicyHead
from hardattn.models.pooling import FixedPooling, make_pooling
from hardattn.models.prefixes import Candidates, LatticePrefixes
from hardattn.models.vocabulary import PAD, UNKNOWN, Vocabularies
from hardattn.settings import ResolvedSettings

# The pointer takes about this share of an ordinary cell's memory for each source position.
_POSITION_COST = 1 / 64


class AutoregressiveDecoder(nn.Module):
    """Compute a hidden state for each cell by adding a vector for its row to one for its column."""

    def __init__(self, target_ids: int, settings: ResolvedSettings) -> None:
        super().__init__()
        size = settings.hidden_size
        self.embedding = SymbolEmbedding(target_ids, settings)
        self.lstm = Lstm(settings.embedding_size, size)
        self.dropout = Dropout(settings)
        self.from_source = nn.Linear(2 * size, size)
        self.from_written = nn.Linear(size, size, bias=False)
        self.pooling = make_pooling(settings)

    def rows(self, encoded: Tensor, tags: Tags | None) -> tuple[Tensor, Tags | None]:
        """Project (batch, source, 2 * hidden) source states to (batch, source, hidden).

        Tags whose pooling is the same in every cell are added here. Other tags are returned,
        for `join` to pool.
        """
        source = self.from_source(encoded)
        if tags is not None and isinstance(self.pooling, FixedPooling):
            return source + self.pooling.pool(tags)[:, None], None
        return source, tags

    def read(
        self, written_ids: Tensor, tags: Tags | None, state: LstmState | None = None
    ) -> tuple[Tensor, LstmState]:
        """Read (batch, length) symbols. Return (batch, length, hidden) and the last LSTM state."""
        # The LSTM reads symbols and never actions, so all paths into a cell share one state.
        embedded = self.embedding(written_ids)
        if tags is not None:
            embedded = embedded + tags.total
        outputs, last = self.lstm(self.dropout(embedded), state)
        return self.from_written(self.dropout(outputs)), last

    def join(self, source: Tensor, written: Tensor, tags: Tags | None, pair: Tensor) -> Tensor:
        """Combine outputs of `rows` and `read` into (states, ..., hidden) hidden states.

        `pair` is (states,) and gives the batch row of each state.
        """
        hidden = source + written
        if self.pooling is not None and tags is not None:
            queries = hidden.flatten(0, -2)
            pair = pair.repeat_interleave(len(queries) // len(pair))
            hidden = hidden + self.pooling(tags, queries, pair).view_as(hidden)
        return hidden.relu_()


class AutoregressiveNetwork(EditNetwork):
    """An edit network with a policy of its own for every cell (i, j)."""

    decoder: AutoregressiveDecoder
    slots = 1

    def __init__(self, vocabularies: Vocabularies, settings: ResolvedSettings) -> None:
        super().__init__(vocabularies, settings)
        self.decoder = AutoregressiveDecoder(len(vocabularies.target), settings)
        self.head = PolicyHead(vocabularies.target, settings)
        self.pointer = Pointer(self.head.insertion_offset, settings) if settings.pointer else None

    def logits(
        self,
        source: Tensor,
        written: Tensor,
        tags: Tags | None,
        pair: Tensor,
        masks: Tensor,
        context: Context | None,
    ) -> Tensor:
        """Return the (states, ..., actions) logits. `AutoregressiveDecoder.join` has the shapes."""
        if self.pointer is None or context is None:
            return self.head.output(self.decoder.join(source, written, tags, pair)).add_(masks)
        hidden = self.decoder.join(source + self.pointer.lead(context), written, tags, pair)
        return self.pointer(self.head.output(hidden).add_(masks), hidden, context)

    def cell_policy(self, batch: Batch) -> CellPolicy:
        encoded, tags = self.encode(batch)
        rows, unpooled = self.decoder.rows(encoded, tags)
        source = rows.flatten(0, 1)
        written = self.decoder.read(batch.written_ids, tags)[0].flatten(0, 1)
        masks = self.head.masks(batch.copy_ids.flatten())
        followed = FollowedTargets(batch) if self.pointer else None

        def policy_of(cells: Cells) -> Tensor:
            states = source.index_select(0, cells.source), written.index_select(0, cells.written)
            context = followed.context(cells.source, cells.written) if followed else None
            own_masks = masks.index_select(0, cells.source)
            log_policy = self.logits(*states, unpooled, cells.pair, own_masks, context).log_softmax(
                -1
            )
            toward = self.head.toward(log_policy[:, None], cells.next_id)
            if followed:  # The pointer can also insert a symbol that no column names.
                next_ids = followed.next_ids.take(cells.written)
                unnamed = (next_ids >= len(self.vocabularies.target)).nonzero()[:, 0]
                columns = next_ids[unnamed] + self.head.insertion_offset
                toward[unnamed, 0, Action.INSERTION] = log_policy[unnamed, columns]
            return toward

        return policy_of

    def log_policy_at(self, batch: Batch, states: Tensor) -> Tensor:
        (encoded, tags), (pair, i, j, _) = self.encode(batch), states.T
        source = self.decoder.from_source(encoded)[pair, i]
        written = self.decoder.read(batch.written_ids, tags)[0][pair, j]
        places = pair * batch.source_ids.shape[1] + i, pair * batch.written_ids.shape[1] + j
        context = FollowedTargets(batch).context(*places) if self.pointer else None
        masks = self.head.masks(batch.copy_ids[pair, i])
        return self.logits(source, written, tags, pair, masks, context).log_softmax(dim=-1)

    def greedy_columns(self, batch: Batch, limits: np.ndarray) -> list[list[int]]:
        """Decode step by step, until a row moves past EOS or writes one symbol too many."""
        decoder, head = self.decoder, self.head
        encoded, tags = self.encode(batch)
        source, unpooled = decoder.rows(encoded, tags)
        outputs, (hidden, cell) = decoder.read(batch.written_ids[:, :1], tags)
        written = outputs[:, 0]  # (batch, hidden)

        # Here i counts source positions through the whole batch. `live` lists the unfinished rows.
        words, width = batch.source_ids.shape
        source, copy_ids = source.flatten(0, 1), batch.copy_ids.flatten()
        masks, matches = head.masks(copy_ids), torch.zeros_like(batch.copy_ids)
        # The columns that a pointer adds are Insertions of the ids past the vocabulary.
        known = len(self.vocabularies.target)
        symbols = torch.cat([head.column_symbol, known + torch.arange(width, device=self.device)])
        advances = nn.functional.pad(head.column_action <= Action.SUBSTITUTION, (0, width))
        live = torch.arange(words, device=self.device)
        i = live * width
        room = allowed = live.new_tensor(limits)
        ends = i + (batch.source_ids != PAD).sum(dim=1)
        steps = []
        while len(live):
            context = None
            if self.pointer:
                j = allowed[live] - room
                context = Context(i % width, j, batch.copy_ids[live], matches[live])
            row, row_masks = source.index_select(0, i), masks.index_select(0, i)
            column = self.logits(row, written, unpooled, live, row_masks, context).argmax(dim=-1)
            steps.append(live.new_full((words,), -1).index_copy_(0, live, column))

            writes, named = column != DELETE_COLUMN, symbols[column]
            symbol_ids = torch.where(named < 0, copy_ids[i], named)
            if context:
                updated = matches_after(context.matches, context.copy_ids == symbol_ids[:, None])
                matches[live[writes]] = updated[writes]
            i, room = i + advances[column], room - writes.long()
            if len(going := ((i < ends) & (room >= 0)).nonzero()[:, 0]) < len(live):
                live, i, room, ends, writes, symbol_ids, written = (
                    each.index_select(0, going)
                    for each in (live, i, room, ends, writes, symbol_ids, written)
                )
                hidden, cell = hidden.index_select(1, going), cell.index_select(1, going)
            if len(writers := writes.nonzero()[:, 0]):
                outputs, state = decoder.read(
                    symbol_ids.masked_fill(symbol_ids >= known, UNKNOWN)[writers, None],
                    tags and tags._replace(total=tags.total[live[writers]]),
                    (hidden.index_select(1, writers), cell.index_select(1, writers)),
                )
                written.index_copy_(0, writers, outputs[:, 0])
                hidden.index_copy_(1, writers, state[0])
                cell.index_copy_(1, writers, state[1])
        columns = torch.stack(steps, dim=1)
        return kept_by_row(columns, columns >= 0)

    def start_prefixes(self, batch: Batch, candidates: Candidates) -> LatticePrefixes:
        return _AutoregressivePrefixes(self, batch, candidates)

    def cell_cost(self, rows: int) -> float:
        return self.head.row_cost + (rows * _POSITION_COST if self.pointer else 0)

    def memory_cost(self, rows: int, columns: int | None) -> float:
        return rows * (columns or 1) * self.cell_cost(rows)


class PrefixReader:
    """The decoder's LSTM during beam search, with one state for each prefix."""

    def __init__(
        self, decoder: AutoregressiveDecoder, batch: Batch, tags: Tags | None, ids: np.ndarray
    ) -> None:
        self.decoder, self.tags, self.ids = decoder, tags, ids
        self.word = torch.arange(len(batch.shapes), device=batch.source_ids.device)
        self.written, self.state = decoder.read(batch.written_ids[:, :1], tags)

    def extend(self, parents: np.ndarray, candidates: np.ndarray) -> None:
        """Let each of the prefixes `parents` read its candidate, and drop the other prefixes."""
        kept, ids = (self.word.new_tensor(array) for array in (parents, self.ids[candidates]))
        self.word = self.word[kept]
        tags = self.tags and self.tags._replace(total=self.tags.total[self.word])
        hidden, cell = (part.index_select(1, kept) for part in self.state)
        self.written, self.state = self.decoder.read(ids[:, None], tags, (hidden, cell))


class _AutoregressivePrefixes(LatticePrefixes):
    def __init__(self, network: AutoregressiveNetwork, batch: Batch, candidates: Candidates):
        super().__init__(batch, candidates, network.slots)
        encoded, tags = network.encode(batch)
        self.network, self.copy_ids = network, batch.copy_ids
        self.matches = torch.zeros_like(batch.copy_ids)  # (prefixes, source), for the pointer
        self.reader = PrefixReader(network.decoder, batch, tags, candidates.ids)
        self.source, self.unpooled = network.decoder.rows(encoded, tags)
        self.masks = network.head.masks(self.copy_ids.flatten()).unflatten(0, self.copy_ids.shape)

    def policies(self) -> Policies:
        reader = self.reader
        source = self.source.index_select(0, reader.word)  # (prefixes, source, hidden)
        i = torch.arange(source.shape[1], device=source.device)[None]
        copy_ids, masks = self.copy_ids[reader.word, None], self.masks.index_select(0, reader.word)
        context = Context(i, i.new_tensor(len(self.backpointers)), copy_ids, self.matches[:, None])
        logits = self.network.logits(
            source, reader.written, self.unpooled, reader.word, masks, context
        )
        log_probs = logits.cpu().log_softmax(dim=-1, dtype=torch.float64)[:, :, None]
        return Policies(log_probs.numpy(), log_probs.exp().numpy(), np.arange(len(logits)))

    def extend(self, parents: np.ndarray, candidates: np.ndarray) -> None:
        super().extend(parents, candidates)
        self.reader.extend(parents, candidates)
        if self.network.pointer:
            is_written = self.words.copied[self.word] == candidates[:, None]
            self.matches = matches_after(self.matches[parents], self.matches.new_tensor(is_written))
