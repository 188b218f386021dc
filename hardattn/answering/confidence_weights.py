"""The weights of confidence.py, by the feature of the answer and then that of the model.

benchmarks/fit_confidence.py fits them to the dev sets of public corpora.
"""

WEIGHTS = {
    "any answer": {
        "any model": -0.148,
        "tags": -0.179,
        "teachers": -0.815,
        "epochs": -0.386,
        "first loss": 0.724,
        "pairs": 0.205,
        "pairs per source": 0.071,
        "epochs times loss": -0.123,
    },
    "log-probability": {"any model": 0.669},
    "log-odds": {"any model": 0.603, "epochs": -0.146},
    "new bundle": {"pairs per bundle": -0.281},
    "new pairs of tags": {"any model": -0.673},
}
WEIGHTS_WITHOUT_EXPERIENCE = {
    "any answer": {
        "any model": -0.042,
        "tags": -0.393,
        "teachers": -1.134,
        "epochs": -1.048,
        "first loss": 0.831,
        "batch": -0.743,
    },
    "log-probability": {"any model": 0.691},
    "log-odds": {"any model": 0.62, "epochs": -0.113},
    "new pairs of tags": {"any model": -1.051},
}
