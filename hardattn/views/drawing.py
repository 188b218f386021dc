"""A frame of the lattice as SVG: source down, target across."""

import math
from html import escape

from hardattn.lattice.actions import Action
from hardattn.lattice.lattice import Lattice
from hardattn.views.labels import COLOURS, LETTERS, source_labels, visible
from hardattn.views.stages import Arc, Frame

_COLUMN, _ROW, _LEFT, _TOP, _RADIUS = 50, 40, 96, 58, 4.5
_LEGEND_WIDTH, _LEGEND_HEIGHT = 410, 52
_PARALLEL = [(Action.COPY_SHIFT, Action.SUBSTITUTION), (Action.COPY, Action.INSERTION)]
_BOW = 10
_FAINTEST_LETTER = 0.1


def _point(i: float, j: float) -> tuple[float, float]:
    return _LEFT + j * _COLUMN, _TOP + i * _ROW


def _text(x: float, y: float, text: str, style: str) -> str:
    return f'<text x="{x:.1f}" y="{y:.1f}" dy="0.35em" {style}>{escape(text)}</text>'


def _axes(lattice: Lattice) -> list[str]:
    faint = 'fill="#767676" font-size="10"'
    parts = [_text(18, _TOP - 20, "i", faint), _text(_LEFT - 24, _TOP - 20, "j", faint)]
    labels = [*source_labels(lattice.source), "end"]
    for i, label in enumerate(labels):
        y = _point(i, 0)[1]
        is_symbol = 1 <= i <= len(lattice.source)
        style = (
            'font-size="17"' if is_symbol else 'fill="#767676" font-size="12" font-style="italic"'
        )
        parts += [_text(18, y, str(i), faint), _text(_LEFT - 44, y, label, style)]
    for j in range(len(lattice.target) + 1):
        parts.append(_text(_point(0, j)[0], _TOP - 20, str(j), faint))
    for j, symbol in enumerate(lattice.target):
        # Between two columns, above the arcs that write it.
        parts.append(_text(_point(0, j + 0.5)[0], _TOP - 36, visible(symbol), 'font-size="17"'))
    return parts


def _bow(arc: Arc, frame: Frame) -> float:
    """Arcs are straight, unless two join the same cells: those bow to opposite sides."""
    i, j, action = arc
    for twins in _PARALLEL:
        if action in twins and all((i, j, twin) in frame.arcs for twin in twins):
            return _BOW if action == twins[0] else -_BOW
    return 0


def _arc(arc: Arc, mass: float, bow: float) -> str:
    i, j, action = arc
    (x0, y0), (x1, y1) = _point(i, j), _point(i + action.advances, j + action.writes)
    length = math.hypot(x1 - x0, y1 - y0)

    def aside(distance: float) -> tuple[float, float]:
        return (
            (x0 + x1) / 2 + distance * (y1 - y0) / length,
            (y0 + y1) / 2 - distance * (x1 - x0) / length,
        )

    x, y = aside(bow)
    drawn = (
        f'<path d="M{x0} {y0}Q{x:.1f} {y:.1f} {x1} {y1}" fill="none" stroke="{COLOURS[action]}" '
        f'stroke-width="{0.8 + 5.2 * mass:.2f}" opacity="{0.5 + 0.5 * mass:.2f}">'
        f"<title>{action.label} at ({i}, {j})</title></path>"
    )
    if mass >= _FAINTEST_LETTER:
        style = f'fill="{COLOURS[action]}" font-size="11" font-weight="bold"'
        side = -1 if bow < 0 or action == Action.DELETE else 1
        gap = 5 + 3 * mass + 3.5 * len(LETTERS[action])
        drawn += _text(*aside(bow / 2 + side * gap), LETTERS[action], style)
    return drawn


def _legend(top: float) -> list[str]:
    parts = []
    for action, place in zip(Action, [0, 1, 2, 4, 5], strict=True):
        x, y = 18 + 128 * (place % 3), top + 18 * (place // 3)
        arrow = "→" if not action.advances else "↘" if action.writes else "↓"
        style = f'fill="{COLOURS[action]}" font-size="12" text-anchor="start"'
        parts.append(_text(x, y, f"{arrow} {action.label} ({LETTERS[action]})", style))
    return parts


def draw(lattice: Lattice, frame: Frame) -> str:
    """A self-contained SVG on white, legible under a light or a dark theme."""
    m, n = len(lattice.source), len(lattice.target)
    right, bottom = _point(m + 2, n)
    width, height = max(right + 30, _LEGEND_WIDTH), bottom + 14 + _LEGEND_HEIGHT
    parts = [f'<rect width="{width}" height="{height}" fill="white"/>']
    if frame.row is not None:
        y = _point(frame.row - 0.5, 0)[1]
        parts.append(f'<rect y="{y}" width="{width}" height="{_ROW}" fill="#fdf6d8"/>')
    parts += _axes(lattice)
    parts += [_arc(arc, mass, _bow(arc, frame)) for arc, mass in frame.arcs.items()]
    for cell in [*((i, j) for i in range(m + 2) for j in range(n + 1)), (m + 2, n)]:
        x, y = _point(*cell)
        grey = round(255 * (1 - min(1.0, frame.shades.get(cell, 0.0))))
        outline = "#555" if cell in frame.shades else "#ccc"
        parts.append(
            f'<circle cx="{x}" cy="{y}" r="{_RADIUS}" fill="rgb({grey},{grey},{grey})" '
            f'stroke="{outline}"/>'
        )
        if cell == frame.cell:
            parts.append(f'<circle cx="{x}" cy="{y}" r="9" fill="none" stroke="black"/>')
    parts += _legend(bottom + 30)
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
        f'viewBox="0 0 {width} {height}" role="img" aria-label="Edit lattice" '
        f'font-family="sans-serif" text-anchor="middle" fill="#222">{"".join(parts)}</svg>'
    )
