"""A project as it stands now: its rows with their corrections, and its current model."""

import hashlib
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

from rapidfuzz.distance import Levenshtein

from hardattn.analysis.answering import Model
from hardattn.data.corrections import CorrectionsFile, corrected
from hardattn.dataset import (
    Links,
    RawDataset,
    content_hash,
    labelled,
    linked_rows,
    select_rows,
    with_inputs_of,
    without_inputs_of,
)
from hardattn.ensemble import Ensemble, load_any, members_of
from hardattn.errors import ModelError

Form = list[str]  # An empty form says that there is no such form.


class LiveProject:
    """What the views of one project share. `open_project` returns it.

    The current model follows from the first model and the corrections, and is saved under a hash
    of both. So every notebook finds the same one, also after a restart.

    Attributes:
        first: The model that has learnt the file, and no correction.
        model, model_file: The current model and its file.
        rows: All the rows of the data, with the corrections in place.
        corrections: The file of corrections.
    """

    def __init__(
        self,
        first: Model,
        file_rows: RawDataset,
        corrections: CorrectionsFile,
        *,
        replay: RawDataset | None = None,
        dev: RawDataset | None = None,
        first_file: Path | None = None,
        taught_folder: Path | None = None,
    ) -> None:
        self.first = self.model = first
        self.first_file = self.model_file = first_file
        self.corrections, self.dev, self._folder = corrections, dev, taught_folder
        self.file_rows = self.prepare(file_rows)
        self._replay = self.file_rows if replay is None else self.prepare(replay)
        start = first_file.read_bytes() if first_file else b""
        self._start = hashlib.sha256(start + content_hash(self._replay).encode()).hexdigest()
        self._watchers: dict[object, Callable[[], object]] = {}
        self._learnt = self._seen = ""  # The hashes of the corrections as taught and as last seen.
        self.refresh()

    def __repr__(self) -> str:
        return f"<Project with {len(self.kept):,} correction(s), and the model {self.model}>"

    def prepare(self, data: RawDataset) -> RawDataset:
        """Return rows in the symbols and with the columns that the model reads."""
        data = labelled(data, "data", use_features=bool(self.first.spelling.tags))
        return self.first.spelling.read_dataset(data, "data")

    @property
    def kept(self) -> RawDataset:
        """The corrections that are in the file now."""
        return self.prepare(self.corrections.read())

    @property
    def rows(self) -> RawDataset:
        """All the rows of the data, with the corrections in place."""
        return corrected(self.file_rows, self.kept)

    @property
    def lessons(self) -> RawDataset:
        """All the forms of the inputs that have a correction."""
        return self._rows_like(self.kept)

    @property
    def is_unlearnt(self) -> bool:
        """Whether the corrections have changed since the current model learnt them."""
        return content_hash(self.lessons) != self._learnt

    def forms(self, source: Sequence[str], tags: Sequence[str] | None) -> list[Form]:
        """Return the user's forms for a source and its tags."""
        return self._rows_like(self.prepare(RawDataset([source], [[]], [tags or []]))).gold_targets

    def keep(self, correction: RawDataset, *, second: bool = False) -> list[Form]:
        """Write a correction of one row to the file at once, and return the forms that it replaces.

        A new form replaces the most similar one of its source and tags, unless it is a `second`.
        """
        row = self.prepare(correction)
        [form], forms = row.gold_targets, self._rows_like(row).gold_targets
        nearest = sorted(forms, key=lambda other: Levenshtein.distance(other, form))[:1]
        replaced = [] if second or form in forms else nearest
        others = [other for other in forms if other not in (form, *replaced)]
        self.keep_forms(row, [*others, form], linked_rows(row).get(0))
        return replaced

    def keep_forms(self, asked: RawDataset, forms: list[Form], links: Links | None = None) -> None:
        """Make these the only forms of the first input in `asked`. `links` are for the last."""
        same, given = select_rows(asked, [0] * len(forms)), [*[None] * (len(forms) - 1), links]
        rows = self.prepare(RawDataset(same.sources, forms, same.features, links=given))
        own, earlier = with_inputs_of(self.file_rows, rows), with_inputs_of(self.kept, rows)
        # The file's other forms need no line as long as all of them stay.
        needed = [at for at, f in enumerate(rows.gold_targets[:-1]) if f in earlier.gold_targets]
        fewer = select_rows(rows, [*needed, len(rows) - 1])
        is_enough = sorted(corrected(own, fewer).gold_targets) == sorted(rows.gold_targets)
        self.corrections.keep(fewer if is_enough else rows)

    def relearn(self) -> Model:
        """Teach all corrections to the first model, and make the result the current model."""
        lessons = self.lessons
        if not self._find_taught(lessons):
            old = without_inputs_of(self._replay, self.kept)
            members = [member.fine_tune(lessons, old) for member in members_of(self.first)]
            model = Ensemble(members) if isinstance(self.first, Ensemble) else members[0]
            if file := self._file_for(lessons):
                model.save(file, overwrite=True)
            self.model, self.model_file, self._learnt = model, file, content_hash(lessons)
        self.refresh()
        return self.model

    def watch(self, name: object, callback: Callable[[], object]) -> None:
        """Call `callback` whenever `refresh` finds a change. It replaces any of the same name."""
        self._watchers[name] = callback

    def refresh(self) -> None:
        """Take up the corrections and the model that any notebook has saved since the last call."""
        self._find_taught(self.lessons)
        if (state := content_hash(self.kept) + self._learnt) != self._seen:
            self._seen = state
            for callback in list(self._watchers.values()):
                callback()

    def _find_taught(self, lessons: RawDataset) -> bool:
        """Make the model of these lessons the current one, or return False if there is none."""
        wanted, file = content_hash(lessons), self._file_for(lessons)
        if not lessons:
            self.model, self.model_file, self._learnt = self.first, self.first_file, wanted
        elif wanted != self._learnt and file:
            with suppress(FileNotFoundError, ModelError):
                self.model, self.model_file, self._learnt = load_any(file), file, wanted
        return wanted == self._learnt

    def _file_for(self, lessons: RawDataset) -> Path | None:
        key = hashlib.sha256((self._start + content_hash(lessons)).encode()).hexdigest()[:12]
        return self._folder and self._folder / f"{key}.safetensors"

    def _rows_like(self, asked: RawDataset) -> RawDataset:
        """Return those of `rows` that have the source and tags of a row of `asked`."""
        return corrected(with_inputs_of(self.file_rows, asked), with_inputs_of(self.kept, asked))
