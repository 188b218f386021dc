"""Add tiny models of the current format, with what they compute. Existing files are kept."""

import json
import math
import os
from dataclasses import asdict, replace
from pathlib import Path

from hardattn import Ensemble, RawDataset, Transducer, make_settings
from hardattn.storage.model_file import FORMAT_VERSION
from hardattn.text.notation import Notation

STEMS = ["bad", "dob", "lab", "old", "ad", "bola"]
TRAIN = RawDataset(
    [list(stem) for stem in STEMS] * 2,
    [list(stem) for stem in STEMS] + [list(stem.replace("a", "ä") + "er") for stem in STEMS],
    [["N", "SG"]] * len(STEMS) + [["N", "PL"]] * len(STEMS),
    notation=Notation(("source", "features", "target"), "", "", "NFC"),
)
# Ordinary pairs, an unseen letter, an unreachable target and empty strings.
PROBES = {
    "sources": [list("dal"), list("blob"), list("añb"), list("bad"), []],
    "targets": [list("däler"), list("blob"), list("äñber"), list("b!d"), []],
    "features": [["N", "PL"], ["SG", "N"], ["N", "PL", "PL"], ["N", "ODD"], []],
}
VARIANTS = {
    "autoregressive": {"features_pooling": "multihead", "num_heads": 3, "beam_search": True},
    "fixed": {"decoder": "fixed", "tau": 2, "features_pooling": "mlp", "snapshots": 2},
    "position": {"decoder": "position", "use_features": False, "split_hangul": True},
    "lstm": {"decoder": "lstm", "max_targets_per_symbol": 4, "enforce_copy": True},
    "soft": {"decoder": "soft"},
    "averaged": {"scheduler": "averaged", "hallucination": 0.5, "hidden_layers": 2},
    "taught": {"teachers": 2, "batch": 4, "snapshots": 2},
    "quick": {"effort": "quick"},
    "pointer": {"pointer": True},
    "guided": {"alignment_prior": "phonetic"},
}
ENSEMBLE = Path(f"v{FORMAT_VERSION}/ensemble/three.safetensors")


def plain(scores):
    return [score if math.isfinite(score) else None for score in scores]


def settings_of(name):
    values = {"use_features": True, "decoder": "autoregressive", "name": name, "verbose": False}
    values |= {"save_path": f"v{FORMAT_VERSION}", "embedding_size": 6, "hidden_size": 6}
    values |= {"epochs": 6, "batch": 1, "lr": 0.05, "dropout": 0.0, "evaluate_every": 2}
    values |= {"max_decoding_length": 8}
    return make_settings(**values | VARIANTS[name])


def record(name):
    links = [[(0, 1), (1, 2)]] + [None] * (len(TRAIN) - 1) if name == "guided" else None
    model = Transducer(settings_of(name)).fit(replace(TRAIN, links=links), TRAIN)
    states = {"final": model} | {str(step): m for step, m in model.snapshots.items()}
    return PROBES | {
        "scores": {key: plain(state.score(**PROBES)) for key, state in states.items()},
        "predictions": [p.prediction for p in model.predict(PROBES["sources"], PROBES["features"])],
        "best_epoch": model.best_epoch,
        "history": [asdict(epoch) for epoch in model.history],
        "settings": model.settings.as_documented(),
        "layout": model.checkpoint.notation._asdict(),
    }


if __name__ == "__main__":
    os.chdir(Path(__file__).parent)
    for name in VARIANTS:
        path = Path(f"v{FORMAT_VERSION}/{name}.json")
        if not path.exists():
            expected = json.dumps(record(name), ensure_ascii=False)
            path.write_text(expected + "\n", encoding="utf-8")
    if not ENSEMBLE.exists():
        files = [f"v{FORMAT_VERSION}/{name}.safetensors" for name in ("fixed", "lstm", "soft")]
        ensemble = Ensemble(map(Transducer.load, files))
        ensemble.save(ENSEMBLE)
        expected = json.dumps(PROBES | {"scores": plain(ensemble.score(**PROBES))})
        ENSEMBLE.with_suffix(".json").write_text(expected + "\n", encoding="utf-8")
