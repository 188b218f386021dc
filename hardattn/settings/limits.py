"""The largest input that hardattn accepts. docs/limits.md lists these for users."""

MAX_FILE_BYTES = 256_000_000  # For a workbook, this is its size when unpacked.
MAX_CELL_CHARACTERS = 100_000
MAX_COLUMNS = 2_000
MAX_CELLS = 20_000_000  # This counts rows times columns, empty cells included.
MAX_BEAMS = 10_000  # This applies to both `n` and `num_beams`.
MAX_ALPHABET = 30_000  # This applies to source symbols, target symbols and tags separately.
MAX_THREADS = 1_024
MAX_SWEEP_RUNS = 10_000
MAX_GRID_BYTES = 200_000
