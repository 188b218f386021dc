"""A user's way through a model's guesses: decide on the least sure, relearn, and guess again."""

from hardattn.analysis.answering import answer
from hardattn.analysis.decisions import Decisions
from hardattn.analysis.live_project import LiveProject
from hardattn.data.answers import Answer
from hardattn.data.check_list import checking_order
from hardattn.data.entries import alternatives, with_target
from hardattn.data.reading import Reading
from hardattn.errors import DataError


class Review:
    """The guesses for one input, and the decisions about them, which the project keeps.

    Attributes:
        answers: The guesses, with the user's decisions in their place.
        queue: The positions in `answers` that are left to check. The next one is first.
    """

    def __init__(self, project: LiveProject, reading: Reading, guesses: list[Answer]) -> None:
        self.project, self.reading = project, reading
        self._start(guesses)

    def decide(self, index: int, text: str) -> None:
        """Keep a form for an answer. It is read as a cell is, so a dash means no such form."""
        guess, reading = self.guesses[index], self.reading
        entries = [guess.entry._replace(target=text, exists=True)]
        if text not in map(guess.prediction, range(len(guess.ranked))):
            entries = alternatives(with_target(reading.schema, guess.entry, text))
        if not entries[0].target.strip():
            raise DataError(f"{text!r} is no form. To leave this answer for later, press Skip.")
        rows = reading.dataset([entry._replace(exists=True) for entry in entries])
        forms = rows.gold_targets if entries[0].exists else []
        beside = [form for form in self._decisions.forms_beside(index) if form not in forms]
        if beside and not forms:
            raise DataError(
                f"Another row has a form for {guess.entry.source!r} with these tags. To say that "
                "this row has none, put a dash in your sheet, and upload that again."
            )
        self.project.keep_forms(rows, [*beside, *forms] or [[]])
        self.apply_decisions()

    def apply_decisions(self) -> None:
        """Read the decisions again, since another notebook may have changed them."""
        self.answers = self._decisions.applied(self.project.corrections.read())
        self.queue = [at for at in self._order if not self.answers[at].checked]

    def postpone(self, index: int) -> None:
        """Move an answer to the end of the queue."""
        self._order.sort(key=lambda at: at == index)
        self.apply_decisions()

    def refill(self) -> dict[int, Answer]:
        """Guess again with the project's model, and return the earlier guesses that changed."""
        old = self.guesses
        n_best = max((len(guess.ranked) for guess in old), default=1) or 1
        self._start(answer(self.project.model, self.reading, [g.entry for g in old], n_best))
        new = self.guesses
        return {at: old[at] for at in self.queue if old[at].prediction() != new[at].prediction()}

    def _start(self, guesses: list[Answer]) -> None:
        self.guesses, self.model = guesses, self.project.model
        self._decisions = Decisions(self.model.spelling, self.reading, guesses)
        self.answers = self._decisions.applied(self.project.corrections.read())
        self.queue = checking_order(self.answers)
        decided = sorted(set(checking_order(guesses)) - set(self.queue))  # Undo may reopen these.
        self._order: list[int] = self.queue + decided
