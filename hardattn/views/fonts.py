"""Give the symbols in a matplotlib figure fonts that contain them."""

import unicodedata
import warnings
from collections.abc import Iterator
from contextlib import suppress
from functools import cache

from matplotlib import rcParams
from matplotlib.axes import Axes
from matplotlib.font_manager import FontProperties, findSystemFonts, fontManager, get_font

from hardattn.errors import warn

# The other Noto fonts are named after the first word of their characters' Unicode names.
_NOTO_NAMES = dict.fromkeys(["Hangul", "Cjk", "Hiragana", "Katakana"], "CJK")
_NOTO_NAMES |= dict.fromkeys(["Latin", "Modifier", "Combining", "Greek", "Cyrillic"], "")


def use_fallback_fonts(ax: Axes) -> None:
    """Extend the font list of the title and tick labels by the installed fonts that they need.

    matplotlib falls back glyph by glyph along that list, but it never searches for other fonts.
    """
    labels = ax.title, *ax.get_xticklabels(), *ax.get_yticklabels()
    texts = [label for label in labels if not label.get_text().isascii()]
    needed = {c for text in texts for c in text.get_text() if not c.isascii()}
    missing, families = set(needed), list(rcParams["font.family"])
    for family, file in _fonts():
        with suppress(OSError, RuntimeError):  # matplotlib may list a font that has been removed.
            if found := {c for c in missing if get_font(file).get_char_index(ord(c))}:
                missing -= found
                families.append(family)
        if not missing:
            break
    for text in texts:
        text.set_fontfamily(list(dict.fromkeys(families)))
    # Each time that it draws, matplotlib would warn about every missing glyph, and also about
    # any letter that carries a missing mark.
    for character in needed if missing else ():
        warnings.filterwarnings("ignore", f"Glyph {ord(character)} ")
    for character in sorted(missing):
        _warn_once(unicodedata.name(character, "unnamed").split()[0].title())


def _fonts() -> Iterator[tuple[str, str]]:
    """Yield the family and file of the user's own fonts, and then of all regular fonts."""
    for family in rcParams["font.family"]:
        yield family, fontManager.findfont(FontProperties(family=[family]))
    # matplotlib caches its font list on disk, so it misses a font that was installed later.
    for file in set(findSystemFonts()) - {font.fname for font in fontManager.ttflist}:
        with suppress(OSError, RuntimeError):
            fontManager.addfont(file)
    # Sans-serif fonts, which Korean and Japanese makers call Gothic, suit the other labels best.
    fonts = sorted(fontManager.ttflist, key=lambda font: (len(font.name), font.name))
    for font in sorted(fonts, key=lambda f: ("Sans" not in f.name, "Gothic" not in f.name)):
        # The font Last Resort has only a placeholder box for every character.
        if (font.style, font.weight) == ("normal", 400) and "Last Resort" not in font.name:
            yield font.name, font.fname


@cache
def _warn_once(script: str) -> None:
    font = f"Noto Sans {_NOTO_NAMES.get(script, script)}".strip()
    warn(
        f"Figures show boxes for some {script} characters, because no installed font has them. "
        f"Install a font such as {font}, and restart the kernel."
    )
