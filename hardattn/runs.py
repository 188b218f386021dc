"""The steps that the notebooks share."""

from hardattn.lab.runs.comparison import (
    compare_accuracy,
    compare_cost,
    learning_curves,
    report_model,
    train_decoder,
    train_to_fill,
)
from hardattn.lab.runs.corrected import read_corrections, write_corrected
from hardattn.lab.runs.data import choose_example, load_data
from hardattn.lab.runs.predictions import check_prediction_files, load_model, own_gaps, predict_file
from hardattn.lab.runs.record import write_metrics
from hardattn.lab.runs.results import train_or_reuse
from hardattn.lab.runs.sweeps.export import export_table
from hardattn.lab.runs.sweeps.table import read_sweep, sweep_means

__all__ = [
    "check_prediction_files",
    "choose_example",
    "compare_accuracy",
    "compare_cost",
    "export_table",
    "learning_curves",
    "load_data",
    "load_model",
    "own_gaps",
    "predict_file",
    "read_corrections",
    "read_sweep",
    "report_model",
    "sweep_means",
    "train_decoder",
    "train_or_reuse",
    "train_to_fill",
    "write_corrected",
    "write_metrics",
]
