"""An executed notebook's cells as HTML that needs no network."""

import base64
import re
from collections.abc import Mapping
from html import escape
from urllib.parse import unquote, urlsplit

from latex2mathml.converter import convert
from nbconvert.filters.ansi import strip_ansi
from nbconvert.filters.markdown_mistune import IPythonRenderer, MarkdownWithMath
from nbformat import NotebookNode
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import get_lexer_by_name

from hardattn.lab.views.assets import SAVED_VIEW

_SUMMARY = re.compile(r"(?<=<summary>).*?(?=</summary>)", re.DOTALL)
# The converter would set "log P" as "logP".
_FUNCTION = re.compile(r"<m[io]>(?:log|exp|max|min)</m[io]>(?=<mi>)")
# The first holds the runner's own values, such as the output folder's absolute path.
_LEFT_OUT = {"injected-parameters", "papermill-error-cell-tag"}


def _mathml(latex: str, display: str) -> str:
    """Browsers draw MathML themselves; MathJax would have to be fetched."""
    # The converter knows this environment under another name only.
    known = latex.replace("{aligned}", "{split}")
    try:
        return _FUNCTION.sub(r'\g<0><mspace width="0.167em" />', convert(known, display=display))
    # Its errors share no base class, and a slip in one formula should not cost the report.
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
        # Markdown leaves HTML alone, but JupyterLab sets the formulas in it.
        def with_formulas(summary: re.Match[str]) -> str:
            return re.sub(r"\$(.+?)\$", lambda found: self.inline_math(found[1]), summary[0])

        return _SUMMARY.sub(with_formulas, html) + "\n"

    def codespan(self, text: str) -> str:
        code, file = super().codespan(text), f"{text}.ipynb"
        return self.link(code, file) if file in self.pages else code

    def link(self, text: str, url: str, title: str | None = None) -> str:
        """A link to a notebook goes to its page. No other file lies beside the report."""
        parts = urlsplit(url)
        if text.startswith("<a "):  # a notebook's name, already linked by `codespan`
            return text
        if page := self.pages.get(unquote(parts.path).removeprefix("./")):
            return super().link(text, page, title)
        return super().link(text, url, title) if parts.netloc or not parts.path else text


def markdown_html(
    source: str, pages: Mapping[str, str], attachments: dict[str, dict[str, str]] | None = None
) -> str:
    """`pages` maps the file names of notebooks to the addresses of their pages."""
    return MarkdownWithMath(renderer=_Renderer(pages, attachments or {})).render(source)


def cells_html(notebook: NotebookNode, pages: Mapping[str, str]) -> str:
    parts = []
    for cell in notebook.cells:
        if _LEFT_OUT.intersection(cell.metadata.get("tags", [])) or not cell.source.strip():
            continue
        if cell.cell_type == "markdown":
            prose = markdown_html(cell.source, pages, cell.get("attachments"))
            parts.append(f'<div class="prose">{prose}</div>')
        elif cell.cell_type == "code":
            parts.append(highlight(cell.source, get_lexer_by_name("python"), HtmlFormatter()))
            parts += [_output_html(output, pages) for output in _with_joined_streams(cell.outputs)]
    return "\n".join(parts)


def saved_views(notebook: NotebookNode) -> list[str]:
    """The kinds of view that the outputs hold answers for."""
    bundles = (each.get("data", {}) for cell in notebook.cells for each in cell.get("outputs", []))
    return sorted({data[SAVED_VIEW]["view"] for data in bundles if SAVED_VIEW in data})


def _with_joined_streams(outputs: list[NotebookNode]) -> list[NotebookNode]:
    """A kernel cuts printed text into pieces wherever its timer happens to fire."""
    joined: list[NotebookNode] = []
    for output in outputs:
        if joined and output.output_type == "stream" and joined[-1].get("name") == output.name:
            joined[-1] = NotebookNode({**output, "text": joined[-1].text + output.text})
        else:
            joined.append(output)
    return joined


def _output_html(output: NotebookNode, pages: Mapping[str, str]) -> str:
    if output.output_type == "stream":
        return _printed(output.text, output.name)
    if output.output_type == "error":
        return _printed(f"{output.ename}: {output.evalue}", "stderr")
    data = output.data
    if SAVED_VIEW in data:
        return f'<div class="view">{_picture(output)}{data[SAVED_VIEW]["html"]}</div>'
    if "text/markdown" in data:
        return f'<div class="prose">{markdown_html(data["text/markdown"], pages)}</div>'
    if "text/latex" in data:
        return f'<div class="prose">{markdown_html(data["text/latex"], pages)}</div>'
    shown = data.get("text/html") or _picture(output)
    return f'<div class="output">{shown}</div>' if shown else _printed(data.get("text/plain", ""))


def _picture(output: NotebookNode) -> str:
    for kind in ("image/svg+xml", "image/png", "image/jpeg"):
        if content := output.data.get(kind):
            # An SVG written into the page would impose its style sheet on all the others.
            encoded = base64.b64encode(content.encode()).decode() if "svg" in kind else content
            width = output.get("metadata", {}).get(kind, {}).get("width")
            size = f' width="{width}"' if width else ""
            alt = escape(output.data.get("text/plain", "").strip("<>"))
            return f'<img src="data:{kind};base64,{encoded}" alt="{alt}"{size}>'
    return ""


def _printed(text: str, stream: str = "stdout") -> str:
    # Of a line that was overwritten, as by a progress bar, only the last state shows.
    lines = (line.rstrip("\r").rpartition("\r")[2] for line in strip_ansi(text).split("\n"))
    shown = "\n".join(lines).rstrip()
    return f'<pre class="output {stream}">{escape(shown)}</pre>' if shown else ""
