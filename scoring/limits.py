"""The most that a bundle holds. docs/verifying.md lists these for users."""

MEGABYTE = 2**20

VERSION_BYTES = 1280 * MEGABYTE  # one version's files, packed
BUNDLE_BYTES = 2 * VERSION_BYTES  # a lottery's correction carries the version that was drawn
JSON_BYTES = 320 * MEGABYTE  # a manifest or a receipt, unpacked: room for the longest texts that a site takes
# Parsed, a value costs up to a hundred times its text. ELF lists three for each of a million rows.
JSON_VALUES = 4_000_000

TEXT_BYTES = 2048 * MEGABYTE  # the points of distributions, or a solution, unpacked
ENTRANTS = 500_000
QUESTIONS = 5_000
OPTIONS = 50
PRIZES = 10_000
ROWS = 1_000_000  # of a solution; or of a sheet: one for each option or mark, at each checkpoint
CELLS = 250_000_000  # entrants × rows, which is 1 GB in memory; in a test set, finals × their cells
NUMBER = 2**31 - 1  # an entrant's or a question's

CLASSES = 10_000  # or grades, where entrants name one
CHANCE_CLASSES = 1_000  # where entrants give a chance for each, under any metric but brier
TARGET_COLUMNS = 10_000
FINALS = 5  # an entrant's
SUBMISSION_CELLS = (
    10_000_000  # up to ROWS rows, times the target columns, or the classes if each has a chance
)
