"""The weights of confidence.py, by the feature of the answer and then that of the model.

benchmarks/fit_confidence.py fits them to the dev sets of public corpora.
"""

WEIGHTS = {
    "any answer": {
        "any model": 0.024,
        "tags": 0.457,
        "hallucination": 0.692,
        "teachers": 0.692,
        "pairs": 1.421,
        "pairs per source": 0.258,
        "pairs per bundle": -0.279,
        "loss": -0.213,
    },
    "log-probability": {"any model": 0.685},
    "log-odds": {"any model": 0.596, "pairs": 0.079},
    "new bundle": {"any model": -0.034, "pairs per bundle": -0.292},
    "new pairs of tags": {"any model": -0.751},
}
WEIGHTS_WITHOUT_EXPERIENCE = {
    "any answer": {
        "any model": -0.152,
        "tags": -0.72,
        "hallucination": 0.017,
        "teachers": 0.017,
        "batch": 0.632,
    },
    "log-probability": {"any model": 0.658},
    "log-odds": {"any model": 0.57, "batch": 0.201},
    "new pairs of tags": {"any model": -1.419},
}
