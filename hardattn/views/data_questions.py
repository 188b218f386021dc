"""The form in which a user gives a model a file or some words, and downloads its answers."""

from pathlib import Path
from typing import Any

from hardattn.analysis.answering import Model, example_of, options_for, training_of
from hardattn.analysis.live_project import LiveProject
from hardattn.analysis.predictions import Input, predict_reading
from hardattn.data.options import CONTROLS, TYPED, ReadOptions
from hardattn.data.reading import Reading
from hardattn.views.data_forms import Upload, as_html
from hardattn.views.downloads import downloads_output
from hardattn.views.reading_form import ReadingForm

_ROWS_SHOWN = 10


class Questions(ReadingForm):
    """Answer a file as soon as it is chosen, and typed words at the press of a button."""

    def __init__(self, model: Model | LiveProject, output_dir: str | Path, n_best: int) -> None:
        self.given, self.output_dir, self.n_best = model, output_dir, n_best
        super().__init__("you give the model a file or some words", training_of(self.model))
        example = f", with its tags, as in {example_of(self.model)}" if self.training.tags else ""
        typed = Upload(self, self._take_words, f"a word to a line{example}")
        self.lay_out(self.file, self.details, typed, self.messages, self.results)

    @property
    def model(self) -> Model:
        """The model, which is the current one of a project."""
        return self.given.model if isinstance(self.given, LiveProject) else self.given

    def options(self, chosen: dict[str, Any]) -> ReadOptions:
        self.training = training_of(self.model)  # Relearning may have taught it new tags.
        return options_for(self.model, chosen, CONTROLS)

    def use(self, reading: Reading | None) -> None:
        self.show_results()
        if reading:
            self._answer(Input(self.path), reading)

    def _take_words(self, _: str, content: bytes) -> None:
        self.show_results()
        self.details.layout.display = "none"
        with self.reporting():
            if not (asked := Input("", content.decode())).name:
                raise ValueError("Type some words first, or choose a file.")
            self._answer(asked, asked.read(self.model, options_for(self.model, {}, TYPED)))

    def _answer(self, asked: Input, reading: Reading) -> None:
        self.say("The model is answering …")
        kept = self.given.kept if isinstance(self.given, LiveProject) else None
        found = predict_reading(self.model, reading, self.n_best, asked.name, asked.paths, kept)
        table = found.table().head(_ROWS_SHOWN).to_html(float_format="{:.3f}".format, na_rep="")
        # These answers have a folder of their own, so that they never replace a project's.
        links = downloads_output(found.write(Path(self.output_dir, "more-words")))
        count = f"{len(found):,} answer(s) for {found.description}\n{found.outlook}"
        self.show_results({"text/plain": count}, {"text/html": as_html(table)}, links)


def ask(
    model: Model | LiveProject, output_dir: str | Path = "results", *, n_best: int = 3
) -> Questions:
    """Return the form in which a user gives a model a file or some words.

    Args:
        model: A trained model or ensemble, or the result of `open_project`.
        output_dir: The answers are written to more-words/predictions/ in this folder.
        n_best: How many answers to rank for each word.

    Returns:
        The form, which shows the first answers and links that download all of them.
    """
    return Questions(model, output_dir, n_best)
