"""Executed notebooks as linked offline pages: an index, and beside it a folder with a page each."""

import json
import re
from collections.abc import Mapping, Sequence
from datetime import datetime
from html import escape
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

import nbformat
from pygments.formatters import HtmlFormatter

from hardattn.files import write_atomically
from hardattn.lab.runs.report_cells import cells_html, markdown_html, saved_views
from hardattn.lab.views.assets import offline_page, saved_script, style_sheet

_CONTENTS = "contents.json"
_NAVIGATION = re.compile(r'<nav class="pages">.*?</nav>')


class _Chapter(NamedTuple):
    """What the index says of a page. It is kept, so that a later run of others can list it too."""

    stem: str
    title: str
    question: str  # Markdown
    scores: list[str]
    written: str

    @property
    def address(self) -> str:
        return quote(f"{self.stem}.html")


def write_report(notebooks: Sequence[Path], scores: Sequence[str], path: Path) -> None:
    """Write the index to `path`. The pages of notebooks that ran earlier stay, and stay linked.

    A score that begins with the name of a notebook belongs to that notebook.
    """
    folder = path.with_suffix("")
    read = {notebook.stem: nbformat.read(notebook, as_version=4) for notebook in notebooks}
    fresh = [_chapter(stem, notebook, scores) for stem, notebook in read.items()]
    earlier = [chapter for chapter in _earlier_chapters(folder) if chapter.stem not in read]
    chapters = sorted(fresh + earlier) if earlier else fresh
    addresses = {f"{chapter.stem}.ipynb": chapter.address for chapter in chapters}

    for place, chapter in enumerate(chapters):
        page, links = folder / f"{chapter.stem}.html", _navigation(chapters, place, path.name)
        if chapter.stem in read:
            write_atomically(page, _page(chapter, read[chapter.stem], links, addresses))
        else:
            write_atomically(page, links.join(_NAVIGATION.split(page.read_text("utf-8"))).encode())
    write_atomically(folder / _CONTENTS, json.dumps(chapters).encode())
    unclaimed = [score for score in scores if not any(score in each.scores for each in fresh)]
    write_atomically(path, _index(chapters, earlier, unclaimed, quote(folder.name)))


def _chapter(stem: str, notebook: nbformat.NotebookNode, scores: Sequence[str]) -> _Chapter:
    opening = next((cell.source for cell in notebook.cells if cell.cell_type == "markdown"), "")
    title = re.search(r"^# +(.+)", opening, re.MULTILINE)
    question = re.search(r"^\*\*(.+?)\*\*", opening, re.MULTILINE | re.DOTALL)
    return _Chapter(
        stem,
        title[1] if title else stem,
        question[1] if question else "",
        [score for score in scores if re.match(rf"{re.escape(stem)}\b", score)],
        f"{datetime.now():%Y-%m-%d %H:%M}",
    )


def _earlier_chapters(folder: Path) -> list[_Chapter]:
    try:
        listed = [_Chapter(*each) for each in json.loads((folder / _CONTENTS).read_bytes())]
    except (OSError, ValueError, TypeError):  # the first report, or a list that is no use
        return []
    return [chapter for chapter in listed if (folder / f"{chapter.stem}.html").is_file()]


def _style() -> str:
    own = Path(__file__).with_name("report.css").read_text(encoding="utf-8")
    return HtmlFormatter().get_style_defs(".highlight") + own


def _navigation(chapters: Sequence[_Chapter], place: int, index: str) -> str:
    def neighbour(step: int, relation: str, label: str) -> str:
        if place + step not in range(len(chapters)):
            return "<span></span>"
        chapter = chapters[place + step]
        text = label.format(escape(chapter.title))
        return f'<a rel="{relation}" href="{chapter.address}">{text}</a>'

    home = f'<a href="../{quote(index)}">Contents</a>'
    links = neighbour(-1, "prev", "← {}") + home + neighbour(1, "next", "{} →")
    return f'<nav class="pages">{links}</nav>'


def _page(
    chapter: _Chapter, notebook: nbformat.NotebookNode, links: str, addresses: Mapping[str, str]
) -> bytes:
    views = saved_views(notebook)
    cells = cells_html(notebook, addresses)
    body = f'{links}<main><p class="file">{escape(chapter.stem)}.ipynb</p>{cells}</main>{links}'
    style = _style() + (style_sheet(*views) if views else "")
    return offline_page(chapter.title, style, body + "".join(map(saved_script, views)))


def _index(
    chapters: Sequence[_Chapter], earlier: Sequence[_Chapter], unclaimed: list[str], folder: str
) -> bytes:
    scores, entries = [_score_row(score, "") for score in unclaimed], []
    for chapter in chapters:
        age = f" <small>earlier run, {chapter.written}</small>" if chapter in earlier else ""
        scores += [_score_row(score, age) for score in chapter.scores]
        number = re.match(r"\d*", chapter.stem)
        entries.append(
            f'<li id="{escape(chapter.stem)}"><span>{number and number[0]}</span><div>'
            f'<a href="{folder}/{chapter.address}">{escape(chapter.title)}</a>{age}'
            f"{markdown_html(chapter.question, {})}</div></li>"
        )
    table = f'<h2>Test scores</h2><table class="scores">{"".join(scores)}</table>'
    body = (
        '<main class="prose"><h1>Hard-attention edit transducers</h1>'
        "<p>The notebooks as they ran, with their results. These pages need no Python and no "
        "network, and their explorers and error browsers work.</p>"
        f'{table if scores else ""}<h2>Notebooks</h2><ol class="chapters">{"".join(entries)}</ol>'
        "</main>"
    )
    return offline_page("hardattn report", _style(), body)


def _score_row(score: str, remark: str) -> str:
    name, _, figures = score.rpartition(": ")
    return f"<tr><th>{escape(name)}{remark}</th><td>{escape(figures)}</td></tr>"
