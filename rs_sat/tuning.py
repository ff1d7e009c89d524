"""The thresholds that switch between methods or end an attempt, each with its unit and its reason.

None of them changes an exact answer, only how soon it comes. Code reads them as `tuning.NAME` at the time of use, so a
test can send a small input down the path of a large one by setting them. Limits on the input are in `limits`.
"""

# Time limits.
HURRY_SECONDS = 3.0  # With fewer seconds than this left, a verdict comes before anything better.
PATIENCE_SECONDS = 30.0  # With no time limit, an estimate ends the wait for an exact count after this many seconds.
# Under a time limit, the wait ends this many seconds early, so that the estimate still gets out.
LAST_MOMENT_SECONDS = 0.3
GROUP_LEAD_SECONDS = 0.5  # The head start in seconds of the group or of its rivals, whichever is likelier to win.
REPORT_SECONDS = 26.0  # The seconds that the sections of a report share, so that it is ready in half a minute.
SPLIT_GRACE_SECONDS = 1.0  # The seconds that the parts of a split count get to send in their bounds at the time limit.
# The seconds after which a search for one shortcut starts beside a count that gives no verdict until it ends.
VERDICT_DELAY_SECONDS = 0.5
# The seconds after which each engine that needs a complete lowering joins a race. Two cores go to the likeliest ones.
ENGINE_DELAY_SECONDS = {"structure": 0.0, "ganak": 0.3, "montecarlo": 1.8, "approxmc": 2.0}

# Expressions and clauses.
SHORT_EQUATION_VARIABLES = 3  # Solvers need no help with an equation of up to this many variables.
ELIMINATION_TERMS = 20_000_000  # Gaussian elimination stops after touching this many terms, which takes a few seconds.
# Up to this many literals, "at most one" is a clause for each pair, which needs no new variable.
PAIRWISE_LITERALS = 16
UNARY_SUM_VALUES = 100  # A sum of up to this many values is unary. It has about the square of that in clauses.
UNARY_PAIRS = 400  # A product of two numbers with up to this many pairs of values is written out pair by pair.
DIVISION_PAIRS = 1_600  # The same for a quotient or a remainder, whose binary circuit is far larger than a product's.
RELATION_PAIRS = 1_024  # A condition on two variables with up to this many pairs of values is encoded as a table.
SPARSE_SUM_TERMS = 7  # A sum of up to this many terms is also unary if its values are far apart but few.
CORE_TURN_SECONDS = 2.0  # The deterministic seconds of CP-SAT's first turn with cores, which suit tight logic.
RELAXATION_TURN_SECONDS = 0.2  # Those of its first turn with the linear relaxation, which suits matchings.
SMALL_MODULUS = 24  # Up to this modulus, a remainder is carried term by term, so that the whole sum is never built.
# Probing for forced literals stops after this many visits to a clause, to stay quicker than a count.
PROBING_VISITS = 300_000
# A formula of more clauses than this goes to a model counter as it is, since simplifying it is slow.
SIMPLIFIED_CLAUSES = 200_000

# Decision diagrams. A unit of work is about a microsecond of Python, but is the same on every machine.
QUICK_UNITS = 100_000  # The units for a first try at a count, which is about what loading a solver would cost.
STRUCTURE_UNITS = 1e9  # The engine `structure` raises its budget tenfold at a time, and gives up at this many units.
# The units for marginals and for counts under a pin, before slower and more general methods take over.
FOLLOW_UP_UNITS = 3e7
SUPPORT_SIZE_UNITS = 1e6  # The units for counting the worlds of a support, which `show` should not have to wait for.
# The units for counting the worlds that a model mislabels, which is only a detail of a diagnosis.
MISLABELLED_UNITS = 3e5
# The units for counting the worlds of every label in one diagram, before each label is counted apart.
HISTOGRAM_UNITS = 5e6
HISTOGRAM_UNITS_PER_LABEL = 2e5  # With few labels it gets only this many units for each, as counting apart is cheap.
UNITS_PER_CONFLICT = 50  # About how many units one conflict of the SAT solver costs, so that the two take fair turns.
# The units for one diagram with a one-to-one group in it, before marginals are counted pin by pin.
GROUP_MARGINAL_UNITS = 100_000
DIAGRAM_EDGES = 2_500_000  # The most edges of one diagram, which take about 500 MB with their states.
# A node that reads more variables than this says little about which of them belong together.
WIDEST_LINK_VARIABLES = 40
# Listing builds up to this many endings of solutions once, and shares them among the beginnings.
SHARED_ENDINGS = 2_000
INLINED_GROUP_OUTPUTS = 5  # A one-to-one group of up to this many outputs is just one more condition in a diagram.
# The units for a first try at counting one-to-one mappings, which is less than loading NumPy costs.
QUICK_FRONTIER_UNITS = 30_000
FRONTIER_UNITS_PER_OUTPUT = 50  # The further units for each output, so that a large but easy group still fits.
# The most states of the frontier method, which are Python objects and fill the memory beyond this.
FRONTIER_STATES = 2_000_000
SIEVE_TERMS = 2**24  # The most terms of inclusion and exclusion. The sums of their residues must fit in 64 bits.
SIEVE_STATES = 12_000_000  # The most states of one diagram in that method, which are array entries.

# Worlds on demand. A step is one operation of labelling one world.
# A support of up to this many steps is lowered whole, which is quicker than asking for its worlds.
SMALL_SUPPORT_STEPS = 6_000
EQUATION_SAMPLE_STEPS = 500_000  # The most steps spent at the start on rows that give long equations.
# A support of more steps than this is never lowered whole, since that would take a gigabyte.
WHOLE_SUPPORT_STEPS = 3_000_000
# About what lowering one step takes, to judge when lowering every world would have been quicker.
SECONDS_PER_STEP = 5e-6
SATURATION_CONFLICTS = 2_000  # The search for worlds that matter looks at the clock after this many conflicts.
PLAIN_CHECK_STEPS = 20_000  # Rows of more steps than this are checked as arrays, since loading NumPy then pays.
FIRST_PROBES = 1  # How many worlds are tried on a mapping even before the form of the rules is compared.
RANDOM_PROBES = 16  # How many random worlds are tried on a mapping before a solver looks for one.
KEPT_PROBES = 64  # How many of the worlds that refuted earlier mappings are kept, to be tried first.
FIRST_BLOCK_ROWS = 512  # The rows that are checked first, since most wrong mappings fail early.
LARGEST_BLOCK_ROWS = 32_768  # The most rows that are checked at once, which bounds the memory of the arrays.
SHRINK_CONFLICTS = 2_000  # The conflicts for each try at making a shortcut smaller, which is a nicety and may fail.
SHRINK_WORLDS = 30  # The further worlds that all those tries together may add.
SHRINK_CLAUSES = 50_000  # The further clauses that they may add.
SMALL_JOINT_PAIRS = 2**14  # Up to this many pairs of a training world and a world, a `joint` Task is lowered at once.
# The rows of a table that are read at once: enough for the loops to run in C, and few enough to stay in the cache.
TABLE_BATCH_ROWS = 2048

# Listing.
LISTING_UNITS = 40_000  # The units for the diagram of all the ways to go on from one choice of the solver.
MAPPINGS_PER_CHOICE = 5_000  # With this many mappings for each call of the solver, the solver no longer matters.
FEWEST_MAPPINGS_PER_CHOICE = 50  # With fewer mappings for each call than this, blocking them one by one is quicker.
LISTED_GROUP_OUTPUTS = 8  # A one-to-one group of more outputs than this makes a single diagram too wide to try.
# After this many mappings, each checked on the whole support, it pays to find the worlds that matter.
LISTED_ON_DEMAND = 100
LISTING_SATURATION_SECONDS = 5.0  # The seconds that a listing may pause to find those worlds.
BATCH_SECONDS = 0.02  # Batches of mappings grow while one takes fewer seconds than this, so that a limit loses few.
BATCH_VALUES = 50_000  # The most concepts in one batch, which bounds the size of a message.
# Up to this many mappings, listing them all gives marginals sooner than a count for each pin.
MARGINALS_BY_LISTING = 20_000
# A question that takes more conflicts than this is likely a pigeonhole argument, which counting settles.
PIGEONHOLE_CONFLICTS = 5_000

# Groups. The first attempt at a group has these budgets, and each later attempt has five or ten times as much.
GROUP_DIAGRAM_UNITS = 3e5  # The units for the diagram of a label. Without one, a solver does the work.
LARGEST_GROUP_DIAGRAM_UNITS = 1e8  # Those units grow no further than this, which is already over a minute.
GROUP_SEARCH_UNITS = 3e6  # The units for the search for automorphisms, so that other engines soon get a turn.
GROUP_CONFLICTS = 5_000  # The conflicts for each call of the solver, for the same reason.
GROUP_WORLDS = 1_000  # The worlds that one search may add, since each makes the solver slower.
GROUP_CLAUSES = 500_000  # The clauses that those worlds may add.
GROUP_COSETS = 200  # The most cosets that are listed, since each costs a call of the solver.
GLANCE_CONFLICTS = 500  # The conflicts for each call in a quick look for worlds that suffice, which is optional.
GLANCE_WORLDS = 32  # The worlds that this look may add.
GLANCE_CLAUSES = 6_000  # The clauses that it may add.
CLAUSES_PER_CHOICE = 6  # About the clauses for each concept of each output, to skip a look that cannot fit.
CLASS_PROBES = 3  # How many random worlds are used to tell values apart before a solver is asked.
CLASS_SOLVER_ROUNDS = 2  # After this many rounds of the solver, diagrams settle all the classes of values at once.
COSET_SUM_UNITS = 2e8  # The units for adding up the weights of all the cosets.
SEPARATING_SLOTS = 3  # How many slots of a table are tried for a separating pair. Each failure costs a proof.
MARGINAL_COSETS = 3_000  # The most cosets over which marginals are added up one by one.
CLIMBS_PER_LEVEL = 300  # The random moves for each level of the chain in the search for two distant mappings.
# How many of a group's first shortcuts are compared, to find one that changes few outputs.
GROUP_SHORTCUTS_COMPARED = 100

# Many values or slots.
BLOCK_VALUES = 12  # From this many interchangeable values on, one argument for all is quicker than a search for each.
TWIN_SLOTS = 32  # The same for interchangeable slots.
WINDOW_VALUES = 4  # How many interchangeable values stand for the rest when a move is refuted on a few worlds.
WINDOW_WORLDS = 600  # The most worlds for one such refutation.
TABULATED_LABEL_VALUES = 100  # From this many values of a slot on, an array of a label beats its diagram.
TABULATED_LABEL_CELLS = 40_000_000  # The most worlds times nodes for such arrays, at up to 8 bytes each.
CLIQUE_NEEDS = 10_000  # The most swaps of a large group that enter a repair's cover at the start.

# Repairs and measures.
# Up to this many worlds are listed as candidates. Beyond it they are unknowns of a solver.
LISTED_CANDIDATE_WORLDS = 4096
# Up to this many candidate worlds, shortcuts are made smaller against the candidates themselves.
ENCODED_CANDIDATE_WORLDS = 150
CANDIDATE_DRAWS = 40  # How many random worlds are tried against a shortcut before a solver looks for one.
DERIVED_CHANGES = 8  # Shortcuts that change more outputs than this are not combined, as they help a cover little.
DERIVED_CHECKS = 6_000  # The most combinations of shortcuts that one repair checks.
DERIVED_FAILURES = 50  # Combining ends when this many more checks have failed than have succeeded.
COMPARED_CANDIDATES = 2_000  # Beyond this many candidates, looking for dominated ones costs more than it saves.
FIRST_COVER_SECONDS = 1.0  # The seconds for CP-SAT's first try at a cover. They triple whenever it proves no minimum.
FIRST_COVER_CONFLICTS = 10_000  # The conflicts for the first try at a cover by unknown worlds. They triple likewise.
# Beyond this many pairs of a training world and a world, a formula repairs a `joint` Task sooner than a search.
SEARCHED_JOINT_PAIRS = 2**12
# How many exchanges of two concepts are tried on the intended mapping before a solver is asked.
TRANSPOSITION_TRIES = 3_000
RENAMING_CONFLICTS = 5_000  # The conflicts for finding a mapping that a renaming breaks, before counting decides.
# The most comparisons of slots that may be written out to keep the listed worlds apart.
RECONSTRUCTION_STEPS = 1_000_000

# Reading and writing logic programs. A cell is the value of one node or argument of an expression in one world.
TABLE_WORLDS = 2**20  # The most worlds of a table that replaces rules. It is a Python list, folded in about a second.
TABLE_WORLDS_PER_RULE = 2_000  # A table with more worlds than this for each rule costs more than the rules do.
TABLE_CELLS = 2_000_000_000  # The most cells that are computed to fill one table, which takes NumPy a few seconds.
TABLE_CELLS_AT_ONCE = 30_000_000  # The most cells that are computed together, which bounds the memory of the arrays.
# While a program's own choices are eliminated, a result of up to this many variables is cheap to rebuild as a table.
COMPACTED_VARIABLES = 12
GROUNDED_INSTANCES = 20_000  # A NeurASP rule with this many ground instances is read from its syntax instead.
DIRECT_STEPS = 200_000  # The atoms and literals that are tried in doing so, before the program is grounded after all.
PREDICATE_DEPTH = 100  # The most predicates in a chain that are read as numbers, to stay within Python's recursion.
LABEL_DIAGRAM_UNITS = 1_000_000  # The units that the diagram of a DeepProbLog label may take in any program.
LABEL_DIAGRAM_UNITS_PER_GATE = 200  # The further units for each gate, so that the wait is in step with grounding.
LABEL_DIAGRAM_WORLDS = 4096  # A computed DeepProbLog label with this few worlds takes no time to write as a diagram.
LABEL_DIAGRAM_GROWTH = 4  # The engines do better on a diagram than on its gates, up to this many times their size.
GROUNDING_STEPS = 100_000  # With a listed support, a query that takes ProbLog more steps is run world by world.
TRIED_WORLDS = 50  # The random worlds that such a query is first run on, to find its slots.
SYMBOLIC_UNITS = 20_000_000  # The units that a DeepProbLog query may take on symbols, before ProbLog takes over.
SYMBOLIC_EXPRESSIONS = 32  # What one `is` may make, beyond one for each of its values and each pair of slots.
SYMBOLIC_BRANCHES = 8  # A label with more integer formulas than this serves the engines better as a table.
UNCHECKED_RECURSION = 20  # Deeper than this, a call on symbols is made only if a solver finds a world that makes it.
RECURSION_CHECK_UNITS = 20_000  # What such a question to the solver costs.
ANSWERS_APART = 100  # Past this many answers of a query, only those that a mapping may add to are labels of their own.
NAMED_ANSWERS = 50_000  # A term with symbols in it that may stand for more answers is taken apart into its constants.
STRUCTURED_ANSWERS = 50  # The most such terms of one query, since each pair of them has to exclude each other.
SYMBOLIC_EXPONENT = 64  # A higher power is left to ProbLog, which computes it only where the rules reach it.
CHECKED_PROLOG_WORLDS = 16  # The worlds on which ProbLog checks each run on symbols.
CHECKED_PROLOG_STEPS = (
    3_000  # Once the checks of a program have taken this many steps, each further run gets one world.
)
REGROUNDED_LABELS = 16  # How many labels are grounded again, if a program asks whether its label is bound.
RULE_INSTANCES = 40_000  # An exported rule with more ground instances than this is smaller as a circuit.

# Tolerances and risk.
ORDERING_ROWS = 4096  # How many of the heaviest rows decide the order in which the search assigns outputs.
# Rows become tables of errors if the entries times the worlds that their labels read stay below this: a second or two.
TABULATED_CELLS = 500_000_000
COST_TABLE_CELLS = 5_000_000  # The most cells of all those tables together, which take 8 bytes each.
FIRST_BATCH_MAPPINGS = 32  # The partial mappings that go ahead at each step, to find good whole ones early.
SEARCH_BATCH_CELLS = 2_000_000  # The most array cells for the partial mappings that one step of the search holds.
EVALUATED_CELLS = 100_000  # The pairs of a mapping and a row that are evaluated at once, so that they fit the cache.
WRITTEN_OUT_MAPPINGS = 5_000  # Up to this many valid mappings are written out as one condition.
# The units that the search for them may take for each step of labelling the rows, which solvers would take instead.
SEARCH_UNITS_PER_STEP = 200
BOUNDED_LEAD_SECONDS = 2.0  # The head start of the engine `bounded` over those that need the rows as constraints.
RISK_SOLVER_DELAY_SECONDS = 2.0  # CP-SAT joins the search for a frontier this late, as it is slow to load.
NEAR_SHORTCUT_UNITS = 700_000  # The units for deciding whether there is a near-shortcut, and then for the margin.
MARGIN_UNITS = 200_000  # The most of them that go to the margin, which is only an addition.
NEIGHBOUR_UNITS = 200_000  # If those do not decide it, the units for trying small changes to the intended mapping.
NEAR_SHORTCUT_SOLVER_SECONDS = 0.2  # CP-SAT's deterministic time for both, where only it can search.
SOLVER_PAIR_UNITS = 50  # What it costs to give CP-SAT one pair of an output and a concept.
ARRANGED_CELL_UNITS = 0.2  # What it costs to put one slot of one row into an array.
PLAIN_LABEL_STEPS = 15  # The size of a label for which the units of the search are about microseconds.
MOST_GROWTH_BY_COPIES = 100  # A repair by examples gives up once its copies are this many times the rows.
CALL_STEPS = 1_000  # Asking an oracle about some worlds costs as much as this many operations on arrays of them.
OTHER_READINGS_SECONDS = 20.0  # After this long, a shortcut under another reading counts as not ruled out.
GROWING_TOLERANCE_ROUNDS = 40  # How often a repair by examples is made again as its copies raise the tolerance.

# Plans for a budget of labels.
WIDEST_MARGIN_UNITS = 200_000  # The units for comparing the margins of equal repairs, which every repair spends.
SURVIVOR_UNITS = 5_000  # About what it costs to ask a solver whether a choice of candidates leaves a shortcut.
BUDGET_MARGIN_UNITS = 1_500_000  # The units for all the margins of one plan. What is then left is spread evenly.
BUDGET_ROUNDS = 60  # The most steps in which a plan widens the margin. Copies of examples are added several at a time.
BUDGET_OPTIONS = 12  # The most candidates whose margins one such step compares.
WIDE_MARGIN = 0.05  # The share of the rows beyond which a plan of concept labels stops widening the margin.
SPREAD_WORLDS = 300  # How many candidate worlds are put in the order that spreads labels best, which is quadratic.
FEWEST_ROWS_ROUNDS = 40  # The most searches for a repair with fewer rows, once it is known whether a budget is enough.
LARGEST_PLAN_ROUNDS = 200  # The most searches for a plan whose rows make up for the tolerance that they add.
TOLERANCES_IN_TURN = 8  # How many of the highest tolerances such a plan tries one by one, before it bisects.
PARTIAL_REPAIR_COUNTS = 40  # The most counts for choosing which part of a repair a small budget pays for.

# Uniform samples. These do change which samples a seed gives, but never their distribution.
QUICK_SAMPLING_UNITS = 1_000_000  # The units for a first try at a part's diagrams, before rejection is tried.
SAMPLING_UNITS = 3_000_000  # The units for a second try, before the mappings are counted in case they are few.
TABULATED_SOLUTIONS = 2_000  # A diagram with up to this many solutions is listed, since a draw is then one look-up.
RANKS_AT_ONCE = 8_192  # The one-to-one draws that go through NumPy together, which spreads the cost of its calls.
REJECTION_TRIALS = 2_000  # The proposals that show whether drawing from looser constraints is worth it.
REJECTION_PASSES = 10  # This many of them must be valid, so that a sample costs about 200 proposals at most.
SAMPLES_BY_LISTING = 50_000  # Up to this many mappings, listing them all is quicker than a count for each pin.
PINNED_SAMPLES_BY_LISTING = 500  # The same under some pins, where a list may serve only one draw.
KEPT_SAMPLERS = 2_000  # The lists and small diagrams under pins that are kept for later draws.
SAMPLED_LIST_CELLS = 50_000_000  # The most concepts in the array of all mappings within a tolerance, at 4 bytes each.
STEPS_PER_QUESTION = 1_000  # About how many steps of lowering worlds one question of the search for them costs.
JOINT_RESTARTS = 10_000  # The attempts at one `joint` draw, after which it is taken to be hopeless.
SAMPLE_CHECK_SECONDS = 0.1  # Every sample is checked until the checks have taken this many seconds.
SAMPLE_CHECK_SHARE = 0.2  # After that they get this share of the time, as one check can cost a thousand draws.
# With no time limit, `analyse` waits this many seconds for marginals once it has every other measure.
MARGINAL_PATIENCE_SECONDS = 30.0
# With no time limit, `diagnose` waits this many seconds for the minimum repair that it advises.
DIAGNOSIS_REPAIR_SECONDS = 10.0

# Quantified worlds, linear rules, and cheap things first.
BINARY_DIAGRAM_NODES = 2**23  # The most nodes that OxiDD may hold, which take about 300 MB.
QUANTIFY_OPERATIONS = 3_000_000  # The most operations on binary diagrams, each of which is at least a call from Python.
QUANTIFIED_VALUES = 10  # With more values in a type, one table alone has too many choices for a diagram.
QUANTIFIED_SHARED_BITS = 20  # The most bits in the tables that several slots share, since a diagram carries them all.
QUANTIFY_DELAY_SECONDS = 0.15  # Between it and its rivals: enough for the first to finish an easy input alone.
QUICK_DIAGRAM_SECONDS = 1.5  # How long a listing waits for that diagram before it finds mappings one by one.
LONG_SUM_TERMS = 8  # From this many terms on, a compared sum is better left to a linear solver than to clauses.
NEIGHBOUR_STEPS = 30_000  # The steps of labelling for trying the mappings next to the intended one.
FEWEST_NEIGHBOURS = 4  # However costly the labels, this many are tried.
MOST_NEIGHBOURS = 60  # However cheap they are, a solver does better after this many.
WIDE_ENCODING_PAIRS = 100_000  # With more pairs of an output and a concept, the group is asked before SAT is.
BOUNDS_DELAY_SECONDS = 2.5  # Lower bounds join a race this late, since most counts are done by then.
LISTED_OF_A_PART = 300  # The most mappings that are listed of each independent part, for the product of their numbers.
LISTABLE_MAPPINGS = 10**9  # An estimate up to this says that enumeration, which takes some hours for these, is exact.
PARTIAL_COUNT_UNITS = 1_000_000  # The units for each exact count of a part of the mappings, which is only a bound.

# Comparisons and estimates.
COMPARED_PAIRS = 1_000_000  # The most pairs of values in the truth table by which a comparison is recognised.
BLOCKED_MAPPINGS = 100  # After this many mappings, a count by listing repays loading a solver that blocks none.
RACED_MAPPINGS = 1_000_000  # That solver counts this many in some seconds, so in a race it goes past the usual cap.
DRAWN_CELLS = 2_000_000  # The values in one batch of random mappings: enough to hide the cost of Python.
DRAWN_CONDITIONS = 2_000  # With more conditions than this, even putting them in order takes seconds.
DRAWS_PER_HIT = 20_000_000  # If fewer than one of this many random mappings is valid, an estimate takes minutes.
LEAST_DRAWN_EPSILON = 1e-4  # A smaller epsilon needs about a billion valid draws.
ORDER_LEAD_SECONDS = 6.0  # The head start of the engine `order` over the counters: enough for most sweeps.
IDEAL_CELLS = 40_000_000  # The most steps between ideals and words for their members, which take 8 bytes each.

# Oracles
ENCODED_CALL_CASES = 128  # A call with this few cases is asked about each of them, and becomes plain clauses.
CONFLICTS_PER_LESSON = 20  # What it costs of a solver's budget when an oracle has to correct a model.
PATTERNS = 5_000  # The most mappings that are checked, one for each pattern, to count a Task with hidden variables.
CARRY_OVER_CONFLICTS = 2_000  # For finding how the solution of one world's hidden variables carries over to another.
TABULATED_FUNCTION_WORLDS = 2**12  # Up to here a label function is called on every world, even with a listed support.
REMEMBERED_ANSWERS = 200_000  # The answers that an oracle keeps, so as not to work them out again.
ELIMINATION_STEPS = 1_000_000  # The nodes visited to eliminate a NeurASP program's choices, before they are kept.
EXCLUSION_CONFLICTS = 1_000  # For showing that atoms exclude one another, and so can share a hidden variable.

# Class tables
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

# A learnt label layer
LISTED_COLLISION_WORLDS = 20_000  # A support up to this size is listed, so that no solver looks for pairs in it.
FIRST_COLLISION_ROWS = 4_096  # The rows that are checked first for two that look alike.
MERGE_PROBES = 16  # The worlds in which each value of a table is tried, before any two are proved to be mergeable.
GREEDY_MERGES = 2_000  # The harmless merges that are tried together, for a lower bound.
PARTITIONED_PAIRS = 50_000  # The pairs of rows up to which the ways to merge are counted exactly.
PARTITION_UNITS = 20e6  # The work for that count.
FIRST_PARTITION_PARTS = 40  # That count first gets one part in so many of its work.
PAIRS_PER_MERGE = 10  # With more pairs of rows to keep apart, an exact count is tried only for fewer merges.
SUBSET_MERGES = 27  # Up to this many merges, every set of them gets a byte of memory.
PROBED_HITS = 5  # So many trial draws have to be valid for it to pay to draw and drop the invalid ones.
CHECKED_HITS = 20_000  # The valid draws that an estimate may need, when each is checked on all the rows.
CHECKED_DRAWS_PER_HIT = 100  # Past this many draws for each valid one, that estimate is given up.
RACED_MERGES = 60  # With more harmless merges than this, an estimate is not followed by a race for the exact count.
BEST_TABLE_UNITS = 150  # What it costs to find the label errors of the best table, however few the rows.
BEST_TABLE_ENTRY_UNITS = 0.08  # What each distinct row adds to that.
DRAWING_PARTS = 4  # Under a tolerance, the draws for an estimate get one part in so many of the work for a count.
TOLERATED_MERGE_UNITS = 20e6  # The work for listing the ways to merge that are within a tolerance.
LEARNT_NEAR_SHORTCUT_UNITS = 1.5e6  # The work for near-shortcuts and the margin under a learnt label layer.
LEARNT_RISK_UNITS = 55e6  # With no time limit, `risk` under a learnt label layer settles for its bound after this work.
JOINED_MERGE_UNITS = 4  # What it costs to add one merge to others.
REALISED_MAPPING_UNITS = 200  # What it costs to build one mapping for some merges and to find its best renaming.
MEMORISED_SHARE = 0.9  # If this share of the rows is unique, a learnt label table is said only to memorise them.
FEWEST_SECONDS = 45.0  # With no time limit, `analyse` looks this long for the fewest slots and their proof.
LEARNT_MEASURE_SECONDS = 15.0  # With no time limit, its other measures are waited for this long.
FEWEST_SOLVER_SECONDS = 1.0  # CP-SAT's deterministic time in its first turn at the fewest slots. Later turns grow.
FEWEST_SWAPS = 300  # The steps of the local search in its first turn.
FEWEST_SWAP_CELLS = 50_000  # Past this many rows times kept slots, it takes fewer steps in proportion.
FEWEST_TABU_STEPS = 12  # A slot that has left the set stays out for fewer steps than this.
FEWEST_NEEDS_PER_ROUND = 30  # The pairs of rows that CP-SAT is given each time that its cover fails.

# Rules that are evaluated and not encoded
EVALUATED_LABEL_STEPS = 2_000  # From this size of the rules on, a search that only evaluates them is tried first.
EVALUATED_OUTPUTS = 24  # That search is tried only for this few outputs.
EVALUATED_ROWS = 1_000  # The worlds that it looks at.
EVALUATED_UNIT_STEPS = 5e8  # Its units of work times the size of the rules, which comes to about 20 seconds.

# `identify`. A cell is one operation on one element of an array.
IDENTIFY_TABULATED_WORLDS = 2**21  # With up to this many worlds, the labels of all are worked out once.
IDENTIFY_CALLED_WORLDS = 2**18  # The same for a label function, which is called for each.
IDENTIFY_MATCH_CELLS = 30_000_000  # The most pairs of a label that rows show and one that worlds have, in that table.
IDENTIFY_ALL_CELLS = 30_000_000  # If trying every assignment takes no more, that is done.
IDENTIFY_ROWS = 2_500  # The search explores on a sample of this many different rows,
IDENTIFY_ROWS_OF_A_GROUP = 40  # or of this many for each group, and then polishes on all of them.
IDENTIFY_LISTED_CELLS = 6_000_000  # The most cells in one round of expectation-maximisation,
IDENTIFY_EXPECTATION_CELLS = 60_000_000  # and in all the rounds of all its starts.
IDENTIFY_SHARPENING = 1.3  # Drawn worlds give a weak signal, so the chances are raised to this power in each round.
IDENTIFY_BEAM_CELLS = 8_000_000  # for one beam search
IDENTIFY_ANNEALING_CELLS = 30_000_000  # for all the chains of one annealing

# The guarantee of `risk`, and tests.
FIRST_GUARANTEE_UNITS = 4_000_000  # for the hull as far as the tolerance, where the frontier does not give it
GUARANTEE_UNITS = 3_000_000  # for all the searches that reach further
GOOD_GUARANTEE = 0.8  # Once this share of the concepts is promised, a further search gains little,
POLISHING_GUARANTEE_UNITS = 1_200_000  # and gets at most this.
COPIED_GUARANTEE_UNITS = 1_200_000  # for the exact hull over copies of a table, once a quicker one is known
GUARANTEE_SOLVER_SECONDS = 10.0  # Where no search applies, the engines for a frontier get this long in its place.
LISTED_TEST_WORLDS = 20_000  # A test on all worlds goes through them one by one if they are at most this many.
TEST_EVALUATIONS = 100_000  # The most pairs of a valid mapping and a test world to evaluate, before CP-SAT is asked.
MAPPINGS_ON_UNLISTED_TESTS = 20  # The most valid mappings whose accuracy on a larger test is counted with a diagram.
HARMLESS_DRAWS = 200  # After this many harmless samples in a row, the harmful mappings are drawn from directly.
HARM_SECONDS = 3.0  # for each question about harm that only adds to an answer, such as the least test accuracy

# Traces.
TRACE_WORLDS = 300  # a step with at most this many worlds has them tried one by one
TRACE_SAMPLE = 200  # worlds that may show that no mapping exchanges the letters in some way
TRACE_MAPPINGS = 200  # With this many valid mappings, every listed trace is unrolled.
TRACE_NEAR_CONFLICTS = 5_000  # for each question of the search for a near-shortcut
SHORT_TRACES = 1_000  # A repair by examples chooses among all the traces of the lengths that have at most so many.

# Tracing a label function.
TRACED_STEPS = 3_000_000  # lines and calls, along all its paths
TRACED_FORKS = 300  # on one path
TRACED_CHECKS = 600  # seeded worlds on which the result is held against real calls, as it is on every row

# Counting by elimination.
ELIMINATION_VARIABLES = 24  # A smaller part has a small diagram too.
ELIMINATION_CASES = 256  # in one table

# A rule of at least this many parts, each with at most so many cases, is lowered part by part.
PARTS_OF_A_LARGE_RULE = 100
CASES_OF_A_PART = 16

# Late entrants, and the search for the worst mappings of a score.
LATE_ORDER_SECONDS = 2.5  # The engine `order` joins any race this late, since worlds may give it what rules do not.
SLOT_SEARCH_CELLS = 40_000_000  # The search by whole tables is used if none of its arrays can have more cells,
SLOT_SEARCH_MAPPINGS = 2**50  # and if it has no more mappings to choose from.
ALIKE_VALUES_STEPS = 20_000  # for finding the values that no label tells apart
