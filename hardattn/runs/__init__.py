"""The steps that the notebooks share."""

from hardattn.runs.comparison import (
    compare_accuracy,
    compare_cost,
    learning_curves,
    report_model,
    train_decoder,
)
from hardattn.runs.data import choose_example, load_data
from hardattn.runs.predictions import load_model, predict_file
from hardattn.runs.results import train_or_reuse, write_metrics

__all__ = [
    "choose_example",
    "compare_accuracy",
    "compare_cost",
    "learning_curves",
    "load_data",
    "load_model",
    "predict_file",
    "report_model",
    "train_decoder",
    "train_or_reuse",
    "write_metrics",
]
