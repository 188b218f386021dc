"""Add tiny models of the current format, with what they compute. Existing files are kept."""

import json
import math
import os
from dataclasses import asdict
from pathlib import Path

from hardattn import RawDataset, Transducer, make_settings
from hardattn.training.checkpoints import FORMAT_VERSION

STEMS = ["bad", "dob", "lab", "old", "ad", "bola"]
TRAIN = RawDataset(
    [list(stem) for stem in STEMS] * 2,
    [list(stem) for stem in STEMS] + [list(stem.replace("a", "ä") + "er") for stem in STEMS],
    [["N", "SG"]] * len(STEMS) + [["N", "PL"]] * len(STEMS),
)
# Ordinary pairs, an unseen letter, an unreachable target and empty strings.
PROBES = {
    "sources": [list("dal"), list("blob"), list("añb"), list("bad"), []],
    "targets": [list("däler"), list("blob"), list("äñber"), list("b!d"), []],
    "features": [["N", "PL"], ["SG", "N"], ["N", "PL", "PL"], ["N", "ODD"], []],
}
VARIANTS = {
    "no-features": {"use_features": False, "hidden_layers": 2, "snapshots": 2},
    "mean": {"features_pooling": "mean", "allow_copy": False},
    "sum": {"features_pooling": "sum"},
    "max": {"features_pooling": "max", "enforce_copy": True},
    "dot": {"features_pooling": "dot", "features_num_layers": 1},
    "mlp": {"features_pooling": "mlp"},
}


def record(name, changes):
    values = {"use_features": True, "autoregressive": True, "name": name, "verbose": False}
    values |= {"save_path": f"v{FORMAT_VERSION}", "embedding_size": 6, "hidden_size": 6}
    values |= {"epochs": 6, "batch": 1, "lr": 0.05, "dropout": 0.0, "evaluate_every": 2}
    values |= {"max_decoding_length": 8}
    model = Transducer(make_settings(**values | changes)).fit(TRAIN, TRAIN)
    states = {"final": model} | {str(step): m for step, m in model.snapshots.items()}
    return PROBES | {
        "scores": {
            key: [score if math.isfinite(score) else None for score in state.score(**PROBES)]
            for key, state in states.items()
        },
        "predictions": [p.prediction for p in model.predict(PROBES["sources"], PROBES["features"])],
        "best_epoch": model.best_epoch,
        "history": [asdict(epoch) for epoch in model.history],
        "settings": asdict(model.settings),
    }


if __name__ == "__main__":
    os.chdir(Path(__file__).parent)
    for name, changes in VARIANTS.items():
        path = Path(f"v{FORMAT_VERSION}/{name}.json")
        if not path.exists():
            expected = json.dumps(record(name, changes), ensure_ascii=False)
            path.write_text(expected + "\n", encoding="utf-8")
