"""Executed notebooks as one HTML page that needs no network and no scripts."""

from collections.abc import Sequence
from html import escape
from pathlib import Path

import nbformat
from latex2mathml.converter import convert as mathml
from nbconvert import HTMLExporter
from nbconvert.filters.markdown_mistune import IPythonRenderer, MarkdownWithMath
from pygments.formatters import HtmlFormatter

from hardattn._files import write_atomically


class _MathMlRenderer(IPythonRenderer):
    """Browsers draw MathML themselves; MathJax would have to be fetched."""

    def block_math(self, body: str) -> str:
        return mathml(body, display="block")

    def inline_math(self, body: str) -> str:
        return mathml(body)


class _Exporter(HTMLExporter):
    def markdown2html(self, source: str) -> str:
        renderer = _MathMlRenderer(escape=False, exclude_anchor_links=True)
        return MarkdownWithMath(renderer=renderer).render(source)


def _as_html(path: Path) -> str:
    notebook = nbformat.read(path, as_version=4)
    # Without widget state, the exporter falls back to each widget's still picture.
    notebook.metadata.pop("widgets", None)
    # Those are the runner's own: the output folder's absolute path, for one.
    notebook.cells = [
        cell
        for cell in notebook.cells
        if "injected-parameters" not in cell.metadata.get("tags", [])
    ]
    for cell in notebook.cells:
        for output in cell.get("outputs", []):
            output.get("data", {}).pop("application/vnd.jupyter.widget-view+json", None)
    exporter = _Exporter(
        template_name="basic", exclude_input_prompt=True, exclude_output_prompt=True
    )
    return exporter.from_notebook_node(notebook)[0]


def write_report(notebooks: Sequence[Path], scores: Sequence[str], path: Path) -> None:
    style = Path(__file__).with_name("report.css").read_text(encoding="utf-8")
    style += HtmlFormatter().get_style_defs(".highlight")
    links = "".join(f'<li><a href="#{escape(n.stem)}">{escape(n.stem)}</a></li>' for n in notebooks)
    results = "".join(f"<li>{escape(score)}</li>" for score in scores)
    sections = "".join(f'<section id="{escape(n.stem)}">{_as_html(n)}</section>' for n in notebooks)
    page = (
        '<!DOCTYPE html><html lang="en"><head><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f"<title>hardattn report</title><style>{style}</style></head><body>"
        f"<h1>hardattn report</h1><h2>Test scores</h2><ul>{results}</ul>"
        f"<h2>Notebooks</h2><ul>{links}</ul>{sections}</body></html>"
    )
    write_atomically(path, page.encode())
