"""The form in which a user chooses a file of their own as the data of the notebooks."""

from collections.abc import Sequence
from contextlib import suppress
from html import escape
from pathlib import Path
from typing import Literal

import ipywidgets as widgets
from IPython.display import display

from hardattn.data import choices
from hardattn.data.reading import Reading
from hardattn.data.training_file import TrainingFile
from hardattn.errors import DataError
from hardattn.views.data_forms import Form, as_html, labelled_menu, note
from hardattn.views.downloads import downloads_output, has_a_user
from hardattn.views.reading_form import ReadingForm

_ROWS_SHOWN = 6


class DataChooser(ReadingForm):
    """Choose a file, check and correct how it is read, and save that as a choice file."""

    def __init__(self) -> None:
        super().__init__("you choose a file of your own", TrainingFile())
        self.preview = widgets.HTML()
        self.save = widgets.Button(description="Use this data", button_style="primary")
        self.save.on_click(self._save)
        self.save.disabled = True
        self.lay_out(self.file, self.details, self.messages, self.preview, self.save, self.results)
        if picked := choices.picked_choice():
            with suppress(OSError, ValueError):
                self.file.show(choices.read_choice(picked)[0])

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
            self.show_results({"text/html": note(text, "success")}, downloads_output([path]))


def _preview(reading: Reading) -> str:
    """Return the first pairs as a table in which each symbol and tag has a box."""
    entries = (reading.given or reading.stored)[:_ROWS_SHOWN]
    data = reading.dataset(entries)
    style = "border: 1px solid var(--jp-border-color1); padding: 0 3px; margin: 1px"

    def boxes(symbols: Sequence[str]) -> str:
        shown = (escape(symbol[:30].replace(" ", "␣")) for symbol in symbols[:40])
        return "".join(f'<span style="{style}">{symbol}</span>' for symbol in shown)

    sides = {"source": data.sources, "tags": data.features, "target": data.targets}
    columns = {reading.table.unit: [str(entry.number) for entry in entries]}
    columns |= {name: list(map(boxes, rows)) for name, rows in sides.items() if rows}
    cell = '<{0} dir="auto" style="text-align: start; padding-right: 2em">{1}</{0}>'.format
    lines = ["".join(cell("th", name) for name in columns)]
    lines += ["".join(cell("td", x) for x in row) for row in zip(*columns.values(), strict=True)]
    body = "".join(f"<tr>{line}</tr>" for line in lines)
    summary = f'<p style="line-height: 1.5">{escape(reading.description)}</p>'
    return as_html(f'<b>What the model will see</b><table class="preview">{body}</table>{summary}')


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
        form.messages.value += note("To use this data, choose Run ▸ Run All Cells.", "success")

    options = [(f"{corpus} (comes with hardattn)", ""), *names]
    form.lay_out(labelled_menu("data", remember, options=options, value=picked), form.messages)
    display(form)
    return picked
