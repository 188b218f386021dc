"""The autoregressive decoder: the policy of cell (i, j) sees x_i and the symbols written."""

from torch import Tensor, nn

from hardattn.models.encoders import Dropout, Lstm, LstmState, SymbolEmbedding, Tags
from hardattn.models.pooling import FixedPooling, make_pooling
from hardattn.settings import Settings


class AutoregressiveDecoder(nn.Module):
    """Rows and columns are projected once each; a cell only adds its two projections."""

    def __init__(self, target_ids: int, settings: Settings) -> None:
        super().__init__()
        size = settings.hidden_size
        self.embedding = SymbolEmbedding(target_ids, settings)
        self.lstm = Lstm(settings.embedding_size, size)
        self.dropout = Dropout(settings)
        self.from_source = nn.Linear(2 * size, size)
        self.from_written = nn.Linear(size, size, bias=False)
        self.pooling = make_pooling(settings)

    def rows(self, encoded: Tensor, tags: Tags | None) -> tuple[Tensor, Tags | None]:
        """(batch, source, 2 * hidden) -> (batch, source, hidden), and the tags left for `join`.

        Tags whose pooling ignores the cell are added here, once for a whole row.
        """
        source = self.from_source(encoded)
        if tags is not None and isinstance(self.pooling, FixedPooling):
            return source + self.pooling.pool(tags)[:, None], None
        return source, tags

    def read(
        self, written_ids: Tensor, tags: Tags | None, state: LstmState | None = None
    ) -> tuple[Tensor, LstmState]:
        """(batch, length) symbols -> (batch, length, hidden), and the state to go on from.

        The LSTM reads symbols, never actions, so all paths into a cell share one state.
        """
        embedded = self.embedding(written_ids)
        if tags is not None:
            embedded = embedded + tags.total
        outputs, last = self.lstm(self.dropout(embedded), state)
        return self.from_written(self.dropout(outputs)), last

    def join(self, source: Tensor, written: Tensor, tags: Tags | None, pair: Tensor) -> Tensor:
        """Projected states that add up to (rows, ..., hidden), of the batch rows `pair` (rows,)."""
        hidden = source + written
        if self.pooling is not None and tags is not None:
            queries = hidden.flatten(0, -2)
            pair = pair.repeat_interleave(len(queries) // len(pair))
            hidden = hidden + self.pooling(tags, queries, pair).view_as(hidden)
        return hidden.relu_()
