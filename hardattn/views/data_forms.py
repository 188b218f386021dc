"""The forms in which a user chooses their own data, and gives a model more words to answer."""

from contextlib import suppress
from pathlib import Path
from typing import Any, Literal

import ipywidgets as widgets
from IPython.display import display

from hardattn.analysis.answering import Model, example_of, options_for, training_of
from hardattn.analysis.live_project import LiveProject
from hardattn.analysis.predictions import Input, predict_reading
from hardattn.data import choices
from hardattn.data.options import CONTROLS, TYPED, ReadOptions
from hardattn.data.reading import Reading
from hardattn.data.training_file import TrainingFile
from hardattn.errors import DataError
from hardattn.views.assets import render
from hardattn.views.downloads import downloads_output, has_a_user
from hardattn.views.forms import Form, Menu, Upload
from hardattn.views.messages import note, without_math
from hardattn.views.reading_form import ReadingForm

_PAIRS_SHOWN, _ANSWERS_SHOWN = 6, 10


class DataChooser(ReadingForm):
    """Choose a file, check and correct how it is read, and save that as a choice file."""

    def __init__(self) -> None:
        super().__init__("you choose a file of your own", TrainingFile())
        self.preview = widgets.HTML()
        self.save = widgets.Button(description="Use this data", disabled=True)
        self.save.button_style = "primary"
        self.save.on_click(self._save)
        self.lay_out(self.file, self.details, self.messages, self.preview, self.save, self.results)
        if picked := choices.picked_choice():
            with suppress(OSError, ValueError):
                self.open_file(choices.read_choice(picked)[0])

    def use(self, reading: Reading | None) -> None:
        self.preview.value = _preview(reading) if reading else ""
        self.save.disabled = not (reading and reading.given)
        self.show_results()
        if reading and not reading.given:
            raise DataError("A model learns from targets: choose their column above.")

    def _save(self, _: object) -> None:
        with self.reporting():
            choices.pick(path := choices.save_choice(self.path, self.chosen))
            text = (
                f"Saved as {path}. The notebooks in this folder now use this data. To see it "
                "below, choose Run ▸ Run All Cells."
            )
            self.show_results({"text/html": note(text)}, downloads_output([path]))


def _preview(reading: Reading) -> str:
    """Return the first pairs as a table in which each symbol and tag has a box."""
    entries = (reading.given or reading.stored)[:_PAIRS_SHOWN]
    data = reading.dataset(entries)
    sides = {"source": data.sources, "tags": data.features, "target": data.targets}
    columns = {name: rows for name, rows in sides.items() if rows}
    return without_math(render("preview", reading=reading, entries=entries, columns=columns))


def choose_data() -> DataChooser:
    """Return the form in which a user uploads or picks a file, and says how to read it.

    It saves that as a choice file in the folder my-data, for the parameter `data_file`.
    """
    return DataChooser()


def pick_data(
    data_file: str | Path, corpus: str, train_file: object, *, default: str = "german-nouns"
) -> str | Path:
    """Show a list of the saved choice files, and return the one that the user last picked.

    That happens only in JupyterLab, and only if the notebook's parameters name no data.

    Args:
        data_file, corpus, train_file: The notebook's parameters.
        default: The notebook's own corpus.

    Returns:
        The choice file to pass to `load_data`, or "" for none.
    """
    is_named = data_file or corpus != default or not isinstance(train_file, str) or train_file
    if is_named or not has_a_user() or not (saved := choices.saved_choices()):
        return data_file
    picked = choices.picked_choice() or ""
    names = [(choices.name_of(path), path) for path in saved]
    form = Form("you pick the data")

    def remember(choice: Path | Literal[""]) -> None:
        with form.reporting():
            choices.pick(choice or None)
        form.messages.value += note("To use this data, choose Run ▸ Run All Cells.")

    menu = Menu("data", remember)
    menu.offer([(f"{corpus} (comes with hardattn)", ""), *names], picked)
    form.lay_out(menu, form.messages)
    display(form)
    return picked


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
        table = found.table().head(_ANSWERS_SHOWN).to_html(float_format="{:.3f}".format, na_rep="")
        # These answers have a folder of their own, so that they never replace a project's.
        links = downloads_output(found.write(Path(self.output_dir, "more-words")))
        count = f"{len(found):,} answer(s) for {found.description}\n{found.outlook}"
        self.show_results({"text/plain": count}, {"text/html": without_math(table)}, links)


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
