"""Write alignments in three text formats, and read the first of them, aligned rows."""

import re
from collections.abc import Callable, Sequence

from hardattn.dataset import Links, RawDataset, place_of
from hardattn.errors import DataError
from hardattn.lattice.links import aligned_columns

GAP = "-"
_GAPS = {GAP, "–", "—", "−"}  # Word processors turn a hyphen between spaces into a dash.
_ESCAPE = re.compile(r"\\(u[0-9a-f]{4}|[s\\–—−-])")
_RESERVED_BY_PHONETISAURUS = re.compile(r"[}|\s]|^_$")


def without_gaps(row: Sequence[str]) -> list[str]:
    """Return the symbols of one side of an aligned row."""

    def unescaped(match: re.Match[str]) -> str:
        return chr(int(match[1][1:], 16)) if match[1][0] == "u" else match[1].replace("s", " ")

    return [_ESCAPE.sub(unescaped, cell) for cell in row if cell not in _GAPS]


def links_between(source: Sequence[str], target: Sequence[str], place: str) -> Links:
    """Return the links of an aligned row. `place` names the row in errors."""
    if len(source) != len(target):
        raise DataError(
            f"{place}: the source has {len(source)} symbols and gaps, but the target has "
            f"{len(target)}. An aligned row has as many on both sides, with spaces between them "
            f"and {GAP} for each gap, as in 'k n i g h t' and '- n aɪ - - t'."
        )
    links, s, t = [], 0, 0
    for above, below in zip(source, target, strict=True):
        if above not in _GAPS and below not in _GAPS:
            links.append((s, t))
        s, t = s + (above not in _GAPS), t + (below not in _GAPS)
    return links


def looks_aligned(sources: Sequence[str], targets: Sequence[str]) -> bool:
    """Return whether these cells are spaced, equally long row by row, and have gaps."""
    pairs = zip(sources, targets, strict=True)
    return all(len(a.split()) == len(b.split()) for a, b in pairs) and any(
        GAP in cell.split() and cell.strip() != GAP for cell in (*sources, *targets)
    )


def _escaped(symbol: str) -> str:
    if symbol in _GAPS:
        return "\\" + symbol
    symbol = re.sub(r"\\(?=[su\\–—−\s-])", r"\\\\", symbol).replace(" ", r"\s")
    return "".join(c if c.isprintable() or c > "\uffff" else f"\\u{ord(c):04x}" for c in symbol)


def aligned_sides(source: Sequence[str], target: Sequence[str], links: Links) -> list[str]:
    """Return the two sides of an aligned row, such as "k n i g h t" and "- n aɪ - - t"."""
    columns = aligned_columns(links, len(source), len(target))
    return [
        " ".join(GAP if (at := column[side]) is None else _escaped(word[at]) for column in columns)
        for side, word in enumerate((source, target))
    ]


def aligned_header(has_tags: bool) -> str:
    """Return the first line of a file of aligned rows."""
    return "\t".join(["source", "target", *["features"] * has_tags])


def aligned_line(data: RawDataset, row: int, links: Links) -> str:
    """Return one row as a line of a file of aligned rows."""
    tags = [";".join(data.features[row])] if data.features else []
    return "\t".join(aligned_sides(data.sources[row], data.gold_targets[row], links) + tags)


def _pharaoh_line(data: RawDataset, row: int, links: Links) -> str:
    return " ".join(f"{s}-{t}" for s, t in links)


def _phonetisaurus_line(data: RawDataset, row: int, links: Links) -> str:
    source, target = data.sources[row], data.gold_targets[row]
    for symbol in filter(_RESERVED_BY_PHONETISAURUS.search, source + target):
        raise DataError(
            f"{place_of(data, row)}: Phonetisaurus cannot hold the symbol {symbol!r}, because it "
            "reserves }, |, _ and white space. Replace the symbol, or use format='aligned'."
        )
    # An inserted symbol joins the link before it, or else the first link.
    source_of = {t: s for s, t in links}
    written: list[list[str]] = [[] for _ in source or "_"]
    s = links[0][0] if links else 0
    for t, symbol in enumerate(target):
        written[s := source_of.get(t, s)].append(symbol)
    pairs = zip(source or "_", written, strict=True)
    return " ".join(symbol + "}" + ("|".join(phones) or "_") for symbol, phones in pairs)


LINE_FORMATS: dict[str, Callable[[RawDataset, int, Links], str]] = {
    "aligned": aligned_line,
    "pharaoh": _pharaoh_line,
    "phonetisaurus": _phonetisaurus_line,
}
