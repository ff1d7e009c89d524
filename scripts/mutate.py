"""Break the encoder and the counters on purpose, in a copy of the checkout, and check that a test notices.

    python scripts/mutate.py [WORD ...]

Words pick the breaks whose module or name contains one. The run fails if a break survives or no longer applies.
"""

from __future__ import annotations

import argparse
import os
import re
import shutil
import subprocess
import sys
import tempfile
from functools import cache
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parents[1]
_SECONDS = 180


class Break(NamedTuple):
    """`old` stands once in rs_sat/MODULE.py, and the file test_TESTS.py fails once it is `new`."""

    module: str
    name: str
    tests: str
    old: str
    new: str


BREAKS = [
    Break("engines/risk/misreadings", "rows that repeat a value keep their labels", "harm",
          "ops.ne(ops.var(a), ops.var(b)), _is_absent(b)", "ops.TRUE, _is_absent(b)"),
    Break("formats/python/branchless", "else is taken with if", "tracing",
          '[*guards, _call("not", _read(name))]', "guards"),
    Break("engines/group/double_cosets", "equal fibres are told apart", "hidden",
          "(orders // equal_fibres)", "orders"),
    Break("lowering/tolerance/by_slots", "a cell takes its worst prediction", "scores",
          "errors.min(axis=3)", "errors.max(axis=3)"),
    Break("lowering/tolerance/alike", "a right concept stands for its class", "scores",
          "min(places, key=own.__eq__)", "max(places, key=own.__eq__)"),
    Break("formats/deepproblog/symbolic/structured", "the last constant is dropped", "deepproblog_symbols",
          "for cases in at.values() if", "for cases in list(at.values())[1:] if"),
    Break("formats/traces/ltlf", "next holds at the last step", "traces",
          'return only(a), op == "WX"', "return only(a), True"),
    Break("model/traces", "only the last step is labelled", "traces",
          'range(0 if self.supervised == "every" else length - 1, length)', "range(length - 1, length)"),
    Break("engines/traces", "a safe set is never the largest", "traces",
          "cnf.add(*[has[pair] for pair in pairs if pair not in chosen])", "cnf.add()"),
    Break("formats/python/stand_ins", "a traced > is a >=", "tracing",
          '"gt": lambda a, b: ops.lt(b, a)', '"gt": lambda a, b: ops.le(b, a)'),
    Break("engines/risk/misreadings", "misreadings are taken for mappings", "harm",
          "return _with_copies(free) if architecture is Shared else free", "return free"),
    Break("lowering/by_parts", "a part is held to cases that never occur", "hierarchies",
          "if place not in never:", "if True:"),
    Break("diagrams/elimination", "a summed-out variable keeps one value", "hierarchies",
          "summed[case] += prod(", "summed[case] = prod("),
    Break("sat/cnf", "an and-gate is never forced true", "encoding",
          "self.clauses.append([gate, *[-lit for lit in inputs]])", "pass"),
    Break("sat/cnf", "at-most-one forgets the columns", "encoding",
          "self.at_most_one([self.or_(lits[i::width]) for i in range(width)])", "pass"),
    Break("sat/unary", "a sum has no upper bound", "encoding",
          "cnf.add(passes_x, passes_y, -above[x + y])", "pass"),
    Break("sat/unary", "distinct must use every value", "encoding",
          "if len(columns) == len(args):  #", "if len(columns) >= len(args):  #"),
    Break("sat/binary", "the top carry is lost", "encoding",
          "if place + 1 < width:", "if place + 2 < width:"),
    Break("sat/encoder", "a remainder loses its sign", "encoding",
          "Binary(0, remainder).terms(sign)", "Binary(0, remainder).terms(1)"),
    Break("sat/encoder", "a residue loses its offset", "breaks",
          "lambda x: (x + offset) % modulus", "lambda x: x % modulus"),
    Break("sat/simplify", "forced literals become free", "breaks",
          "result.clauses += [[lit] for lit in true if lit != TRUE]", "pass"),
    Break("sat/simplify", "a probe is never undone", "breaks",
          "if not (keep and consistent):", "if not consistent:"),
    Break("sat/counters", "Ganak counts the auxiliaries", "breaks",
          "counter.set_sampling_set(list(projection))", "counter.set_sampling_set(list(range(1, cnf.top + 1)))"),
    Break("sat/counters", "ApproxMC's hashes add instead of doubling", "breaks",
          "int(cells) << int(hashes)", "int(cells) * (1 + int(hashes))"),
    Break("model/equations", "a row without a pivot is dropped", "breaks",
          "self._without_pivot.append((modulus, row))", "pass"),
    Break("model/equations", "a domain is taken to start at 0", "breaks",
          "(ops.TRUE, line[1])", "(ops.TRUE, results[0])"),
    Break("model/equations", "a negated parity is read as true", "breaks",
          "left, value = condition.args[0], 0", "left, value = condition.args[0], 1"),
    Break("diagrams/count", "small groups are ignored beside a large one", "breaks",
          "[group for group in part.groups if group not in large]", "[]"),
    Break("diagrams/classes", "classes are never split", "structure",
          "for part in (old & mask, old & ~mask) if part", "for part in (old,) if part"),
    Break("diagrams/frontier", "exclusion adds", "structure",
          "sign * free * ways", "free * ways"),
    Break("diagrams/sieve", "counts wrap at 64 bits", "structure",
          "while prod(moduli) <= bound:", "while False:"),
    Break("engines/group/solve", "only the first coset is counted", "group",
          "budget) for leader in self.leaders)", "budget) for leader in self.leaders[:1])"),
    Break("engines/group/solve", "merges are overlooked", "group",
          "if not lawful:", "if False:"),
    Break("engines/group/chain", "permutations compose backwards", "group",
          "[first[point] for point in second]", "[second[point] for point in first]"),
    Break("engines/joint/count", "annotated worlds stay available", "joint",
          "sizes.subtract(map(Evaluator(observed), fixed))", "pass"),
    Break("engines/joint/count", "nested sets take no room", "joint",
          " - sum(sets[mask] for mask in part)", ""),
    Break("engines/joint/count", "placements lose their order", "breaks",
          "perm(sizes[cell], sum(taken))", "comb(sizes[cell], sum(taken))"),
    Break("lowering/tolerance/weighted", "the noise uses up the tolerance", "tolerance",
          "self.intended_errors + self.totals.tolerance", "max(self.intended_errors, self.totals.tolerance)"),
    Break("lowering/tolerance/bounded", "a row with two wrong labels counts twice", "tolerance",
          "wrong &= ~found.wrong[part, block.entries]", "pass"),
    Break("lowering/tolerance/lowerings", "a row as heavy as the tolerance is strict", "tolerance",
          "if weight > most]", "if weight >= most]"),
    Break("engines/joint/tolerant", "unavoidable errors are free", "tolerance",
          "spare -= fewest", "pass"),
    Break("engines/risk/by_knapsack", "a better fit leaves no room for more errors", "breaks",
          "rows.totals.tolerance - base.extra_errors", "rows.totals.tolerance"),
    Break("engines/quantify", "one good world is enough", "constraint_training",
          "apply_forall(seen, BooleanOperator.IMP,", "seen.apply_exists(BooleanOperator.AND,"),
    Break("engines/quantify", "a label is supervised everywhere", "constraint_training",
          "[support, true.holds(when), has_value]", "[support, has_value]"),
    Break("engines/quantify", "tables need not be one-to-one", "constraint_training",
          "return [*groups, *[", "return [*["),
    Break("lowering/task", "the rows are never learnt", "constraint_training",
          "self.learn_all(self.task.rows)", "self.complete = True"),
    Break("engines/linear", "one shortcut is taken for all of them", "differential",
          'EngineCount(2, "lower-bound", "linear")', 'EngineCount(2, "exact", "linear")'),
    Break("engines/neighbours", "a neighbour is not checked", "constraint_training",
          " and lowering.is_valid(mapping):", ":"),
    Break("engines/neighbours", "the furthest concept is never tried", "constraint_training",
          "if step < len(output.domain):", "if step < len(output.domain) - 1:"),
    Break("engines/bounds", "a bound is called exact", "constraint_training",
          '"lower-bound", "the count on all worlds"', '"exact", "the count on all worlds"'),
    Break("engines/bounds", "choices ignore the constraints", "constraint_training",
          "system_of(lowering.problem, fixed)", "system_of(lowering.base, fixed)"),
    Break("lowering/task", "labels tie no outputs together", "constraint_training",
          "for slot in indices(y.scope) for i in", "for slot in indices(y.scope)[:1] for i in"),
    Break("lowering/learnt/best_table", "the best table goes by the rarest label", "learnt_tolerance",
          "np.maximum.reduceat", "np.minimum.reduceat"),
    Break("lowering/learnt/merges", "some ways to merge are counted twice", "learnt_tolerance",
          "made.second not in merge[1:]", "made.second != merge.second"),
    Break("lowering/learnt/renaming", "a merged slot has to keep its place", "learnt_tolerance",
          "min(matrix.trace(), matrix[::-1].trace())", "matrix.trace()"),
    Break("engines/learnt/frontier", "the bound leaves out the merges that may follow", "learnt_tolerance",
          "[*made, *[option.merge for option in options]]", "made"),
    Break("engines/learnt/fewest", "the entropy bound is one too high", "learnt_layer",
          "max(bound, 1 + int(", "max(bound, 2 + int("),
    Break("engines/learnt/fewest", "a cover of the known pairs is not checked", "learnt_layer",
          "if chosen is not None and cover.suffices(chosen):", "if chosen is not None:"),
    Break("analyses/diagnose/learnt", "a loss passes for a renaming", "learnt_layer",
          'if result.status == "shortcut" and not kernel:', 'if result.status == "shortcut":'),
    Break("lowering/classes/matrix", "a tie goes to the right class", "class_moves",
          "leads.min(axis=1) > 0", "leads.min(axis=1) >= 0"),
    Break("lowering/classes/matrix", "one equal slot makes an exact match", "class_moves",
          "self.places[:, targets]).all(axis=0)", "self.places[:, targets]).any(axis=0)"),
    Break("analyses/repair/fewest_rows", "a shortcut asks for one row too many", "spending",
          "tolerance + 1 - extra", "tolerance + 2 - extra"),
    Break("analyses/repair/mask", "a mask leaves out the telling entries", "spending",
          "mask.flat[telling[:budget]] = True", "pass"),
]  # fmt: skip


def _pytest(copy: Path, target: str) -> subprocess.CompletedProcess[str]:
    # The copy comes before the installed package. Cached bytecode could outlive a break.
    env = os.environ | {"PYTHONPATH": str(copy), "PYTHONDONTWRITEBYTECODE": "1"}
    command = [sys.executable, "-m", "pytest", "-xq", "-rf", "--tb=no", "-p", "no:cacheprovider", target]
    return subprocess.run(command, cwd=copy, env=env, capture_output=True, text=True, timeout=_SECONDS)


@cache
def _passes(copy: Path, test: str) -> bool:
    return _pytest(copy, test).returncode == 0


def trial(copy: Path, change: Break) -> tuple[bool, str]:
    """Whether a test fails with the break and passes without it, and which test or why not."""
    path = copy / "rs_sat" / f"{change.module}.py"
    text = path.read_text() if path.exists() else ""
    if text.count(change.old) != 1:
        return False, f"its text stands {text.count(change.old)} times in the module; update the break"
    path.write_text(text.replace(change.old, change.new))
    try:
        run = _pytest(copy, str(next(copy.glob(f"tests/*/test_{change.tests}.py")).relative_to(copy)))
    except subprocess.TimeoutExpired:
        return False, f"the tests took over {_SECONDS} s"
    finally:
        path.write_text(text)
    if run.returncode == 0:
        return False, "it survives; add a test"
    if not (failed := re.search(r"(?m)^FAILED ([^\s\[]+)", run.stdout)):
        return False, f"the tests did not run: {(run.stdout + run.stderr)[-300:]}"
    return (True, failed[1]) if _passes(copy, failed[1]) else (False, f"{failed[1]} fails without the break too")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("words", nargs="*", metavar="WORD")
    words = parser.parse_args().words or [""]
    chosen = [change for change in BREAKS if any(word in f"{change.module} {change.name}" for word in words)]
    if not chosen:
        parser.error("no break has one of these words in its module or name")
    missed = 0
    with tempfile.TemporaryDirectory(prefix="rs-sat-mutate-") as folder:
        copy = Path(folder)
        for name in ("rs_sat", "reductions", "instances", "scripts", "tests"):
            shutil.copytree(ROOT / name, copy / name, ignore=shutil.ignore_patterns("__pycache__"))
        shutil.copy(ROOT / "pyproject.toml", copy)
        for change in chosen:
            caught, detail = trial(copy, change)
            missed += not caught
            print(f"{'caught' if caught else 'MISSED'}  {change.module}, {change.name}: {detail}", flush=True)
    print(f"{len(chosen) - missed} of {len(chosen)} breaks were caught")
    return int(missed > 0)


if __name__ == "__main__":
    sys.exit(main())
