"""The view in which a user checks a model's least sure answers, one after another."""

from collections import defaultdict
from dataclasses import replace

import pandas as pd

from hardattn.analysis.checks import require_instance
from hardattn.analysis.live_project import LiveProject
from hardattn.analysis.predictions import Predictions
from hardattn.analysis.review import Review
from hardattn.data.answers import Answer
from hardattn.data.check_list import check_rows, outlook
from hardattn.data.entries import Entry
from hardattn.data.headings import DECISION
from hardattn.views.trace import Trace
from hardattn.views.widgets import ProjectView, ScriptWidget, Still

_MOST_OPTIONS, _MOST_LISTED, _ROWS_IN_STILL = 9, 60, 8


class CheckNext(ProjectView):
    """The widget that `check_next` returns."""

    def __init__(self, project: LiveProject, predictions: Predictions) -> None:
        self._project, self._first = project, predictions
        self._review = Review(project, predictions.reading, predictions.guesses)
        self._opened: int | None = None  # An answer that is shown in place of the next one.
        self._decided: list[int] = []  # The answers that Undo goes back to, the latest last.
        self._changed: dict[int, Answer] = {}  # The guesses that relearning has replaced.
        self._rows_of = defaultdict(list)
        for entry in predictions.reading.given if predictions.reading.is_sheet else ():
            self._rows_of[self._lemma(entry)].append(entry)
        self._panel = ScriptWidget("check", self._obey, page={}, status={})
        super().__init__(self._panel)
        self._draw()
        project.watch(id(self), self._follow_project)

    @property
    def predictions(self) -> Predictions:
        """The current model's answers, with the user's decisions in their place."""
        self._follow_project()
        review = self._review
        scores = None if any(answer.checked for answer in review.answers) else self._first.scores
        return replace(self._first, guesses=review.guesses, answers=review.answers, scores=scores)

    def _follow_project(self) -> None:
        if self._review.model is not self._project.model:
            self._changed = self._review.refill()
        self._review.apply_decisions()
        self._draw()

    def _on_decide(self, index: int, text: str) -> str:
        # A quick second key may arrive for an answer that the first has settled already.
        if index != self._shown:
            return ""
        changes = self._project.corrections.changes
        self._review.decide(index, text)
        self._decided += [index] * (self._project.corrections.changes - changes)
        self._opened, answer = None, self._review.answers[index]
        return f"Kept “{answer.prediction()}” for {answer.entry.source} {answer.entry.tags}"

    def _on_undo(self) -> str:
        self._opened = self._decided.pop()
        self._project.corrections.undo()
        self._review.apply_decisions()
        return "The last decision was undone."

    def _on_skip(self) -> None:
        if self._opened is None and self._shown is not None:
            self._review.postpone(self._shown)
        self._opened = None

    def _on_open(self, index: int) -> None:
        self._opened = index

    def _on_relearn(self) -> str:
        before = self._project.model
        self._relearn("Relearning…", "Refilling…")
        if self._project.model is before:
            return "The model has learnt all your decisions already."
        changed, left = len(self._changed), len(self._review.queue)
        return f"The model has relearnt, and has changed {changed:,} of its {left:,} guess(es)."

    @property
    def _shown(self) -> int | None:
        return next(iter(self._review.queue), None) if self._opened is None else self._opened

    def _lemma(self, entry: Entry) -> object:
        return entry.number if self._review.reading.schema.wide else entry.source

    def _draw(self) -> None:
        review, shown = self._review, self._shown
        answers = review.answers[: len(review.guesses)]
        checked = [at for at, answer in enumerate(answers) if answer.checked]
        latest_first = list(dict.fromkeys([*reversed(self._decided), *checked]))[:_MOST_LISTED]
        changed = [at for at in self._changed if not answers[at].checked][:_MOST_LISTED]
        self._panel.page = {
            "outlook": outlook([answers[at] for at in review.queue]),
            "card": None if shown is None else self._card(shown),
            "canUndo": bool(self._decided),
            "isUnlearnt": self._project.is_unlearnt,
            "checked": len(checked),
            "decisions": [self._listed(at, review.guesses[at]) for at in latest_first],
            "changes": [self._listed(at, self._changed[at]) for at in changed],
        }

    def _card(self, index: int) -> Trace:
        guess, now = self._review.guesses[index], self._review.answers[index]
        ranks = range(min(len(guess.ranked), _MOST_OPTIONS))
        verdict = f"Confidence in the first answer: {min(guess.confidence or 0, 0.99):.0%}."
        if now.checked:
            verdict = f"You have decided on “{now.prediction()}”."
        elif not guess.ranked:
            verdict = "The model makes no guess."
        lemma, mine = self._lemma(guess.entry), self._review.answers
        known = {entry.tags: (entry.target, False) for entry in self._rows_of.get(lemma, [])}
        for own in (a for a in mine if a.checked and self._lemma(a.entry) == lemma):
            known[own.entry.tags] = own.prediction(), True
        return {
            "index": index,
            "source": guess.entry.source,
            "tags": guess.entry.tags,
            "asides": " · ".join(filter(None, guess.asides.values())),
            "verdict": verdict,
            "remark": guess.remark,
            "alignment": guess.alignment_text,
            "options": [{"text": guess.prediction(r), "p": guess.probability(r)} for r in ranks],
            "known": [{"tags": k, "text": text, "checked": c} for k, (text, c) in known.items()],
        }

    def _listed(self, index: int, earlier: Answer) -> Trace:
        entry, text = earlier.entry, self._review.answers[index].prediction()
        before = earlier.prediction() * (earlier.prediction() != text)
        place = {"index": index, "source": entry.source, "tags": entry.tags}
        return place | {"before": before, "text": text}

    def _still(self) -> Still:
        header, *rows = check_rows(self._review.answers)
        table = pd.DataFrame(rows[:_ROWS_IN_STILL], columns=header).drop(columns=DECISION)
        return Still(str(self._panel.page["outlook"]), table=table)


def check_next(project: LiveProject, predictions: Predictions) -> CheckNext:
    """Make a widget in which a user checks the least sure answers, and lets the model relearn.

    Args:
        project: The result of `open_project` or `open_model`, which keeps each decision at once.
        predictions: What `predict_file` returned for that project.

    Returns:
        The widget. Its `.predictions` are the latest answers, with the decisions in their place.

    Raises:
        DataError: An argument is something else.
    """
    require_instance("project", project, LiveProject, "the result of open_project")
    require_instance("predictions", predictions, Predictions, "the result of predict_file")
    return CheckNext(project, predictions)
