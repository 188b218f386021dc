"""Write executed notebooks as offline pages: an index, and beside it a folder with a page each."""

import json
import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import quote

import jinja2
import nbformat
from pygments.formatters import HtmlFormatter

from hardattn.data.outputs import Output
from hardattn.runs.catalogue import appendices
from hardattn.runs.report_cells import FILTERS, shown_cells
from hardattn.runs.report_views import (
    MODELS,
    remove_unused_models,
    saved_views,
    view_html,
    write_models,
)
from hardattn.storage.files import locked
from hardattn.views.assets import SAVED_VIEW, offline_page, saved_script, saved_style_sheet
from hardattn.views.private_paths import without_paths

_CONTENTS = "contents.json"
_NAVIGATION = re.compile(r'<nav class="pages">.*?</nav>', re.DOTALL)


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


def check_report(notebooks: Sequence[Path], path: Path, overwrite: bool) -> None:
    """Raise `FileExistsError` if the report of these notebooks would replace a user's file."""
    names = _CONTENTS, *(f"{file.stem}.html" for file in (*notebooks, *appendices()))
    for file in (path, *(path.with_suffix("") / name for name in names)):
        _output(file, overwrite).check()


def write_report(
    notebooks: Sequence[Path], scores: Sequence[str], path: Path, overwrite: bool = False
) -> None:
    """Write the index to `path`. The pages of notebooks that ran earlier stay, and stay linked.

    A score that begins with the name of a notebook belongs to that notebook.
    """
    read = {notebook.stem: nbformat.read(notebook, as_version=4) for notebook in notebooks}
    for notebook in read.values():
        notebook.cells = nbformat.from_dict(without_paths(notebook.cells, path.parent))
    with locked(path.with_suffix("") / _CONTENTS):
        _write_pages(read, without_paths(scores, path.parent), path, overwrite)


def _write_pages(
    read: dict[str, nbformat.NotebookNode], scores: Sequence[str], path: Path, overwrite: bool
) -> None:
    folder, parts = path.with_suffix(""), _template()
    fresh = [_chapter(stem, notebook, scores) for stem, notebook in read.items()]
    earlier = [chapter for chapter in _earlier_chapters(folder) if chapter.stem not in read]
    chapters = sorted(fresh + earlier) if earlier else fresh
    addresses = {f"{chapter.stem}.ipynb": chapter.address for chapter in chapters}
    addresses |= {file.name: f"{file.stem}.html" for file in appendices()}
    for file in appendices():
        links = parts.navigation(None, None, path.name)
        body = parts.appendix_page(file.read_text("utf-8"), links, addresses)
        _output(folder / addresses[file.name], overwrite).write(
            _page(file.stem.title(), body, [], "")
        )
    write_models((view for notebook in read.values() for view in saved_views(notebook)), folder)

    for previous, chapter, following in zip(
        [None, *chapters], chapters, [*chapters[1:], None], strict=False
    ):
        page, links = (
            folder / f"{chapter.stem}.html",
            parts.navigation(previous, following, path.name),
        )
        if chapter.stem in read:
            notebook = read[chapter.stem]
            views = sorted({each.view for each in saved_views(notebook)})
            body = parts.notebook_page(chapter.stem, shown_cells(notebook), links, addresses)
            _output(page, overwrite).write(_page(chapter.title, body, views, MODELS))
        else:
            relinked = str(links).join(_NAVIGATION.split(page.read_text("utf-8")))
            with suppress(FileExistsError):  # A page that the user has edited keeps its old links.
                _output(page, overwrite=False).write(relinked.encode())
    _output(folder / _CONTENTS, overwrite).write(json.dumps(chapters).encode())
    others = [score for score in scores if not any(score in each.scores for each in fresh)]
    opening = next((chapter for chapter in chapters if chapter.explorer), None)
    index = parts.index(chapters, earlier, others, folder.name, opening)
    views, models = ["explorer"] if opening else [], quote(f"{folder.name}/{MODELS}")
    _output(path, overwrite).write(_page("hardattn report", index, views, models))
    remove_unused_models(folder, path)


def _page(title: str, body: object, views: Sequence[str], models: str) -> bytes:
    """Return a page with what its kinds of view need. `models` is the address of the models."""
    if not views:
        return offline_page(title, _style(), str(body))
    style, scripts = _style() + saved_style_sheet(*views), "".join(map(saved_script, views))
    return offline_page(title, style, str(body) + scripts, models_folder=models)


def _template() -> Any:
    """Return the macros of the report's template."""
    environment = jinja2.Environment(loader=jinja2.PackageLoader(__package__, "."), autoescape=True)
    environment.filters |= FILTERS
    return environment.get_template("report.html.jinja").make_module({"SAVED_VIEW": SAVED_VIEW})


def _output(path: Path, overwrite: bool) -> Output:
    return Output(path, "report", overwrite)


def _chapter(stem: str, notebook: nbformat.NotebookNode, scores: Sequence[str]) -> _Chapter:
    opening = next((cell.source for cell in notebook.cells if cell.cell_type == "markdown"), "")
    title = re.search(r"^# +(.+)", opening, re.MULTILINE)
    question = re.search(r"^\*\*(.+?)\*\*", opening, re.MULTILINE | re.DOTALL)
    explorers = (each for each in saved_views(notebook) if each.view == "explorer" and each.models)
    return _Chapter(
        stem,
        title[1] if title else stem,
        question[1] if question else "",
        [score for score in scores if re.match(rf"{re.escape(stem)}\b", score)],
        f"{datetime.now():%Y-%m-%d %H:%M}",
        next(map(view_html, explorers), ""),
    )


def _earlier_chapters(folder: Path) -> list[_Chapter]:
    try:
        listed = [_Chapter(*each) for each in json.loads((folder / _CONTENTS).read_bytes())]
    except (OSError, ValueError, TypeError):  # This is the first report, or the list is damaged.
        return []
    return [chapter for chapter in listed if (folder / f"{chapter.stem}.html").is_file()]


def _style() -> str:
    own = Path(__file__).with_name("report.css").read_text(encoding="utf-8")
    code = (
        f"@media (prefers-color-scheme: {scheme}) {{"
        f"{HtmlFormatter(style=style).get_style_defs('.highlight')}}}"
        for scheme, style in {"light": "default", "dark": "github-dark"}.items()
    )
    return "".join(code) + own
