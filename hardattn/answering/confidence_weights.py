"""The weights of confidence.py, by the feature of the answer and then that of the model.

benchmarks/fit_confidence.py fits them to the dev sets of public corpora.
"""

WEIGHTS = {
    "any answer": {
        "any model": -0.318,
        "tags": -0.045,
        "teachers": -0.94,
        "members": 0.863,
        "epochs": -0.451,
        "first loss": 0.864,
        "pairs": 0.176,
        "pairs per source": 0.057,
        "epochs times loss": -0.133,
    },
    "log-probability": {"any model": 0.623},
    "log-odds": {"any model": 0.623, "epochs": -0.149},
    "new bundle": {"pairs per bundle": -0.298},
    "new pairs of tags": {"any model": -0.559},
}
WEIGHTS_WITHOUT_EXPERIENCE = {
    "any answer": {
        "any model": -0.097,
        "tags": -0.345,
        "teachers": -1.187,
        "members": 0.705,
        "epochs": -1.023,
        "first loss": 0.954,
        "batch": -0.621,
    },
    "log-probability": {"any model": 0.685},
    "log-odds": {"any model": 0.637, "epochs": -0.112},
    "new pairs of tags": {"any model": -0.841},
}
