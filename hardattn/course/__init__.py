"""What the lessons need beyond the models: exercises, toy tasks and the library's own source."""

from hardattn.course.checking import check
from hardattn.course.source import show_source
from hardattn.course.toys import spelling_pairs, toy_task, train_toy

__all__ = ["check", "show_source", "spelling_pairs", "toy_task", "train_toy"]
