"""Helpers for the lessons: check exercises, make toy tasks and show the library's source."""

from hardattn.lab.course.checking import check, solution
from hardattn.lab.course.source import show_source
from hardattn.lab.course.toys import spelling_pairs, toy_task, train_toy

__all__ = ["check", "show_source", "solution", "spelling_pairs", "toy_task", "train_toy"]
