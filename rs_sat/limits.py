"""Every size limit on input. docs/files.md lists the general ones, and the page of each format or command its own."""

FILE_BYTES = 200_000_000
YAML_DEPTH = 50
ALIAS_NODES = 1_000_000  # what all the aliases of a file stand for

VARIABLES = 20_000  # outputs and hidden variables, or slots
DOMAIN_VALUES = 100_000
VARIABLE_VALUES = 20_000_000  # summed over the variables
SUPPORT_ROWS = 5_000_000
COST = 10**18

INTEGER_BITS = 10_000  # Python prints and parses integers of this size by default
EXPRESSION_CHARACTERS = 1_000_000
EXPRESSION_DEPTH = 100
OPERANDS = 200_000  # of one sum, product or connective, once flattened

# A step is about one operation or list item. Each character earns more, so only unrolling can use them up.
EXPRESSION_STEPS = 1_000_000
FILE_STEPS = 5_000_000
STEPS_PER_CHARACTER = 20
SAMPLE_STEPS = 30_000  # of a loop, after which its whole cost is estimated

SHAPES = 1_000  # The combinations of lengths of a Task's varying arrays, for each of which every rule is read.
FUNCTION_WORLDS = 2**20  # The worlds of a Python label function, where it has to be called on each of them.
WRITTEN_OUT_CLASS_CELLS = 30_000  # The cells of a class table, where a method needs its label as an expression.
CLASS_TERMS = 1_000_000  # The terms of a class table's constraints, where a method needs all of them.
DECIMALS = 30  # The decimal places to which the results of such a function can be rounded.
CHANCE_CASES = 100_000  # The different conditions that the outcomes of a program's random choices leave on the slots.
TABLE_PROGRAM_NODES = 2_000_000  # The worlds times the size of the rules, where a program learns concepts and a table.
SCRIPT_CANDIDATES = 64  # The texts that a string of a training script may have, which double with each branch.
SCRIPT_ROUNDS = 10_000  # The rounds that are followed, over all the loops of a training script.
GROUND_RULES = 3_000_000  # The rules of a ground ASP program, each of which is translated in Python.
UNROLLED_LITERALS = 1_000_000  # The body literals of an ASP program, summed over all rounds of all its positive loops.
MAPPING_CHECK_CONFLICTS = 100_000  # The conflicts in which clingo must show that an output has exactly one concept.
DIMACS_SLOTS = 100_000  # The concepts of a DIMACS formula, whose header can promise any number.
DIMACS_EXPANDED_XOR = 12  # The literals of an XOR line that is written out as clauses, which double with each.
DIMACS_RESOLUTION_STEPS = 5_000_000  # The steps for eliminating unprojected variables, which can grow exponentially.
RSSGEN_SLOTS = 10_000  # The slots of an rssgen configuration, where one small number can ask for any amount.
SMTLIB_DIVISOR_CASES = 100_000  # The assignments of a divisor's variables that are tried, to see that 0 is guarded.
SMTLIB_PUSH_LEVELS = 10_000  # The levels of one `push` or `pop`, each of which is stored.

OUTPUT_CONCEPT_PAIRS = 25_000_000  # Pairs of an output and a concept under one architecture.
JOINT_PAIRS = 2**22  # Pairs of a training world and a world, where a `joint` Task is treated world by world.
JOINT_RISK_PAIRS = 2**28  # The same for `risk`, where mappings need not be one-to-one and each pair is only scored.
JOINT_REPAIR_WORLDS = 100_000  # The worlds of a support whose `joint` repair is listed, and not only counted.
MIXED_LABEL_VALUES = 100_000  # The numbers of a label that is a name in another branch.
SWEEP_ROWS = 1_000_000  # The points of a sweep's grid.
EXPANDED_DIGITS = 1_000_000  # A longer count is given as a formula.
JOINT_WORLDS_NAMED = 4096  # Under `joint`, a witness names the worlds that stay in place only in a support this small.
JOINT_WORLDS_LISTED = 256  # The same for each line of a listing.
JOINT_SAMPLE_WORLDS = 100_000  # The worlds of a `joint` support, all of which each sample names.
MARGINAL_DIGITS = 50_000_000  # Pairs of an output and a possible concept, times the digits of the count, in `analyse`.
ROW_TOTAL = 10**12  # The rows of a table, each taken `count` times. Sums of their errors must stay exact in solvers.
TOLERATED_WORLDS = 1_000_000  # The worlds of `support: all` or of a condition, where each has to become a row.
LABEL_BUDGET = 1_000_000  # The labels of a plan, and the alternatives to a repair.
EXPORTED_CALL_CASES = 100_000  # The cases of one constraint with hidden variables, where they have to be listed.
COLLIDING_PAIRS = 200_000  # The pairs of rows that become constraints, where a learnt layer needs all of them.

# Traces.
AUTOMATON_STATES = 2_000  # before the automaton is made minimal
AUTOMATON_LETTERS = 1_024  # the combinations of truth values that the atoms can have at one step
AUTOMATON_MOVES = 100_000
PROGRESSION_STEPS = 3_000_000
TEMPORAL_DEPTH = 50
TRACE_WORLDS = 100_000  # of one step, where a rule allows letters to be exchanged and every world has to be encoded
