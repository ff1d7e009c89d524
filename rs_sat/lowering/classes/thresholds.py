"""The thresholds that switch methods on a class table."""

CLASS_PROBES = 3  # How many random worlds are used to tell values apart before a solver is asked.
CLASS_SOLVER_ROUNDS = 2  # After this many rounds of the solver, diagrams settle all the classes of values at once.
CLASS_BLOCK_CELLS = 4_000_000  # The pairs of a row and a class, or of a move and a lead, that are compared at once.
CLASS_MOVE_CELLS = 30_000_000  # Past this many moves times classes, or rows times classes, only SAT is used.
CLASS_EXTRA_ROWS = 3  # The lost rows that a solver is told of at once, beyond those that refute its mapping.
CLASS_RACED_TERMS = 20_000  # With more terms than this, no general engine counts the mappings of a nearest match.
CLASS_STEP_UNITS = 100  # What one step of listing by moves costs, besides its work on the matrix.
CLASS_QUICK_UNITS = 100_000  # The units for counting by moves, before the general engines are tried.
CLASS_LISTING_UNITS = 20e6  # The same, where they have no chance.
CLASS_STRAIN_DECAY = 0.7  # How fast a lead ceases to matter to the greedy choice of a move, as it gets longer.
CLASS_MOVES_TAKEN_BACK = 8  # The most moves that a step of the local search for the frontier undoes.
CLASS_SEARCH_NOISE = 0.3  # How far that search strays from the greedy choice.
CLASS_SOLVER_SECONDS = 1.0  # CP-SAT's deterministic time in its first turn at a point of the frontier. Turns grow.
CLASS_RIVALS_PER_ROUND = 300  # The pairs of a row and a rival class that it is told of after each turn.
CLASS_HEAVIEST_SECONDS = 2.0  # Its deterministic time for the valid mapping that is nearest to a model's predictions.
CLASS_RISK_SECONDS = 55.0  # With no time limit, `risk` on a class table settles for its bound after this long.
