"""Tasks small enough to learn in seconds, each made to show one thing."""

import random
import tempfile
from collections.abc import Callable

from hardattn.dataset import RawDataset
from hardattn.errors import SettingsError, suggestion
from hardattn.settings import make_settings
from hardattn.transducer import Transducer

_TASKS: dict[str, Callable[[str, random.Random], str]] = {
    "suffix": lambda word, _: word + "ta",
    "reordering": lambda word, _: word[-2:] + word[:-2],
    "reduplication": lambda word, _: word + word,
    "two answers": lambda word, rng: rng.choice([f"ge{word}t", f"be{word}n"]),
}
_TRAINING_PAIRS = 400
_SPELLINGS = """
    bat B A T, tab T A B, bit B I T, tin T I N, net N E T, ten T E N, not N O T, top T O P,
    pin P I N, nap N A P, sit S I T, pet P E T, kit K I T, lip L I P, pal P A L, lot L O T,
    cat K A T, cap K A P, cot K O T, ask A S K, box B O K S, tax T A K S, six S I K S, ox O K S,
    next N E K S T, hat H A T, hen H E N, hop H O P, wet W E T, win W I N, sale S A L,
    tape T A P, note N O T, line L I N, bone B O N, pile P I L
"""


def spelling_pairs() -> RawDataset:
    """36 English words with simplified sounds: one for each vowel letter, and a silent final e."""
    rows = [entry.split() for entry in _SPELLINGS.split(",")]
    return RawDataset([list(word) for word, *_ in rows], [sounds for _, *sounds in rows])


def toy_task(
    task: str, count: int = 100, *, syllables: int | None = None, seed: int = 1
) -> RawDataset:
    """Made-up words, of two or three syllables unless `syllables` is set, and their forms."""
    if task not in _TASKS:
        hint = suggestion(task, _TASKS) or f" There are: {', '.join(map(repr, _TASKS))}."
        raise SettingsError(f"There is no toy task {task!r}.{hint}")
    rng = random.Random(seed)
    lengths = [syllables or rng.randint(2, 3) for _ in range(count)]
    words = [
        "".join(rng.choice("dklmprs") + rng.choice("aiou") for _ in range(length))
        for length in lengths
    ]
    return RawDataset(list(map(list, words)), [list(_TASKS[task](word, rng)) for word in words])


def train_toy(task: str, decoder: str) -> Transducer:
    """A small model of `toy_task(task)`, which is not saved."""
    data = toy_task(task, _TRAINING_PAIRS, seed=0)
    with tempfile.TemporaryDirectory() as folder:
        settings = make_settings(
            use_features=False,
            decoder=decoder,
            name="toy",
            save_path=folder,
            embedding_size=24,
            hidden_size=48,
            hidden_layers=1,
            epochs=12,
            batch=16,
            lr=0.02,
            weight_decay=0.0,
            dropout=0.0,
            symbol_dropout=0.0,
            verbose=False,
        )
        return Transducer(settings).fit(data)
