"""The form in which a user chooses a file of their own, and says how to read it."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from html import escape
from itertools import islice, pairwise
from pathlib import Path
from typing import Any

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
from hardattn.views.data_forms import LABELLED, FileControl, Form, as_html, note
from hardattn.views.downloads import has_a_user, show_downloads

_ROLES = [("source", "source"), ("target", "target"), ("tags", "features"), ("leave out", "")]
_SEPARATORS: list[tuple[str, Any]] = [
    ("characters", ""),
    ("between spaces", " "),
    *((f"between {m}", m) for m in ".-|+"),
]
_NO = "no"  # This stands for None, which a menu would take for "nothing is selected".
_MENUS: dict[str, list[tuple[str, Any]]] = {
    "sheet": [],
    "header_rows": [],
    "source_sep": _SEPARATORS,
    "target_sep": _SEPARATORS,
    "layout": [
        ("a row for each pair", "long"),
        ("a paradigm sheet", "wide"),
        ("a pronouncing dictionary", "cmudict"),
        ("a word list", "words"),
        ("aligned rows", "aligned"),
        ("CoNLL-U", "conllu"),
    ],
    "delimiter": [("tab", "\t"), ("comma", ","), ("semicolon", ";"), ("bar", "|"), ("space", " ")],
    "encoding": [(name, name) for name in ("utf-8", "utf-16", "cp1252", "cp1250", "cp1251")],
    "normalize": [*((form, form) for form in ("NFC", "NFD", "NFKC", "NFKD")), ("no", _NO)],
}
_LABELS = {"source_sep": "source symbols", "target_sep": "target symbols"}
_DETECT = ...  # This is the value of a menu that is left to detection.
_ROWS_SHOWN, _COLUMNS_SHOWN = 6, 200


class DataChooser(Form):
    """Choose a file, check and correct how it is read, and save that as a choice file."""

    def __init__(self) -> None:
        super().__init__("you choose a file of your own")
        self.path: Path | None = None
        self.chosen: dict[str, Any] = {}
        self.reading: Reading | None = None
        self._roles: list[Any] = []
        self._drawing = False
        self.file = FileControl(self, self._open)
        self.menus = {name: self._menu(name) for name in _MENUS}
        self.columns = widgets.HBox(layout={"overflow": "auto hidden"})
        self.preview, self.saved, self.link = widgets.HTML(), widgets.HTML(), widgets.Output()
        self.save = widgets.Button(description="Use this data", button_style="primary")
        self.save.on_click(self._save)
        menus, wrapped = list(self.menus.values()), {"flex_flow": "row wrap"}
        more = widgets.Accordion([widgets.HBox(menus[4:], layout=wrapped)], titles=["More options"])
        self.details = widgets.VBox(
            [widgets.HBox(menus[:4], layout=wrapped), more, self.columns],
            layout={"display": "none"},
        )
        self.save.disabled = True
        shown = self.messages, self.preview, self.save, self.saved, self.link
        self.children = [self.file, self.details, *shown]
        if picked := choices.picked_choice():
            with suppress(OSError, ValueError):
                self.file.show(choices.read_choice(picked)[0])

    def _menu(self, name: str) -> widgets.Dropdown:
        label = _LABELS.get(name, name.replace("_", " "))
        menu = widgets.Dropdown(description=label, **LABELLED)
        menu.observe(lambda change: self._change(name, change.new), "value")
        return menu

    def _open(self, path: Path) -> None:
        """Show a file as it was last saved, or else as it is detected."""
        self.path, self.chosen = path, {}
        for choice in filter(None, [*choices.saved_choices(), choices.picked_choice()]):
            with suppress(OSError, ValueError):
                file, options = choices.read_choice(choice)
                self.chosen = options if file.resolve() == path.resolve() else self.chosen
        self._draw()

    def _change(self, name: str, value: Any) -> None:
        if not self._drawing:
            # These options decide what the rows and columns are, so earlier roles are void.
            if name in ("sheet", "layout", "delimiter"):
                self.chosen.pop("columns", None)
            if name == "sheet":
                self.chosen.pop("header_rows", None)
            self.chosen.pop(name, None)
            self.chosen |= (
                {}
                if value is _DETECT
                else {name: None if (name, value) == ("normalize", _NO) else value}
            )
            self._draw()

    def _set_role(self, position: int, role: str) -> None:
        roles = [box.children[0].value or None for box in self.columns.children]
        if role == "source":  # There is one source, so the former one takes this column's role.
            former = self._roles[position] if position < len(self._roles) else None
            roles = [
                former if r == "source" and at != position else r for at, r in enumerate(roles)
            ]
        self.chosen["columns"] = roles + self._roles[len(roles) :]
        self._draw()

    def _draw(self) -> None:
        assert self.path is not None
        self.reading, table, header, sheets = None, None, [], []
        with self.reporting():
            sheets = sheet_names(self.path)
            given = {k: v for k, v in self.chosen.items() if k != "columns"}
            options = ReadOptions.from_dict(given, CONTROLS)
            table = open_table(self.path, options)
            header = header_rows(
                replace(table, numbered_rows=top_rows(table.rows).items(), guesses=[]),
                options,
                {},
                (),
            )
            if "source" not in self.chosen.get("columns", ["source"]):
                raise DataError("One column must be the source: choose it above.")
            reading = read_table(table, replace(options, columns=self.chosen.get("columns")))
            header, self.reading = reading.schema.header, reading
            if not reading.given:
                raise DataError("A model learns from targets: choose their column above.")
        self._drawing = True
        self._draw_menus(table, sheets)
        self._drawing = False
        self._draw_columns(table, header)
        self.details.layout.display = None
        self.preview.value = _preview(self.reading) if self.reading else ""
        self.save.disabled = not (self.reading and self.reading.given)
        self.saved.value = ""
        self.link.outputs = ()

    def _draw_menus(self, table: Table | None, sheets: list[str]) -> None:
        numbers = list(top_rows(table.rows)) if table and not table.headed else []
        own: dict[str, list[tuple[str, Any]]] = {
            "sheet": [(name, name) for name in sheets],
            "header_rows": [
                ("none", []),
                *((f"row {n}", [n]) for n in numbers),
                *((f"rows {a} and {b}", [a, b]) for a, b in pairwise(numbers)),
            ],
        }
        found: dict[str, Any] = {"sheet": table and table.sheet}
        if self.reading:
            found |= self.reading.layout._asdict() | {"header_rows": self.reading.schema.header}
        for name, menu in self.menus.items():
            entries, value = own.get(name, _MENUS[name]), self.chosen.get(name, _DETECT)
            value = _NO if value is None else value
            label = next((text for text, each in entries if each == found.get(name, _DETECT)), "")
            first = f"detected: {label}" if label and value is _DETECT else "detect"
            is_listed = value is _DETECT or any(each == value for _, each in entries)
            menu.options = [(first, _DETECT), *entries, *[(str(value), value)] * (not is_listed)]
            menu.value = value
        self.menus["sheet"].layout.display = None if sheets else "none"

    def _draw_columns(self, table: Table | None, header: list[int]) -> None:
        """Show each column's role above its heading and first cells."""
        for box in self.columns.children:
            for widget in (*box.children, box):
                widget.close()
        if table is None:
            self.columns.children = []
            return
        found = self.reading.schema.roles if self.reading else {}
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
        assert self.path is not None
        with self.reporting():
            choices.pick(path := choices.save_choice(self.path, self.chosen))
            self.saved.value = note(
                f"Saved as {path}. The notebooks in this folder now use this data. To see it "
                "below, choose Run ▸ Run All Cells.",
                "success",
            )
            with self.link:
                self.link.clear_output()
                show_downloads([path])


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
    picked = choices.picked_choice()
    names = [(path.name.removesuffix(choices.SUFFIX), path) for path in saved]
    form = Form("you pick the data")
    menu = widgets.Dropdown(
        options=[(f"{corpus} (comes with hardattn)", ""), *names], description="data", **LABELLED
    )
    menu.value = picked or ""

    def remember(change: Any) -> None:
        with form.reporting():
            choices.pick(change.new or None)
        form.messages.value += note("To use this data, choose Run ▸ Run All Cells.", "success")

    menu.observe(remember, "value")
    form.children = [menu, form.messages]
    display(form)
    return picked or ""
