import random
from dataclasses import replace
from pathlib import Path

import torch

from hardattn import RawDataset, Transducer, make_settings
from hardattn.settings.decoders import SLOT_SETTING
from hardattn.training.plan import make_plan

ROOT = Path(__file__).parents[1]
POOLINGS = ["mean", "sum", "max", "dot", "mlp", "multihead"]
SLOT_DECODERS = list(SLOT_SETTING)
EDIT_DECODERS = ["autoregressive", *SLOT_DECODERS]
DECODERS = [*EDIT_DECODERS, "soft"]
SMALL_RUN = {"max_pairs": 60, "settings": {"epochs": 2, "hidden_size": 16, "embedding_size": 8}}


def plurals(count, seed=0):
    """A toy task: the plural turns a into ä and adds -er."""
    rng = random.Random(seed)
    rows = []
    for _ in range(count):
        stem = "".join(rng.choices("abdklo", k=rng.randint(2, 6)))
        tag = rng.choice(["SG", "PL"])
        form = stem.replace("a", "ä") + "er" if tag == "PL" else stem
        rows.append((list(stem), list(form), ["N", tag]))
    return RawDataset(*zip(*rows, strict=True))


def tiny_settings(folder, **changes):
    values = {"use_features": True, "name": "tiny", "save_path": folder}
    if "decoder" not in changes:
        values["autoregressive"] = True
    values |= {"embedding_size": 12, "hidden_size": 8, "epochs": 2, "batch": 8, "verbose": False}
    return make_settings(**values | changes)


def resolved(folder, data=None, **changes):
    return make_plan(tiny_settings(folder, **changes), data or plurals(8), None).settings


def with_settings(model, **changes):
    """The same network under other settings."""
    checkpoint = model.checkpoint
    other = Transducer(model.settings)
    other._trained = (
        checkpoint._replace(settings=replace(checkpoint.settings, **changes)),
        model.network,
    )
    return other


def random_model(folder, data=None, spread=0.5, **changes):
    """A float64 model over the symbols a and b, with random weights."""
    data = data or RawDataset([["a", "b"]], [["b", "a"]], [["X", "Y", "Z"]])
    model = Transducer(tiny_settings(folder, epochs=1, **changes)).fit(data)
    generator = torch.Generator().manual_seed(0)
    for parameter in model.network.double().parameters():
        parameter.data.normal_(std=spread, generator=generator)
    return model


def replay(alignment):
    """The source and target that an alignment spells, checking each position on the way."""
    assert alignment[0].symbol is None
    assert alignment[-1].symbol is None
    for position in alignment:
        assert [a.advances for a in position.actions] == [False] * (len(position.actions) - 1) + [
            True
        ]
        writes = [action for action in position.actions if action.writes]
        for action, symbol in zip(writes, position.predictions, strict=True):
            assert not action.copies or symbol == position.symbol
    return [p.symbol for p in alignment[1:-1]], [s for p in alignment for s in p.predictions]


def spellings(count, seed=0):
    """A toy dictionary, in which a doubled consonant is one phone and c before e is S."""
    rng = random.Random(seed)
    sources, targets = [], []
    for _ in range(count):
        source, target = [], []
        for _ in range(rng.randint(2, 3)):
            consonant, vowel = rng.choice("clmt"), rng.choice("aeo")
            doubled = bool(source) and consonant != "c" and rng.random() < 0.5
            source += [consonant] * (1 + doubled) + [vowel]
            phone = "KS"[vowel == "e"] if consonant == "c" else consonant.upper()
            target += [phone, vowel.upper()]
        sources.append(source)
        targets.append(target)
    return RawDataset(sources, targets)


def doubling_links(word, side):
    """The links of a word of `spellings`, with a doubled consonant's phone at letter 0 or 1."""
    silent = {s + 1 - side for s in range(len(word) - 1) if word[s] == word[s + 1]}
    return [(s, t) for t, s in enumerate(s for s in range(len(word)) if s not in silent)]
