"""Put a user's corrections in place of a model's guesses, and of the cells that they override."""

from collections import defaultdict

from hardattn.answering.spelling import Spelling
from hardattn.data.answers import Answer
from hardattn.data.corrections import corrected
from hardattn.data.entries import Entry
from hardattn.data.reading import Reading
from hardattn.dataset import InputKey, RawDataset, input_keys, rows_by_input, select_rows

NO_SUCH_FORM, BETWEEN_FORMS = "-", " / "


class Decisions:
    """One input's guesses and, if it is a sheet, its own forms, to which corrections can apply."""

    def __init__(self, spelling: Spelling, reading: Reading, guesses: list[Answer]) -> None:
        self.spelling, self.reading, self.guesses = spelling, reading, guesses
        self._entries = reading.given if reading.is_sheet else []
        self._given = self._as_model_reads(reading.dataset(self._entries))
        self._rows_of = rows_by_input(self._given)
        self._keys = self._keys_of([guess.entry for guess in guesses])
        self._gap_keys = set(self._keys)
        absent = [entry for entry in reading.stored if reading.is_sheet and not entry.exists]
        self._absent = list(zip(absent, self._keys_of(absent), strict=True))

    def applied(self, corrections: RawDataset) -> list[Answer]:
        """Return the guesses or their corrections, and then the sheet's own cells that change."""
        kept, decided, changed = self._as_model_reads(corrections), {}, []
        here = {*self._keys, *self._rows_of, *(key for _, key in self._absent)}
        for key, lines in rows_by_input(kept).items():
            if key not in here:  # A block of a pipe has few of the inputs of a long check list.
                continue
            rows, own = self._rows_of.get(key, []), select_rows(kept, lines)
            had = select_rows(self._given, rows) if rows else select_rows(own, [])
            forms = corrected(had, own).gold_targets
            # Homonyms share their key, and one's gap must not take the form of the other.
            decided[key] = new = [form for form in forms if form not in had.gold_targets] or forms
            cells = self._cells(rows)
            for entry, old in cells.items():
                stays = [form for form in old if form in forms]
                is_shared = len(cells) > 1 or key in self._gap_keys
                now = (old if stays == old else stays + new) if is_shared else forms
                if sorted(now) != sorted(old):
                    changed.append((entry._replace(target=self._text(old)), now))
        changed += [(entry, decided[key]) for entry, key in self._absent if decided.get(key)]
        answers = [
            guess.decided(self._text(decided[key])) if key in decided else guess
            for guess, key in zip(self.guesses, self._keys, strict=True)
        ]
        return answers + [
            Answer(entry, [], asides=self.reading.asides_of(entry)).decided(self._text(now))
            for entry, now in changed
        ]

    def _cells(self, rows: list[int]) -> dict[Entry, list[list[str]]]:
        """Group some of the sheet's own forms by their cell, which may hold several."""
        cells = defaultdict(list)
        for row in rows:
            cells[self._entries[row]._replace(target="")].append(self._given.gold_targets[row])
        return cells

    def forms_beside(self, index: int) -> list[list[str]]:
        """Return the forms that other cells of the sheet have for a guess's source and tags."""
        return [self._given.gold_targets[row] for row in self._rows_of.get(self._keys[index], [])]

    def _keys_of(self, entries: list[Entry]) -> list[InputKey]:
        asked = self.reading.dataset([entry._replace(target="") for entry in entries])
        return input_keys(self._as_model_reads(asked))

    def _as_model_reads(self, data: RawDataset) -> RawDataset:
        rows = RawDataset(data.sources, data.targets, data.features if self.spelling.tags else None)
        return self.spelling._replace(max_length=None).read_dataset(rows, "The input")

    def _text(self, forms: list[list[str]]) -> str:
        join = self.reading.notation.target_sep.join
        texts = (join(self.spelling.for_user(form)) for form in forms)
        return BETWEEN_FORMS.join(texts) or NO_SUCH_FORM
