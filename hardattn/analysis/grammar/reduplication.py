"""The kinds of reduplication that a rule can have, and what each does to a stem."""

import re
from collections.abc import Callable

WHOLE_STEM = "STEM-STEM"
# For each kind of reduplication, the groups find what it copies among a stem's consonants and
# vowels. Where several kinds fit the same words, the first is named.
COPIES = {
    WHOLE_STEM: re.compile("(.+)"),
    **{f"{shape}-": re.compile(f"^({shape})") for shape in ("V", "VC")},
    "CV-": re.compile("^(C?)C*(V)"),
    "CVC-": re.compile("^(C*VC)"),
    "CVCV-": re.compile("^(C*V+C+V)"),
    "(C)CV-": re.compile("^(C*V)"),
    **{f"-{shape}": re.compile(f"({shape})$") for shape in ("C", "V", "CV", "CVC", "VC", "CVCV")},
    "-CV(C)": re.compile("(C?VC*)$"),
}
Skeleton = Callable[[str], str]  # This writes a word as C and V, for its consonants and vowels.


def reduplicated(stem: str, copy: str, skeleton: Skeleton) -> tuple[str, int]:
    """Return a stem with its copy, and where the two meet. A stem of another shape gives ""."""
    if not (match := COPIES[copy].search(skeleton(stem))):
        return "", 0
    copied = "".join(stem[start:end] for start, end in match.regs[1:])
    return (copied + stem, len(copied)) if copy.endswith("-") else (stem + copied, len(stem))
