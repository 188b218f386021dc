# The hooks use the tools of "make install", so their versions are those in constraints.txt.
repos:
  - repo: local
    hooks:
      - id: ruff-check
        name: ruff check
        entry: .venv/bin/ruff check --force-exclude
        language: system
        types_or: [python, jupyter]
      - id: ruff-format
        name: ruff format
        entry: .venv/bin/ruff format --force-exclude
        language: system
        types_or: [python, jupyter]
      - id: lint-imports
        name: imports point one way
        entry: .venv/bin/lint-imports
        language: system
        files: ^hardattn/.*\.py$
        pass_filenames: false
