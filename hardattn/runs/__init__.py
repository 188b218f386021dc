"""The steps that the notebooks share."""

from hardattn.runs.data import choose_example, load_data
from hardattn.runs.predictions import load_model, predict_file
from hardattn.runs.results import train_or_reuse, write_metrics

__all__ = [
    "choose_example",
    "load_data",
    "load_model",
    "predict_file",
    "train_or_reuse",
    "write_metrics",
]
