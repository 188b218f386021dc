"""Turn the cells of a notebook into HTML that needs no network."""

import base64
import re
from collections.abc import Mapping
from html import escape
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

from jinja2 import Environment, PackageLoader
from latex2mathml.converter import convert
from nbconvert.filters.ansi import strip_ansi
from nbconvert.filters.markdown_mistune import IPythonRenderer, MarkdownWithMath
from nbconvert.preprocessors import CoalesceStreamsPreprocessor
from nbformat import NotebookNode
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import get_lexer_by_name

from hardattn.views.assets import SAVED_VIEW, render

_SUMMARY = re.compile(r"(?<=<summary>).*?(?=</summary>)", re.DOTALL)
# These functions need a space after them, or "log P" would be typeset as "logP".
_FUNCTION = re.compile(r"<m[io]>(?:log|exp|max|min)</m[io]>(?=<m[in]>)")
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
    # This joins the pieces of printed text, and keeps only the last state of a progress bar.
    CoalesceStreamsPreprocessor().preprocess(notebook, {})
    cells = (cell for cell in notebook.cells if cell.source.strip())
    return [cell for cell in cells if _LEFT_OUT.isdisjoint(cell.metadata.get("tags", []))]


def view_html(saved: dict[str, Any]) -> str:
    """Return a view's still picture and its data, which the page's script turns into the view."""
    return render("saved_view", **saved)


def _picture(output: NotebookNode) -> tuple[str | None, dict[str, Any]]:
    """Return the data URL of an output's image, or None, and its metadata such as `alt`."""
    for kind in ("image/svg+xml", "image/png", "image/jpeg"):
        if content := output.data.get(kind):
            # An SVG written into the page would impose its style sheet on all the others.
            encoded = base64.b64encode(content.encode()).decode() if "svg" in kind else content
            return f"data:{kind};base64,{encoded}", output.get("metadata", {}).get(kind, {})
    return None, {}


def _final_text(text: str) -> str:
    """Return printed text without its colours, and its warnings without their place in the code."""
    return _WARNING.sub(r"\1", strip_ansi(text)).rstrip()


_ENVIRONMENT = Environment(loader=PackageLoader(__package__, "."), autoescape=True)
_ENVIRONMENT.filters |= {
    "final_text": _final_text,
    "highlight": lambda code: highlight(code, get_lexer_by_name("python"), HtmlFormatter()),
    "markdown": _markdown,
    "picture": _picture,
    "view": view_html,
}
MACROS: Any = _ENVIRONMENT.get_template("report.html.jinja").make_module({"SAVED_VIEW": SAVED_VIEW})
STYLE = "".join(
    f"@media (prefers-color-scheme: {scheme}) {{"
    f"{HtmlFormatter(style=style).get_style_defs('.highlight')}}}"
    for scheme, style in {"light": "default", "dark": "github-dark"}.items()
) + Path(__file__).with_name("report.css").read_text("utf-8")
