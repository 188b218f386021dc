"""Tell vowels from consonants without knowing the script."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import pairwise

import numpy as np


def likely_vowels(words: Sequence[Sequence[str]]) -> set[str]:
    """Guess the vowels of any script from the symbols' neighbours (Sukhotin 1962)."""
    symbols = sorted({symbol for word in words for symbol in word})
    ids = {symbol: number for number, symbol in enumerate(symbols)}
    neighbours: dict[int, Counter[int]] = defaultdict(Counter)
    for (left, right), count in Counter(pair for word in words for pair in pairwise(word)).items():
        if left != right:
            neighbours[ids[left]][ids[right]] += count
            neighbours[ids[right]][ids[left]] += count
    # A symbol's surplus is how much more often it stands beside a consonant than beside a vowel.
    surplus = np.array([neighbours[number].total() for number in range(len(symbols))], dtype=int)
    vowels = set()
    while surplus.max(initial=0) > 0:
        vowel = int(surplus.argmax())
        vowels.add(symbols[vowel])
        for neighbour, count in neighbours[vowel].items():
            surplus[neighbour] -= 2 * count
        surplus[vowel] = 0
    return vowels
