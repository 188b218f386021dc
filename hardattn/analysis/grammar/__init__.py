"""A sketch of a language's inflection: its rules, its classes, and the morphs of each form."""
