"""The weights of confidence.py, by the feature of the answer and then that of the model.

benchmarks/fit_confidence.py fits them to the dev sets of public corpora.
"""

WEIGHTS = {
    "any answer": {
        "any model": -0.247,
        "tags": -0.131,
        "teachers": -0.817,
        "members": 0.879,
        "epochs": -0.476,
        "first loss": 0.915,
        "pairs": 0.22,
        "pairs per source": 0.021,
        "epochs times loss": -0.146,
    },
    "log-probability": {"any model": 0.628},
    "log-odds": {"any model": 0.62, "epochs": -0.155},
    "new bundle": {"pairs per bundle": -0.262},
    "new pairs of tags": {"any model": -0.691},
}
WEIGHTS_WITHOUT_EXPERIENCE = {
    "any answer": {
        "any model": -0.124,
        "tags": -0.348,
        "teachers": -1.123,
        "members": 0.739,
        "epochs": -1.075,
        "first loss": 0.997,
        "batch": -0.646,
    },
    "log-probability": {"any model": 0.702},
    "log-odds": {"any model": 0.635, "epochs": -0.118},
    "new pairs of tags": {"any model": -0.98},
}
