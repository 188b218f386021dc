"""Figures, tables and widgets for looking at data, lattices and errors."""

from hardattn.lab.analysis.errors import analyse_errors
from hardattn.lab.views.comparison import (
    alignments_table,
    nbest_table,
    plot_accuracies,
    plot_learning_curves,
    plot_soft_and_hard,
)
from hardattn.lab.views.data_chooser import choose_data, pick_data
from hardattn.lab.views.data_questions import ask
from hardattn.lab.views.error_browser import browse_errors
from hardattn.lab.views.error_figures import plot_accuracy, plot_calibration, plot_edits
from hardattn.lab.views.figures import (
    plot_action_counts,
    plot_lengths,
    plot_posterior,
    plot_posteriors,
    plot_surprisal,
    plot_tag_attention,
)
from hardattn.lab.views.lattice_figure import plot_lattice
from hardattn.lab.views.slots import (
    plot_position_embeddings,
    plot_slot_states,
    plot_slot_use,
    slot_table,
    tau_table,
)
from hardattn.lab.views.sweep import plot_sweep
from hardattn.lab.views.tables import alignment_table, rows_table, summary_table

__all__ = [
    "alignment_table",
    "alignments_table",
    "analyse_errors",
    "ask",
    "browse_errors",
    "choose_data",
    "nbest_table",
    "pick_data",
    "plot_accuracies",
    "plot_accuracy",
    "plot_action_counts",
    "plot_calibration",
    "plot_edits",
    "plot_lattice",
    "plot_learning_curves",
    "plot_lengths",
    "plot_position_embeddings",
    "plot_posterior",
    "plot_posteriors",
    "plot_slot_states",
    "plot_slot_use",
    "plot_soft_and_hard",
    "plot_surprisal",
    "plot_sweep",
    "plot_tag_attention",
    "rows_table",
    "slot_table",
    "summary_table",
    "tau_table",
]
