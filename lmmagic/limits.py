"""Sizes past which a request is refused, before the work or the allocation starts."""

TEXT_LENGTH = 100_000  # characters in a formula, a cell or a hypothesis
NESTING = 40  # brackets and operators inside one another
TERMS = 5_000
COLUMNS = 5_000  # of the design matrix; the solver keeps a few COLUMNS² arrays
ARRAY_ENTRIES = 500_000_000  # numbers in any one array (4 GB)
LIST_LENGTH = 1_000_000  # values written out by c(…), rep(…) or 1:n
LEVELS = 100_000  # of a factor on the way to a model, before unused ones are dropped
WORK = 2 * 10**12  # rows × columns² of one factorisation: a few minutes
GRID_ENTRIES = 5_000_000  # numbers in a table over all combinations of levels
