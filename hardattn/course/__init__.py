"""Helpers for the lessons: check exercises, make toy tasks and show the library's source."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
