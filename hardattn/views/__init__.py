"""Figures, tables and widgets."""

from hardattn.views.figures import plot_action_counts, plot_lengths, plot_posteriors
from hardattn.views.tables import alignment_table, rows_table, summary_table

__all__ = [
    "alignment_table",
    "plot_action_counts",
    "plot_lengths",
    "plot_posteriors",
    "rows_table",
    "summary_table",
]
