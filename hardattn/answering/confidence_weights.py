"""The weights of confidence.py, by the feature of the answer and then that of the model.

benchmarks/fit_confidence.py fits them to the dev sets of public corpora.
"""

WEIGHTS = {
    "any answer": {
        "any model": -0.295,
        "tags": -0.068,
        "teachers": -0.827,
        "members": 0.867,
        "epochs": -0.433,
        "first loss": 0.882,
        "pairs": 0.194,
        "pairs per source": 0.105,
        "epochs times loss": -0.12,
    },
    "log-probability": {"any model": 0.637},
    "log-odds": {"any model": 0.62, "epochs": -0.15},
    "new bundle": {"pairs per bundle": -0.293},
    "new pairs of tags": {"any model": -0.563},
}
WEIGHTS_WITHOUT_EXPERIENCE = {
    "any answer": {
        "any model": -0.048,
        "tags": -0.344,
        "teachers": -1.181,
        "members": 0.712,
        "epochs": -1.092,
        "first loss": 0.967,
        "batch": -0.75,
    },
    "log-probability": {"any model": 0.692},
    "log-odds": {"any model": 0.636, "epochs": -0.117},
    "new pairs of tags": {"any model": -0.836},
}
