"""Put the guesses in the order in which to check them, and say how many are likely wrong."""

from collections import Counter
from itertools import accumulate

from hardattn.data.answers import Answer, answer_rows
from hardattn.data.headings import DECISION

_FIRST_CHECKS = (20, 50, 100)
# A checked form teaches the model about its lemma, so each further guess for it is worth less.
_WORTH_OF_A_REPEAT = 0.7


def checking_order(answers: list[Answer]) -> list[int]:
    """Return the positions of the unchecked answers, from the least sure, spread over the lemmas.

    Gaps whose answer is withheld are spread over their tags, since a few forms fill the others.
    """
    doubts = {at: _doubt(a) for at, a in enumerate(answers) if a.confidence is not None}
    earlier, worth = Counter[str](), {}
    for at in sorted(doubts, key=lambda at: -doubts[at]):
        entry = answers[at].entry
        group = entry.source if answers[at].ranked else entry.tags
        worth[at] = doubts[at] * _WORTH_OF_A_REPEAT ** earlier[group]
        earlier[group] += 1
    return sorted(worth, key=lambda at: -worth[at])


def in_checking_order(answers: list[Answer]) -> list[Answer]:
    """Return the answers at the positions of `checking_order`."""
    return [answers[at] for at in checking_order(answers)]


def outlook(ordered: list[Answer]) -> str:
    """Say how many of these guesses are likely wrong, and how many of those come first."""
    caught = list(accumulate((_doubt(a) if a.ranked else 0.0 for a in ordered), initial=0.0))
    empty = sum(not answer.ranked for answer in ordered)
    sentences = []
    if guesses := len(ordered) - empty:
        sentences.append(f"Likely wrong: about {caught[-1]:,.0f} of {guesses:,} unchecked.")
    firsts = [f"{caught[n]:.0f} in the first {n}" for n in _FIRST_CHECKS if n < len(ordered)]
    if firsts and caught[-1] >= 1:
        sentences.append(f"Checking would catch about {', '.join(firsts)}.")
    if empty:
        sentences.append(f"{empty:,} gap(s) stay empty until you give a form with their tags.")
    return " ".join(sentences) or "Nothing is left to check."


def check_rows(answers: list[Answer]) -> list[list[str | float | None]]:
    """Return a header and a row for each answer to check, with an empty cell for the decision."""
    header, *rows = answer_rows(in_checking_order(answers))
    kept = [at for at, name in enumerate(header) if name not in ("target", "probability", "from")]
    header, *rows = ([row[at] for at in kept] for row in (header, *rows))
    at = header.index("prediction") + 1
    return [[*header[:at], DECISION, *header[at:]], *([*r[:at], None, *r[at:]] for r in rows)]


def _doubt(answer: Answer) -> float:
    return 1 - (answer.confidence or 0.0)
