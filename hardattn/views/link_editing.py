"""Turn a pair's links into the explorer's two rows of symbols, and into pins of its lattice."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from rapidfuzz.distance import Levenshtein

from hardattn.dataset import Links
from hardattn.lattice.lattice import Lattice
from hardattn.lattice.links import aligned_columns, link_mask, links_of_path
from hardattn.views.labels import visible
from hardattn.views.trace import Trace


def trace_alignment(source: Sequence[str], target: Sequence[str], links: Links) -> Trace:
    """Return a pair's symbols, and the columns in which its links arrange them."""
    return {
        "source": list(map(visible, source)),
        "target": list(map(visible, target)),
        "columns": aligned_columns(links, len(source), len(target)),
    }


def best_links(lattice: Lattice) -> Links | None:
    """Return the links of the best path, or None if there is no path."""
    path = lattice.best_path()
    return path and links_of_path([step.action for step in path.steps])


def links_by_edit_distance(source: Sequence[str], target: Sequence[str]) -> Links:
    """Return the links of a shortest edit script, for a pair that the model cannot align."""
    blocks = Levenshtein.opcodes(source, target).as_list()
    linked = [(s, end, t) for kind, s, end, t, _ in blocks if kind in ("equal", "replace")]
    return [(s + k, t + k) for s, end, t in linked for k in range(end - s)]


def toggled(links: Links, s: int, t: int) -> Links:
    """Remove the link (s, t), or add it in place of the links that it would cross or touch."""
    others = [link for link in links if (link[0] - s) * (link[1] - t) > 0]
    return others if (s, t) in links else sorted([*others, (s, t)])


def pins_for(lattice: Lattice, links: Links) -> list[dict[str, Any]] | None:
    """Return the pins that make the best path spell `links`, or None if no path spells them."""
    mask = link_mask(links, len(lattice.source), len(lattice.target))
    wanted = replace(lattice, arcs=lattice.arcs + mask[:, :, None]).best_path()
    free = lattice.best_path()
    if wanted is None or free is None:
        return None
    # Where the two paths agree, no pin is needed: any stretch of a best path is itself the best.
    steps = [step for step in wanted.steps if step not in free.steps]
    return [{"kind": "pin", "i": i, "j": j, "action": int(action)} for i, j, _, action in steps]
