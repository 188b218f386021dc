"""The filters with which the report's template turns cells into HTML that needs no network."""

import base64
import re
from collections.abc import Mapping
from html import escape
from typing import Any
from urllib.parse import unquote, urlsplit

from latex2mathml.converter import convert
from nbconvert.filters.ansi import strip_ansi
from nbconvert.filters.markdown_mistune import IPythonRenderer, MarkdownWithMath
from nbformat import NotebookNode
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import get_lexer_by_name

from hardattn.runs.report_views import view_html
from hardattn.views.assets import SavedView

_SUMMARY = re.compile(r"(?<=<summary>).*?(?=</summary>)", re.DOTALL)
# These functions need a space after them, or "log P" would be typeset as "logP".
_FUNCTION = re.compile(r"<m[io]>(?:log|exp|max|min)</m[io]>(?=<mi>)")
# Python prints a warning between the place in the code and a copy of that line.
_WARNING = re.compile(r"^.*?:\d+: (\w*Warning: .*)(?:\n  \S.*)?", re.MULTILINE)
# papermill adds the cells with these tags.
_LEFT_OUT = {"injected-parameters", "papermill-error-cell-tag"}


def _mathml(latex: str, display: str) -> str:
    """Convert a formula to MathML, which browsers draw without fetching MathJax."""
    # The converter knows the aligned environment only under the name split.
    known = latex.replace("{aligned}", "{split}")
    try:
        return _FUNCTION.sub(r'\g<0><mspace width="0.167em" />', convert(known, display=display))
    # The converter's errors share no base class, and one bad formula must not stop the report.
    except Exception:
        return f"<code>{escape(latex)}</code>"


class _Renderer(IPythonRenderer):
    def __init__(self, pages: Mapping[str, str], attachments: dict[str, dict[str, str]]) -> None:
        super().__init__(escape=False, exclude_anchor_links=True, attachments=attachments)
        self.pages = pages

    def block_math(self, body: str) -> str:
        return _mathml(body, "block")

    def inline_math(self, body: str) -> str:
        return _mathml(body, "inline")

    def latex_environment(self, name: str, body: str) -> str:
        return _mathml(rf"\begin{{{name}}}{body}\end{{{name}}}", "block")

    def block_html(self, html: str) -> str:
        # Markdown leaves HTML alone, but JupyterLab typesets the formulas in it, so we do too.
        def with_formulas(summary: re.Match[str]) -> str:
            return re.sub(r"\$(.+?)\$", lambda found: self.inline_math(found[1]), summary[0])

        return _SUMMARY.sub(with_formulas, html) + "\n"

    def codespan(self, text: str) -> str:
        code, file = super().codespan(text), f"{text}.ipynb"
        return self.link(code, file) if file in self.pages else code

    def link(self, text: str, url: str, title: str | None = None) -> str:
        """Link a file to its page. Drop links to local files that the report lacks."""
        parts = urlsplit(url)
        if text.startswith("<a "):  # `codespan` has already linked this notebook's name.
            return text
        if page := self.pages.get(unquote(parts.path).removeprefix("./")):
            return super().link(text, page, title)
        return super().link(text, url, title) if parts.netloc or not parts.path else text


def _markdown(
    source: str, pages: Mapping[str, str], attachments: dict[str, dict[str, str]] | None = None
) -> str:
    """Convert Markdown to HTML. `pages` maps file names to the addresses of their pages."""
    return MarkdownWithMath(renderer=_Renderer(pages, attachments or {})).render(source)


def shown_cells(notebook: NotebookNode) -> list[NotebookNode]:
    """Return the cells that belong on a notebook's page."""
    cells = (cell for cell in notebook.cells if cell.source.strip())
    return [cell for cell in cells if _LEFT_OUT.isdisjoint(cell.metadata.get("tags", []))]


def _join_streams(outputs: list[NotebookNode]) -> list[NotebookNode]:
    """Join consecutive pieces of printed text, which a kernel splits at arbitrary points."""
    joined: list[NotebookNode] = []
    for output in outputs:
        if joined and output.output_type == "stream" and joined[-1].get("name") == output.name:
            joined[-1] = NotebookNode({**output, "text": joined[-1].text + output.text})
        else:
            joined.append(output)
    return joined


def _picture(output: NotebookNode) -> tuple[str | None, dict[str, Any]]:
    """Return the data URL of an output's image, or None, and its metadata such as `alt`."""
    for kind in ("image/svg+xml", "image/png", "image/jpeg"):
        if content := output.data.get(kind):
            # An SVG written into the page would impose its style sheet on all the others.
            encoded = base64.b64encode(content.encode()).decode() if "svg" in kind else content
            return f"data:{kind};base64,{encoded}", output.get("metadata", {}).get(kind, {})
    return None, {}


def _final_text(text: str) -> str:
    """Return printed text without colours, the places of warnings or a bar's earlier states."""
    lines = (line.rstrip("\r").rpartition("\r")[2] for line in strip_ansi(text).split("\n"))
    return _WARNING.sub(r"\1", "\n".join(lines)).rstrip()


FILTERS: dict[str, Any] = {
    "final_text": _final_text,
    "highlight": lambda code: highlight(code, get_lexer_by_name("python"), HtmlFormatter()),
    "join_streams": _join_streams,
    "markdown": _markdown,
    "picture": _picture,
    "view": lambda saved: view_html(SavedView(**saved)),
}
