"""Keeping symbols legible in matplotlib: fonts for those that its own lacks, and room for all."""

import unicodedata
import warnings
from contextlib import suppress
from functools import cache

from matplotlib import font_manager
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties, findfont, fontManager, get_font
from matplotlib.text import Text

# Scripts for which the font is not simply "Noto Sans" and the first word of a letter's name.
_NOTO_NAMES = {"Hangul": "CJK KR", "Cjk": "CJK SC", "Hiragana": "CJK JP", "Katakana": "CJK JP"}
_NOTO_NAMES |= dict.fromkeys(["Latin", "Modifier", "Combining", "Greek", "Cyrillic"], "")
_LETTER_WIDTH = 0.6  # as a share of the font's size
_reported: set[str] = set()


def use_fallback_fonts(drawn: Axes | Figure, *, warn: bool = True) -> None:
    """Give each text that `drawn` now holds the installed fonts that its characters need.

    Where there is none, one warning for each script names a font to install.
    """
    for ax in [drawn] if isinstance(drawn, Axes) else drawn.axes:
        ax.get_xticklabels(), ax.get_yticklabels()  # tick labels are only filled in on demand
    for text in drawn.findobj(Text):
        families = list(text.get_fontfamily())
        for character in sorted(c for c in set(text.get_text()) if not c.isascii()):
            if any(_covers(_file_of(family), character) for family in families):
                continue
            if family := _family_with(character):
                families.append(family)
                continue
            # matplotlib would warn of every glyph, each time that it draws.
            warnings.filterwarnings("ignore", f"Glyph {ord(character)} ")
            if warn:
                _report(character)
        text.set_fontfamily(families)


def turn_wide_labels(ax: Axes, inches: float) -> None:
    """Stand upright those labels of the x axis that would run into their neighbours."""
    for label in ax.get_xticklabels():
        letters = sum(not unicodedata.combining(character) for character in label.get_text())
        if letters > 1 and _LETTER_WIDTH * float(label.get_fontsize()) * letters > 72 * inches:
            label.set_rotation(90)


@cache
def _file_of(family: str) -> str:
    return findfont(FontProperties(family=[family]))


@cache
def _covers(file: str, character: str) -> bool:
    try:
        return get_font(file).get_char_index(ord(character)) != 0
    except (OSError, RuntimeError):  # listed by matplotlib, but removed since
        return False


@cache
def _installed() -> list[tuple[str, str]]:
    """The family and file of each upright font, the plainest first."""
    # matplotlib lists fonts once, and would not notice one installed on our advice.
    for file in set(font_manager.findSystemFonts()) - {f.fname for f in fontManager.ttflist}:
        with suppress(OSError, RuntimeError, NotImplementedError):
            fontManager.addfont(file)
    fonts = {
        (font.name, font.fname)
        for font in fontManager.ttflist
        if font.style == "normal"
        and font.weight in (400, "normal")
        and "Last Resort" not in font.name  # has a box for every character
    }
    return sorted(fonts, key=lambda f: ("Sans" not in f[0], "Gothic" not in f[0], len(f[0]), f))


@cache
def _family_with(character: str) -> str | None:
    return next((family for family, file in _installed() if _covers(file, character)), None)


def _report(character: str) -> None:
    script = unicodedata.name(character, "unnamed").split()[0].title()
    if script not in _reported:
        _reported.add(script)
        font = f"Noto Sans {_NOTO_NAMES.get(script, script)}".strip()
        warnings.warn(
            f"No installed font has {character!r} (U+{ord(character):04X}), so figures show a box "
            f"for it and its like. Install one such as {font}, and restart the kernel.",
            stacklevel=4,
        )
