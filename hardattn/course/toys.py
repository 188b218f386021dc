"""Toy tasks that a model learns in seconds. Each shows one strength or weakness of a decoder."""

import random
from collections.abc import Callable
from typing import Annotated, Literal

from pydantic import Field

from hardattn.dataset import RawDataset
from hardattn.settings import make_settings
from hardattn.settings.validation import Count, checked
from hardattn.transducer import Transducer

_TASKS: dict[str, Callable[[str, random.Random], str]] = {
    "suffix": lambda word, _: word + "ta",
    "reordering": lambda word, _: word[-2:] + word[:-2],
    "reduplication": lambda word, _: word + word,
    "two answers": lambda word, rng: rng.choice([f"ge{word}t", f"be{word}n"]),
}
_Seed = Annotated[int, Field(description="a whole number")]
_TRAINING_PAIRS = 3000
_SPELLINGS = """
    bat B A T, tab T A B, bit B I T, tin T I N, net N E T, ten T E N, not N O T, top T O P,
    pin P I N, nap N A P, sit S I T, pet P E T, kit K I T, lip L I P, pal P A L, lot L O T,
    cat K A T, cap K A P, cot K O T, ask A S K, box B O K S, tax T A K S, six S I K S, ox O K S,
    next N E K S T, hat H A T, hen H E N, hop H O P, wet W E T, win W I N, sale S A L,
    tape T A P, note N O T, line L I N, bone B O N, pile P I L
"""


def spelling_pairs() -> RawDataset:
    """Make a tiny dataset for learning how letters are pronounced.

    Returns:
        36 English words with simplified sounds. Each vowel letter has only one sound, and a final
        e is silent.
    """
    rows = [entry.split() for entry in _SPELLINGS.split(",")]
    return RawDataset([list(word) for word, *_ in rows], [sounds for _, *sounds in rows])


def toy_task(
    task: str, count: int = 100, *, syllables: int | None = None, seed: int = 1
) -> RawDataset:
    """Generate random words and their forms under one simple rule.

    Args:
        task: The rule. "suffix" adds -ta, "reordering" moves the last syllable to the front,
            "reduplication" repeats the word, and "two answers" picks ge-...-t or be-...-n.
        count: The number of pairs.
        syllables: The number of syllables in each word. By default it is two or three.
        seed: The same seed gives the same pairs.

    Returns:
        The pairs, which have no tags.

    Raises:
        SettingsError: There is no such task, or a number is negative or not whole.
    """
    rule = _TASKS[checked("task", task, Literal[*_TASKS])]
    syllables = checked("syllables", syllables, Count | None)
    rng = random.Random(checked("seed", seed, _Seed | None))
    lengths = [syllables or rng.randint(2, 3) for _ in range(checked("count", count, Count))]
    words = [
        "".join(rng.choice("dklmprs") + rng.choice("aiou") for _ in range(length))
        for length in lengths
    ]
    return RawDataset(list(map(list, words)), [list(rule(word, rng)) for word in words])


def train_toy(task: str, decoder: str, *, pointer: bool = False) -> Transducer:
    """Train a small model on a toy task in a few seconds.

    Args:
        task: One of the tasks of `toy_task`.
        decoder: "autoregressive", "fixed", "position", "lstm" or "soft".
        pointer: Whether to give the autoregressive decoder a pointer.

    Returns:
        The trained model. It is not written to a file.

    Raises:
        SettingsError: There is no such task or decoder, or the decoder cannot have a pointer.
    """
    data = toy_task(task, _TRAINING_PAIRS, seed=0)
    settings = make_settings(
        effort="quick",
        decoder=decoder,
        pointer=pointer,
        embedding_size=24,
        hidden_size=48,
        epochs=3,
        batch=32,
        lr=0.02,
        weight_decay=0.0,
        dropout=0.0,
        symbol_dropout=0.0,
        verbose=False,
    )
    return Transducer(settings).fit(data)
