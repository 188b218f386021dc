"""Recognise text in the International Phonetic Alphabet, and cut it into sounds."""

import re
from collections.abc import Sequence

from rapidfuzz.distance import Levenshtein

TONE = "[0-9⁰¹²³⁴-⁹⁻₀-₉˥-˩]"
DIACRITIC = "[\u0300-\u035b\u035d-\u0360\u0362-\u036f\u1dc0-\u1dffʰ-ʸʼˀˁːˑ:˞ˠ-ˤⁿᵃ-ᵪᶛ-ᶿ]"
_AFFRICATE = "t[sʃɕʂɬ]|d[zʒʑʐɮ]|ʈʂ|ɖʐ|pf"
_VOWEL = "[aeiouyæøœɐ-ɒɔɘ-ɞɤɨɪɯɵɶʉʊʌʏãẽĩõũ]"
# Two vowels are one sound only if the second is a lax glide or is marked as no syllable of its own.
_DIPHTHONG = f"{_VOWEL}{DIACRITIC}*(?:{_VOWEL}(?=\u0303?\u032f)|[ɪʊʏ](?!ː))"
_TIED = f"[\u035c\u0361]\\S{DIACRITIC}*"
# Saved pages use this pattern too, so it must mean the same in JavaScript.
SOUND = f"{TONE}+|\\s|[ˈˌ]?[ʰˀⁿᵐᵑ]?(?:{_AFFRICATE}|{_DIPHTHONG}|\\S){DIACRITIC}*(?:{_TIED})*"
# These are IPA's own letters and its marks of articulation, stress, length and tone.
_OWN_SIGNS = re.compile("[ŋɐ-ʸˀˁˈˌːˑ˞ˠ-˩\u0329\u032f\u0361]")
# The spellings of some languages, such as Azerbaijani and Ewe, have borrowed these letters.
_BORROWED = set("ŋɓɔɖɗəɛɣɨɩɲʉʋʒʔ")
_LEAST_SHARE_IN_IPA = 0.1
# In BDPA, at least half of the pairs have a sound change. Most inflection has under a quarter.
_LEAST_SHARE_WITH_SOUND_CHANGE = 0.3

Words = Sequence[Sequence[str]]


def split_sounds(text: str) -> list[str]:
    """Cut IPA into sounds, such as ˈtʃʰ, aɪ and ⁵⁵. Joining them gives the text back."""
    return re.findall(SOUND, text)


def are_related_words_in_ipa(sources: Words, targets: Words) -> bool:
    """Return whether these pairs look like transcribed cognates, or words of two dialects.

    Pronunciation has IPA on only one side, and inflection mostly changes the ending.
    """
    if not _both_in_ipa(sources, targets):
        return False
    pairs = zip(sources, targets, strict=True)
    edits = [list(Levenshtein.opcodes(a, b)) for a, b in pairs if a != b]
    changed = sum(any(edit.tag == "replace" for edit in each[:-1]) for each in edits)
    return changed > _LEAST_SHARE_WITH_SOUND_CHANGE * len(edits)


def _both_in_ipa(*sides: Words) -> bool:
    letters = [[set(_OWN_SIGNS.findall("".join(word))) for word in side] for side in sides]
    with_any = [sum(map(bool, side)) for side in letters]
    with_unborrowed = [sum(not word <= _BORROWED for word in side) for side in letters]
    enough = _LEAST_SHARE_IN_IPA * len(sides[0])
    one_is_spelling = min(with_unborrowed) == 0 and max(with_unborrowed) >= enough
    return min(with_any) >= enough and not one_is_spelling
