"""Class a symbol by its structure in IPA: its letters, and the marks around them.

The library linse names each letter as CLTS does, and gives its sound classes.
"""

import re
import unicodedata
from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple

from hardattn.text.ipa import DIACRITIC, TONE


class Manner(IntEnum):
    """The levels of the sonority hierarchy, and then the kinds of symbol that are no sounds."""

    PLOSIVE, AFFRICATE, FRICATIVE, NASAL, LIQUID, GLIDE, VOWEL = range(7)
    TONE, BOUNDARY, MARK, UNKNOWN = range(7, 11)


# From fine to coarse, these are the sound classes of ASJP, of SCA, and of Dolgopolsky.
CLASS_SYSTEMS = "asjp", "sca", "dolgo"
_NO_SOUNDS = {
    Manner.TONE: re.compile(f"{TONE}+"),
    Manner.BOUNDARY: re.compile(r"[\s_#+◦·.=|‖‿-]+"),
    Manner.MARK: re.compile(f"(?:{DIACRITIC}|[ˈˌ\u035c\u0361])+"),
}
# These Unicode categories hold the diacritics, the modifier letters and the tones.
_MARKS = {"Mn", "Lm", "Sk", "No", "Nd"}
_SYLLABIC, _NOT_SYLLABIC = re.compile("[\u0329\u030d]"), re.compile("[\u032f\u0311]")
_GLIDE_OF = {"i": "j", "ɪ": "j", "y": "ɥ", "ʏ": "ɥ", "u": "w", "ʊ": "w"}
_MOST_LETTERS = 4


class Sound(NamedTuple):
    """What is known about one symbol."""

    manner: Manner
    letters: str = ""  # The symbol without its marks.
    classes: tuple[str, ...] = ("",) * len(CLASS_SYSTEMS)
    description: frozenset[str] = frozenset()  # The words of a name such as "voiced velar stop".
    is_heavy: bool = False  # True for a long vowel or a diphthong.
    is_syllabic_consonant: bool = False


@lru_cache(maxsize=100_000)
def sound_of(symbol: str) -> Sound:
    """Class a symbol. One that has anything but the letters and marks of IPA is UNKNOWN."""
    text = symbol.rpartition("/")[2] or symbol  # CLDF writes a/b for an a that is to be read as b.
    for manner, pattern in _NO_SOUNDS.items():
        if pattern.fullmatch(text):
            return Sound(manner)
    text = unicodedata.normalize("NFD", text).replace("c\u0327", "ç").replace(":", "ː")
    letters = [c for c in text if unicodedata.category(c) not in _MARKS and c not in "'’"]
    parts = list(map(_letter, letters))
    if not 0 < len(parts) <= _MOST_LETTERS or any(p.manner is Manner.UNKNOWN for p in parts):
        return Sound(Manner.UNKNOWN)
    if len(parts) == 1 and letters[0] in _GLIDE_OF and _NOT_SYLLABIC.search(text):
        return _letter(_GLIDE_OF[letters[0]])
    if vowels := [part for part in parts if part.manner is Manner.VOWEL]:
        is_heavy = len(vowels) > 1 or "ː" in text
        return vowels[0]._replace(letters="".join(v.letters for v in vowels), is_heavy=is_heavy)
    if parts[0].manner is Manner.NASAL and parts[-1].manner < Manner.NASAL:
        del parts[0]  # A prenasalised consonant, such as nd, is classed by its second letter.
    stop, release = parts[0], parts[-1]
    is_released = "fricative" in release.description and release.letters != "h"  # th is a typed tʰ.
    if stop.manner is Manner.PLOSIVE and is_released:
        # linse lists affricates with a tie, and under the plain stop that is their ASJP class.
        tied = _letter(f"{stop.classes[0]}\u0361{release.letters}")
        classes = stop.classes if tied.manner is Manner.UNKNOWN else tied.classes
        description = release.description - {"fricative"} | {"affricate"}
        return Sound(Manner.AFFRICATE, stop.letters + release.letters, classes, description)
    return stop._replace(is_syllabic_consonant=bool(_SYLLABIC.search(text)))


def _letter(letter: str) -> Sound:
    """Look up one letter, or two that are tied."""
    from linse.models import MODELS

    # linse also knows some letters of other alphabets, such as ASJP's capitals.
    if letter.isupper() or "CYRILLIC" in unicodedata.name(letter[0], ""):
        return Sound(Manner.UNKNOWN)
    usual = MODELS["bipa"].get(letter, letter)  # This turns a look-alike into IPA's own letter.
    for spelling in (letter, usual[0]) if len(letter) == 1 else (letter,):
        # linse's model "art" numbers the levels of sonority from 1.
        if (level := MODELS["art"].converter.get(spelling, "")) in list("1234567"):
            classes = tuple(MODELS[name].converter.get(spelling, "") for name in CLASS_SYSTEMS)
            description = frozenset(MODELS["clts"].get(letter, "").split())
            return Sound(Manner(int(level) - 1), usual, classes, description)
    return Sound(Manner.UNKNOWN)
