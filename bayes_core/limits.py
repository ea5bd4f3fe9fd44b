"""The sizes past which input is refused. docs/manual/limits.md states each of them."""

BLOCK_CHARACTERS = 200_000
NESTING = 100
NUMBER_DIGITS = 4_000
STATES = 1_000_000
PLATE_LENGTH = 10_000_000
UNROLLED_VARIABLES = 5_000
TYPED_TABLE_CELLS = 200_000
FACTOR_CELLS = 2**26
FILE_BYTES = 64 * 2**20
USE_DEPTH = 20
CONTINUOUS_UNKNOWNS = 3
FRAMES = 150
STAGES = 12
DIGITS = 12
TABULATED_TRIALS = 100
PRODUCT_CELLS = 2**30
PARENTS = 30
ADJUSTMENT_SETS = 500
EXACT_BITS = 12_000  # A closed form whose fraction would be longer than about this is worked out in floats.
