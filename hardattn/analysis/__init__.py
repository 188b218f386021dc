"""Apply a trained model to data: its answers, errors and alignments, and the data's audit."""
