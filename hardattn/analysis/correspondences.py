"""Count what each source symbol becomes, and in which neighbourhood."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import pandas as pd

from hardattn.analysis.alignments import with_links
from hardattn.analysis.checks import require_edit_model
from hardattn.dataset import Links, RawDataset, linked_rows
from hardattn.transducer import Transducer

EDGE = "#"
_LONGEST_RUN = 3
_RARE_SHARE, _NEARLY_ALL = 0.05, 0.9
_FEWEST_FOR_A_RULE = 3
_NEIGHBOURS_NAMED, _EXAMPLES = 6, 3
_COLUMNS = "source target neighbourhood count share exception examples rows"
Symbols = tuple[str, ...]


class _Occurrence(NamedTuple):
    """A symbol, a run of symbols or a gap in one source, with what it becomes there."""

    source: Symbols
    target: Symbols
    before: str
    after: str
    row: int


def correspondences(model: Transducer, data: RawDataset) -> pd.DataFrame:
    """Tabulate what each source symbol, or short run of symbols, corresponds to.

    A run of two or three symbols is listed if it mostly becomes a single symbol, as English "ph"
    does. Rows with given links count with those, and unreachable rows are left out.

    Args:
        model: A trained model, which aligns the rows.
        data: The pairs to count.

    Returns:
        One row per correspondence, by source and then with the most frequent first. Those that
        occur only once, and so may be chance, come after all the others. The columns:
        `source` and `target`, as spaced symbols, with "" for a gap; `neighbourhood`, such as
        "_ {e, i}" for "before e or i", where # is the edge of the word; `count`; `share` of that
        source's occurrences; `exception`, which is True for a share below 5% that no neighbourhood
        explains; `examples`, a few sources; and `rows`, the indices of all the rows that have it.
        For data with tags, `neighbourhood` starts with the tags that a change needs, as in "PL".

    Raises:
        DataError: The model has no alignments, or the data lacks targets or tags.
    """
    return tabulate(with_links(require_edit_model(model, "correspondences"), data))


def tabulate(aligned: RawDataset) -> pd.DataFrame:
    """Return the table of `correspondences` for rows that have their links."""
    by_source: dict[Symbols, list[_Occurrence]] = defaultdict(list)
    for row, links in linked_rows(aligned).items():
        for each in _occurrences(aligned.sources[row], aligned.gold_targets[row], links, row):
            by_source[each.source].append(each)
    separator = " " * any(len(source[0]) > 1 for source in by_source if source)
    records = []
    for source, everywhere in sorted(by_source.items()):
        if len(source) > 1 and not _acts_as_one_symbol(everywhere):
            continue
        by_target = defaultdict(list)
        for each in everywhere:
            by_target[each.target].append(each)
        totals = _neighbours(everywhere)
        outcomes = sorted(by_target.items(), key=lambda outcome: (-len(outcome[1]), outcome[0]))
        # Most gaps stay empty. They count as neighbourhoods of insertions, but are not listed.
        total = len(everywhere) - (0 if source else len(by_target[()]))
        usual = "elsewhere" if len(outcomes) > 1 else "everywhere"
        for rank, (target, own) in enumerate(outcomes):
            if source or target:
                if rank and aligned.features:
                    where, is_rule = _tags_and_neighbourhood(own, everywhere, aligned)
                else:
                    where, is_rule = _neighbourhood(own, totals) if rank else (usual, True)
                rows, share = list(dict.fromkeys(each.row for each in own)), len(own) / total
                words = dict.fromkeys(separator.join(aligned.sources[row]) for row in rows)
                examples = ", ".join(list(words)[:_EXAMPLES])
                texts = " ".join(source), " ".join(target), where
                is_exception = share < _RARE_SHARE and not is_rule
                records.append((*texts, len(own), share, is_exception, examples, rows))
    table = pd.DataFrame(records, columns=_COLUMNS.split())
    return table.sort_values("count", key=lambda n: n == 1, kind="stable", ignore_index=True)


def _occurrences(
    source: list[str], target: list[str], links: Links, row: int
) -> Iterator[_Occurrence]:
    padded = [EDGE, *source, EDGE]
    becomes: list[Symbols] = [()] * len(source)
    inserted: list[Symbols] = [()] * (len(source) + 1)  # These stand before each source symbol.
    written = 0
    for s, t in [*links, (len(source), len(target))]:
        inserted[s], written = tuple(target[written:t]), t + 1
        if s < len(source):
            becomes[s] = (target[t],)
    for start in range(len(source) + 1):
        yield _Occurrence((), inserted[start], padded[start], padded[start + 1], row)
        outcome: Symbols = ()
        for end in range(start + 1, min(start + _LONGEST_RUN, len(source)) + 1):
            outcome += (inserted[end - 1] if end > start + 1 else ()) + becomes[end - 1]
            run = tuple(source[start:end])
            yield _Occurrence(run, outcome, padded[start], padded[end + 1], row)


def _acts_as_one_symbol(occurrences: list[_Occurrence]) -> bool:
    single = sum(len(each.target) == 1 for each in occurrences)
    return single >= _FEWEST_FOR_A_RULE and single > 2 / 3 * len(occurrences)


def _neighbours(occurrences: list[_Occurrence]) -> list[Counter[str]]:
    return [Counter(getattr(each, side) for each in occurrences) for side in ("before", "after")]


def _tags_and_neighbourhood(
    own: list[_Occurrence], everywhere: list[_Occurrence], data: RawDataset
) -> tuple[str, bool]:
    """Name the tags that an outcome needs, and any neighbours that explain it under those tags.

    The forms of one lemma share their neighbours, so a lemma counts only once.
    """

    def once(occurrences: list[_Occurrence]) -> list[_Occurrence]:
        return list({(*o[:4], *data.sources[o.row]): o for o in occurrences}.values())

    tags, lemmas = data.features or [], len({tuple(data.sources[each.row]) for each in own})
    counts = Counter(tag for each in own for tag in dict.fromkeys(tags[each.row]))
    shared = [tag for tag, count in counts.items() if count >= _NEARLY_ALL * len(own)]
    needed = [tag for tag in shared if not all(tag in row for row in tags)]
    where, is_rule = "", lemmas >= _FEWEST_FOR_A_RULE
    if is_rule:
        within = [each for each in everywhere if all(tag in tags[each.row] for tag in needed)]
        is_rule = len(own) >= _NEARLY_ALL * len(within)
        if not is_rule:
            where, is_rule = _neighbourhood(once(own), _neighbours(once(within)))
    parts = ";".join(needed), where if is_rule else "in some words"
    return ": ".join(filter(None, parts)), is_rule


def _neighbourhood(own: list[_Occurrence], totals: list[Counter[str]]) -> tuple[str, bool]:
    """Name the neighbours beside which this outcome is the usual one, on the more telling side.

    If those explain less than half of its occurrences, name its most frequent surroundings.
    The second result says whether the neighbourhood explains enough occurrences to be a rule.
    """
    choices = []
    for side, total, pattern in zip(("before", "after"), totals, ("{} _", "_ {}"), strict=True):
        counts = Counter(getattr(each, side) for each in own)
        usual = [symbol for symbol, n in counts.most_common() if 2 * n > total[symbol]]
        names = ", ".join(usual[:_NEIGHBOURS_NAMED] + ["…"] * (len(usual) > _NEIGHBOURS_NAMED))
        text = pattern.format(f"{{{names}}}" if len(usual) > 1 else names)
        choices.append((sum(counts[symbol] for symbol in usual), -len(usual), text))
    explained, _, text = max(choices)
    if 2 * explained > len(own):
        return text, explained >= _FEWEST_FOR_A_RULE
    surroundings = Counter(f"{each.before} _ {each.after}" for each in own)
    return surroundings.most_common(1)[0][0] + ", …" * (len(surroundings) > 1), False
