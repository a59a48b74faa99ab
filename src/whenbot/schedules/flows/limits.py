"""How much a flow may hold, and do."""

SOURCE = 20_000  # characters
STEPS = 30
PARAMETERS = 20
DEPTH = 15  # of YAML, and of Liquid's blocks
TAG = 500  # characters in one {{ }} or {% %}; python-liquid's lexer takes quadratic time within one
OUTPUT = 40_000  # characters that one template makes
VALUE = 500_000  # characters that a filter takes or gives, and that one step's arguments hold
TURNS = 10_000  # of all the loops in one step, or in the output
SECONDS = 0.4  # of processor time for the same, so that a busy machine fails no flow
