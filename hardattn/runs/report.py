"""Write executed notebooks as offline pages: an index, and beside it a folder with a page each.

The folder also holds the weights of the models that the pages' views run, each model once.
"""

import json
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

import nbformat
from nbformat import NotebookNode

from hardattn.data.outputs import Output
from hardattn.runs.catalogue import appendices
from hardattn.runs.report_cells import MACROS, STYLE, shown_cells, view_html
from hardattn.storage.files import locked, write_atomically
from hardattn.views.assets import (
    FOR_REPORT,
    SAVED_VIEW,
    SavedView,
    offline_page,
    saved_script,
    saved_style_sheet,
)
from hardattn.views.page_model import key_of
from hardattn.views.private_paths import without_paths

# A kernel that starts with this flag adds to each widget's output what the report needs to draw it.
KERNEL_FLAG = f"--{FOR_REPORT}.saves_views=True"
_CONTENTS, _MODELS = "contents.json", "models"
_NAVIGATION = re.compile(r'<nav class="pages">.*?</nav>', re.DOTALL)
_MODEL_KEY = re.compile(r'"model":"([0-9a-f]+)"')


class _Chapter(NamedTuple):
    """A page's entry in the index. It is saved, so that a run of other notebooks can list it."""

    stem: str
    title: str
    question: str  # This is Markdown.
    scores: list[str]
    written: str
    explorer: str = ""  # The HTML of the page's first explorer that runs a model, if it has one.

    @property
    def address(self) -> str:
        return quote(f"{self.stem}.html")

    @property
    def number(self) -> str:
        return re.findall(r"^\d*", self.stem)[0]


def check_report(notebooks: Sequence[Path], index: Path, overwrite: bool) -> None:
    """Raise `FileExistsError` if the report of these notebooks would replace a user's file."""
    names = _CONTENTS, *(f"{file.stem}.html" for file in (*notebooks, *appendices()))
    for file in (index, *(index.with_suffix("") / name for name in names)):
        Output(file, "report", overwrite).check()


def write_report(
    notebooks: Sequence[Path], scores: Mapping[str, str], index: Path, overwrite: bool = False
) -> None:
    """Write the report. The pages of notebooks that ran earlier stay, and stay linked.

    `scores` maps the stem of a notebook to the line that the index shows for it.
    """
    folder, scores = index.with_suffix(""), without_paths(scores, index.parent)
    cells = {file.stem: _cells_of(file, index.parent) for file in notebooks}
    fresh = [_chapter(stem, cells[stem], scores) for stem in cells]

    def write_page(file: Path, title: str, body: object, kinds: list[str], models: str) -> None:
        style = STYLE + (saved_style_sheet(*kinds) if kinds else "")
        body = str(body) + "".join(map(saved_script, kinds))
        page = offline_page(title, style, body, models_folder=models if kinds else "")
        Output(file, "report", overwrite).write(page)

    with locked(folder / _CONTENTS):
        earlier = [chapter for chapter in _earlier_chapters(folder) if chapter.stem not in cells]
        chapters = sorted(fresh + earlier) if earlier else fresh
        addresses = {f"{chapter.stem}.ipynb": chapter.address for chapter in chapters}
        addresses |= {file.name: f"{file.stem}.html" for file in appendices()}
        for file in appendices():
            links = MACROS.navigation(None, None, index.name)
            body = MACROS.appendix_page(file.read_text("utf-8"), links, addresses)
            write_page(folder / addresses[file.name], file.stem.title(), body, [], "")

        neighbours = zip([None, *chapters], chapters, [*chapters[1:], None], strict=False)
        for previous, chapter, following in neighbours:
            page = folder / f"{chapter.stem}.html"
            links = MACROS.navigation(previous, following, index.name)
            if chapter in earlier:
                relinked = str(links).join(_NAVIGATION.split(page.read_text("utf-8")))
                with suppress(FileExistsError):  # A page that the user has edited keeps its links.
                    Output(page, "report").write(relinked.encode())
                continue
            views = _views_in(cells[chapter.stem])
            for key, script in {k: s for view in views for k, s in view.models.items()}.items():
                write_atomically(folder / _MODELS / f"{key}.js", script.encode())
            body = MACROS.notebook_page(chapter.stem, cells[chapter.stem], links, addresses)
            write_page(page, chapter.title, body, sorted({each.view for each in views}), _MODELS)

        Output(folder / _CONTENTS, "report", overwrite).write(json.dumps(chapters).encode())
        opening = next((chapter for chapter in chapters if chapter.explorer), None)
        body = MACROS.index(chapters, earlier, folder.name, opening)
        models = quote(f"{folder.name}/{_MODELS}")
        write_page(index, "hardattn report", body, ["explorer"] if opening else [], models)
        _remove_unused_models(folder, index)


def _cells_of(notebook: Path, output_dir: Path) -> list[NotebookNode]:
    cells = shown_cells(nbformat.read(notebook, as_version=4))
    return nbformat.from_dict(without_paths(cells, output_dir))


def _views_in(cells: list[NotebookNode]) -> list[SavedView]:
    bundles = (output.get("data", {}) for cell in cells for output in cell.get("outputs", []))
    return [SavedView(**data[SAVED_VIEW]) for data in bundles if SAVED_VIEW in data]


def _chapter(stem: str, cells: list[NotebookNode], scores: Mapping[str, str]) -> _Chapter:
    opening = next((cell.source for cell in cells if cell.cell_type == "markdown"), "")
    title = re.search(r"^# +(.+)", opening, re.MULTILINE)
    question = re.search(r"^\*\*(.+?)\*\*", opening, re.MULTILINE | re.DOTALL)
    explorers = (each for each in _views_in(cells) if each.view == "explorer" and each.models)
    return _Chapter(
        stem,
        title[1] if title else stem,
        question[1] if question else "",
        [scores[stem]] if stem in scores else [],
        f"{datetime.now():%Y-%m-%d %H:%M}",
        next((view_html(each._asdict()) for each in explorers), ""),
    )


def _earlier_chapters(folder: Path) -> list[_Chapter]:
    try:
        listed = [_Chapter(*each) for each in json.loads((folder / _CONTENTS).read_bytes())]
    except (OSError, ValueError, TypeError):  # This is the first report, or the list is damaged.
        return []
    return [chapter for chapter in listed if (folder / f"{chapter.stem}.html").is_file()]


def _remove_unused_models(folder: Path, index: Path) -> None:
    """Delete the models that no page refers to. A model's file is named by its own checksum."""
    pages = (page.read_text("utf-8", errors="replace") for page in (index, *folder.glob("*.html")))
    used = {key for page in pages for key in _MODEL_KEY.findall(page)}
    for file in (folder / _MODELS).glob("*.js"):
        if file.stem not in used and file.stem == key_of(file.read_text("utf-8", errors="replace")):
            file.unlink()
