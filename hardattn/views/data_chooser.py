"""The form in which a user chooses a file of their own, and says how to read it."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from html import escape
from itertools import islice, pairwise
from pathlib import Path
from typing import Any, Literal

import ipywidgets as widgets
from IPython.display import display

from hardattn.data import choices
from hardattn.data.formats import open_table, sheet_names
from hardattn.data.headings import header_rows, joined_headings, top_rows
from hardattn.data.options import CONTROLS, ReadOptions
from hardattn.data.reader import read_table
from hardattn.data.reading import Reading
from hardattn.data.table import Table, cell_at
from hardattn.dataset import column_letters
from hardattn.errors import DataError
from hardattn.views.data_forms import FileControl, Form, as_html, labelled_menu, note
from hardattn.views.downloads import downloads_output, has_a_user

_ROLES = [("source", "source"), ("target", "target"), ("tags", "features"), ("leave out", "")]
_SEPARATORS = {"characters": "", "between spaces": " "} | {f"between {m}": m for m in ".-|+"}
# Each menu sets one option of `read_dataset`, and maps its labels to that option's values.
_MENUS: dict[str, Mapping[str, Any]] = {
    "sheet": {},
    "header_rows": {},
    "source_sep": _SEPARATORS,
    "target_sep": _SEPARATORS,
    "layout": {
        "a row for each pair": "long",
        "a paradigm sheet": "wide",
        "a pronouncing dictionary": "cmudict",
        "a word list": "words",
        "aligned rows": "aligned",
        "CoNLL-U": "conllu",
    },
    "delimiter": {"tab": "\t", "comma": ",", "semicolon": ";", "bar": "|", "space": " "},
    "encoding": {name: name for name in ("utf-8", "utf-16", "cp1252", "cp1250", "cp1251")},
    "normalize": {"NFC": "NFC", "NFD": "NFD", "NFKC": "NFKC", "NFKD": "NFKD", "no": None},
}
# These options decide what the rows and columns are, so changing one resets the options listed.
_RESETS = {"sheet": ["columns", "header_rows"], "layout": ["columns"], "delimiter": ["columns"]}
_ROWS_SHOWN, _COLUMNS_SHOWN = 6, 200


class DataChooser(Form):
    """Choose a file, check and correct how it is read, and save that as a choice file."""

    def __init__(self) -> None:
        super().__init__("you choose a file of your own")
        self.path = Path()
        self.chosen: dict[str, Any] = {}  # The options that are not left to detection.
        self._roles: list[Any] = []
        self._drawing = False
        self.file = FileControl(self, self._open)
        self.menus = {name: self._menu(name) for name in _MENUS}
        self.columns = widgets.HBox(layout={"overflow": "auto hidden"})
        self.preview = widgets.HTML()
        self.save = widgets.Button(description="Use this data", button_style="primary")
        self.save.on_click(self._save)
        self.save.disabled = True
        menus, wrapped = list(self.menus.values()), {"flex_flow": "row wrap"}
        more = widgets.Accordion([widgets.HBox(menus[4:], layout=wrapped)], titles=["More options"])
        details = [widgets.HBox(menus[:4], layout=wrapped), more, self.columns]
        self.details = widgets.VBox(details, layout={"display": "none"})
        shown = self.messages, self.preview, self.save, self.results
        self.children = [self.file, self.details, *shown]
        if picked := choices.picked_choice():
            with suppress(OSError, ValueError):
                self.file.show(choices.read_choice(picked)[0])

    def _menu(self, name: str) -> widgets.Dropdown:
        label = name.replace("_sep", " symbols").replace("_", " ")
        return labelled_menu(label, partial(self._change, name))

    def _open(self, path: Path) -> None:
        """Show a file as it was last saved, or else as it is detected."""
        self.path, self.chosen = path, {}
        for choice in filter(None, [*choices.saved_choices(), choices.picked_choice()]):
            with suppress(OSError, ValueError):
                file, options = choices.read_choice(choice)
                self.chosen = options if file.resolve() == path.resolve() else self.chosen
        self._draw()

    def _change(self, name: str, choice: dict[str, Any]) -> None:
        """Take a menu's new value, which is {name: value}, or {} for detection."""
        if not self._drawing:
            reset = [name, *_RESETS.get(name, [])]
            self.chosen = {k: v for k, v in self.chosen.items() if k not in reset} | choice
            self._draw()

    def _set_role(self, position: int, role: str) -> None:
        roles = self.chosen["columns"] = list(self._roles)
        if role == "source" and role in roles:  # The former source takes this column's role.
            roles[roles.index(role)] = roles[position]
        roles[position] = role or None
        self._draw()

    def _draw(self) -> None:
        reading, table, header, sheets = None, None, [], []
        with self.reporting():
            sheets = sheet_names(self.path)
            given = {k: v for k, v in self.chosen.items() if k != "columns"}
            options = ReadOptions.from_dict(given, CONTROLS)
            table = open_table(self.path, options)
            # If the table cannot be read, the columns still need their headings.
            top = replace(table, numbered_rows=top_rows(table.rows).items(), guesses=[])
            header = header_rows(top, options, {}, ())
            if "source" not in self.chosen.get("columns", ["source"]):
                raise DataError("One column must be the source: choose it above.")
            reading = read_table(table, replace(options, columns=self.chosen.get("columns")))
            header = reading.schema.header
            if not reading.given:
                raise DataError("A model learns from targets: choose their column above.")
        self._draw_menus(table, reading, sheets)
        self._draw_columns(table, reading.schema.roles if reading else {}, header)
        self.details.layout.display = None
        self.preview.value = _preview(reading) if reading else ""
        self.save.disabled = not (reading and reading.given)
        self.show_results()

    def _draw_menus(self, table: Table | None, reading: Reading | None, sheets: list[str]) -> None:
        numbers = list(top_rows(table.rows)) if table and not table.headed else []
        headers: dict[str, list[int]] = {"none": []} | {f"row {n}": [n] for n in numbers}
        headers |= {f"rows {a} and {b}": [a, b] for a, b in pairwise(numbers)}
        menus = _MENUS.copy()
        menus.update(sheet={name: name for name in sheets}, header_rows=headers)
        found: dict[str, Any] = {"sheet": table and table.sheet}
        if reading:
            found |= reading.layout._asdict() | {"header_rows": reading.schema.header}
        self._drawing = True
        for name, menu in self.menus.items():
            # A menu takes None for "nothing is selected", so each value is wrapped in a dict.
            entries = [(label, {name: value}) for label, value in menus[name].items()]
            choice = {name: self.chosen[name]} if name in self.chosen else {}
            if choice and all(each != choice for _, each in entries):
                entries.append((str(choice[name]), choice))
            detected = [label for label, each in entries if each.items() <= found.items()]
            first = f"detected: {detected[0]}" if detected and not choice else "detect"
            menu.options = [(first, {}), *entries]
            menu.value = choice
        self._drawing = False
        self.menus["sheet"].layout.display = None if sheets else "none"

    def _draw_columns(self, table: Table | None, found: dict[int, Any], header: list[int]) -> None:
        """Show each column's role, as chosen or else as `found`, above its first cells."""
        for box in self.columns.children:
            for widget in (*box.children, box):
                widget.close()
        if table is None:
            self.columns.children = []
            return
        roles: Any = self.chosen.get("columns")
        fits = isinstance(roles, list) and len(roles) == table.width
        self._roles = roles if fits else [found.get(at) for at in range(table.width)]
        headings = joined_headings([table.rows[number] for number in header])
        below = (row for number, row in table.rows.items() if not header or number > header[-1])
        rows, boxes = list(islice(below, 3)), []
        for at, role in enumerate(self._roles[:_COLUMNS_SHOWN]):
            label = f"column {column_letters(at)}"
            menu = widgets.Dropdown(
                options=_ROLES, value=role or "", tooltip=label, layout={"width": "8.5em"}
            )
            menu.observe(lambda change, at=at: self._set_role(at, change.new), "value")
            cells = [escape(cell_at(row, at)[:30]) or "&nbsp;" for row in (headings, *rows)]
            text = "<br>".join([f"<b>{cells[0] if headings else label}</b>", *cells[1:]])
            style = "white-space: nowrap; line-height: 1.5; overflow: hidden; width: 8.5em"
            sample = widgets.HTML(as_html(f'<div style="{style}">{text}</div>'))
            boxes.append(widgets.VBox([menu, sample], layout={"flex": "none"}))
        self.columns.children = boxes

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
    names = [(path.name.removesuffix(choices.SUFFIX), path) for path in saved]
    form = Form("you pick the data")

    def remember(choice: Path | Literal[""]) -> None:
        with form.reporting():
            choices.pick(choice or None)
        form.messages.value += note("To use this data, choose Run ▸ Run All Cells.", "success")

    options = [(f"{corpus} (comes with hardattn)", ""), *names]
    form.children = [labelled_menu("data", remember, options=options, value=picked), form.messages]
    display(form)
    return picked
