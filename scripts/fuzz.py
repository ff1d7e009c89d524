"""Feed the parsers damaged files. Each must give an answer or an InputError, within caps on time and memory.

    python scripts/fuzz.py [PARSER ...] [--inputs 2000] [--seed 0] [--keep FOLDER]

An input depends only on its parser and its seed, so `--seed N --inputs 1` repeats a fault. Needs Linux.
"""

from __future__ import annotations

import argparse
import faulthandler
import json
import re
import resource
import signal
import sys
import tempfile
import traceback
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache, partial
from pathlib import Path
from random import Random
from typing import NamedTuple

from reductions import or_library
from rs_sat.errors import InputError
from rs_sat.formats import files
from rs_sat.formats.predictions.reader import read_predictions
from rs_sat.formats.registry import load, override
from rs_sat.model.task import Task

TASK = """types: {digit: 0..3, hue: [red, green]}
slots: {a: digit, b: digit, c: hue}
label: a + b
"""


def _expression(path: Path) -> object:
    """The text as a label and as a constraint, in JSON so that the damage reaches the expression parser."""
    text = path.read_bytes().decode(errors="replace")
    slots = {"a": "digit", "b": "digit", "c": "hue", "x": "digit[3]", "g": "bool[2][2]"}
    task = {"types": {"digit": "0..3", "hue": ["red", "green"]}, "slots": slots, "label": "a"}
    spec = task | ({"constraints": [text]} if "digit" in text else {"label": text})
    (wrapped := path.with_suffix(".json")).write_text(json.dumps(spec, ensure_ascii=False))
    return load(wrapped)


def _formula(path: Path) -> object:
    spec = {"types": {"s": ["a", "b", "c"]}, "slots": {"at": "s", "on": "bool[2]"}}
    (wrapped := path.with_suffix(".json")).write_text(json.dumps(spec | {"temporal": path.read_text(errors="replace")}))
    return load(wrapped)


def _traces(path: Path) -> object:
    return override(_task(path.parent, "slots: {p: bool}\ntemporal: F p\n"), support=path)


@cache
def _task(folder: Path, text: str = TASK) -> Task:
    (folder / "task.yaml").write_text(text)
    return load(folder / "task.yaml")


def _support(path: Path) -> object:
    return override(_task(path.parent), support=path)


def _predictions(path: Path) -> object:
    return read_predictions(str(path), _task(path.parent))


def _matrix(path: Path) -> object:
    return read_predictions(str(path), _task(path.parent, "types: {d: 0..2}\nslots: {a: d}\nlabel: a\n"))


def _cover(path: Path, layout: or_library.Layout) -> object:
    return or_library.parse(files.read(str(path)), layout)


class Seed(NamedTuple):
    """A valid input, and how it is read."""

    read: Callable[[Path], object]
    text: str
    suffix: str = ".txt"


def _seeds(read: Callable[[Path], object], *texts: str, suffix: str = ".txt") -> list[Seed]:
    return [Seed(read, text, suffix) for text in texts]


SEEDS = {
    "expressions": _seeds(
        _expression,
        "(a + 2 * b - 1) % 3 + a // max(b, 1) ** 2",
        "a if c == red and not 0 <= b < 3 else -abs(a - b)",
        "sum(x[i] * x[i + 1] if i < 2 else 0 for i in range(0, len(x), 1) if i != 1)",
        "{red: 1, 'green': a}[c] in (1, 2) or implies(xor(*g[0]), `b` != 0)",
        "[min(u, v) for u, v in g] + x[::2] * 2 == [a, b] * 3",
        "all(distinct(row) for row in g) and any([True, x[-1] not in x[:2]])",
        "digit(0) < digit(1) + 1 and hue(red) != green",
    ),
    "yaml": _seeds(
        partial(load, format="yaml"),
        "format: 1\noutputs: [p, q, r]\nconcepts: 0..2\nintended: {p: 1, q: 0, r: 2}\nhidden: {h: [0, 1]}\n"
        "mappings: bijective\ndefine:\n  t: p + h\nconstraints:\n  - t != 5  # a comment\n  - >-\n    q <\n    r\n"
        'candidates:\n  - {name: one, cost: 2.5, pins: [p]}\n  - name: "two"\n    constraint: q == 0\n',
        "---\ndescription: |\n  Some text\ntypes:\n  d: &d [0, 1, 2]\n  e: *d\nslots:\n  x: d[2]\n  s: bool\nlabel:\n"
        "  y: x[0] + x[1]\n  z: {value: 'x[0] > 1', when: s}\nsupport:\n"
        "  - [1, 2, 0]\n  - {'x[0]': 2, 'x[1]': 1, s: true}\n"
        'annotated:\n  - {world: [1, 2, 0], slots: ["x[0]"]}\npins: [d(1)]\narchitecture: shared\n',
        TASK + "support: {where: a < b}\narchitecture: joint\nannotated: [[0, 1, red]]\n"
        "candidates: [{name: n, label: a * b}]\n",
        '{"outputs": ["p", "q"], "concepts": ["cat", "d\\u00f6g"], "intended": ["cat", "cat"], "constraints": []}',
    ),
    "traces": _seeds(_formula, "G((a | on[0]) -> WX !b) & F last", "(a U (b R !c)) <-> X X (true && ~on[1])")
    + _seeds(_traces, "trace,p,label,count\nt,0,1,2\nt,1,1,2\nu,0,0,1\n")
    + _seeds(
        partial(load, format="yaml"),
        "slots: {p: bool}\nautomaton:\n  start: 0\n  edges: [[0, not p, 1]]\n  outputs: {0: no, 1: 5}\n"
        "supervised: every\ntolerance: 0\nsupport: [[[0], [1]], {trace: [[1]], count: 2, label: [5]}]\n",
    ),
    "dimacs": _seeds(
        partial(load, format="dimacs"),
        "c a comment\np cnf 4 3\n1 -2 0\n2 3\n-4 0\n-1 4 0\n%\n0\n",
        "p cnf 5 4\nc p show 1 2 3 0\n1 4 0\n-4 2 0\n5 -3 0\n-5 1 0\n",
    )
    + _seeds(partial(load, format="dimacs", positive_only=True), "c ind 1 2 0\np cnf 3 3\n1 2 0\n-1 -2 0\n3 1 0\n"),
    "or-library": _seeds(partial(_cover, layout="scp"), "# three rows\n3 4\n1 2.5 1e1 4\n2 1 2\n1 3\n3 2 3 4\n")
    + _seeds(partial(_cover, layout="rail"), "3 2\n1 2 1 2\n2 2 2 3\n"),
    "supports": _seeds(
        _support,
        'image,a,b,c,label\n"x,\ny",1,2,red,3\nz,0,3,green,\n',
        "sep=;\r\nA;B;C;Label\r\n1,0;2;red;3,0\r\n3;0;green;3\r\n",
        "# saved today\na\tb\tc\ntensor(1)\t2.0e+00\tred\n",
        "a b c\n1 2 red\n0 3 green\n",
    ),
    "predictions": _seeds(
        _predictions,
        "true_a,true_b,true_c,pred_a,pred_b,pred_c,count\n1,2,red,2,1,red,10\n0,0,green,0,3,red,2.5\n",
        "true;pred;count\ndigit(0);1;3\nhue(red);green;40%\n",
        ",0,1,red\ndigit(0),5,1,\nhue(green),,,7\n",
    )
    + _seeds(
        _matrix, "5 0 1\n0 6 0\n1.5e+00 0 4\n", "true_a,0,1,2\n0,5,0,1\n1,0,6,0\n", "0,1,2\n5,0,1\n0,6,0\n1,0,4\n"
    ),
    "neurasp": _seeds(
        partial(load, format="neurasp", label=("total/1",)),
        "img(a; b). % two images\nnn(digit(1,X), [0,1,2]) :- img(X).\ntotal(U+V) :- digit(0,a,U), digit(0,b,V).\n",
        '#const n = 2.\n%* a block *%\nnn(see(n, "im"), [on, off]).\ntotal(N) :- N = #count{I : see(I,"im",on)}.\n',
    )
    + _seeds(
        partial(load, format="neurasp", facts=("bad(1).",)),
        "nn(cell(3, board), [1,2,3]).\n{spare(0..1)} 1.\n:- cell(P,board,V), bad(V), not spare(P).\n#show spare/1.\n",
    )
    + _seeds(
        partial(load, format="neurasp"),
        "head = '''nn(d(2, i), [0,1]).'''\nrules = r':- d(0,i,X), d(1,i,X).'\nhead += '\\n'\n"
        "model = NeurASP(head + rules, nets, None)\n",
        "import torch\nparts = {'nn': 'nn(d(2, i), [0,1]).', 'rule': ':- d(0,i,1).'}\n"
        "def train(nets):\n    return NeurASP(f'{program}', nets, lambda x: x)\nclass Net(torch.Module):\n    pass\n"
        "program = ' '.join([parts['nn'], parts['rule']])\nif __name__ == '__main__':\n    train([])\nprogram = ''\n",
        suffix=".py",
    ),
    "asp": _seeds(
        partial(load, format="asp"),
        "neural(left; right). concept(0..2).\n1 { maps_to(N,S) : concept(S) } 1 :- neural(N).\n"
        "{ maps_to(N,S) : neural(N) } 1 :- concept(S). % one-to-one\n"
        ":- maps_to(left,U), maps_to(right,V), U + V != 2.\n:- maps_to(left,0), maps_to(right,2).\n",
        '#const k = 1.\nneural(n(1..2)). concept(red; "grün").\nwanted(n(1),red; n(2),"grün").\n'
        "1 { maps_to(N,S) : concept(S) } 1 :- neural(N).\n#external e. [free]\np :- not q. q :- not p, e.\n"
        "r(N) :- maps_to(N,red). r(N) :- r(M), neural(N), M < N, p.\n:- #sum { 2,N : r(N); -1 : q } > k + 2.\n"
        ":- maps_to(N,S) : wanted(N,S).\n:~ p. [1]\n#show maps_to/2.\n",
    )
    + _seeds(
        partial(load, format="asp", intended="0,1"),
        "neural(a;b). concept(0;1).\nmaps_to(N,0) ; maps_to(N,1) :- neural(N).\n:- maps_to(N,0) : neural(N).\n",
    ),
    "deepproblog": _seeds(
        partial(load, format="deepproblog", query=("total(x,y,L)",)),
        "% two digits\nnn(net, [X], Y, [0,1,2]) :: digit(X,Y).\ntotal(X,Y,Z) :- digit(X,A), digit(Y,B), Z is A+B*2.\n",
        ":- use_module(library(lists)).\nnn(net,[X],Y,[red,'Green']) :: hue(X,Y).\n/* a block */\n"
        "total(X,Y,same) :- hue(X,A), hue(Y,B), A == B.\n"
        "total(X,Y,L) :- hue(X,A), hue(Y,B), A \\= B, append([A],[B],L).\n",
    )
    + _seeds(
        partial(load, format="deepproblog"),
        "nn(net,[X]) :: on(X).\n1.0::fine.\nany([H|T]) :- on(H) ; any(T).\n"
        "safe :- fine, any([a,b]), \\+ on(c).\nquery(safe).\n",
    ),
    "smtlib": _seeds(
        partial(load, format="smtlib"),
        "(set-logic QF_LIA) ; bounds\n(declare-const x Int)\n(declare-fun |y z| () Int)\n(assert (<= 0 x |y z| 3))\n"
        "(assert (>= |y z| 0)) (assert (<= x 3))\n(define-fun f ((n Int)) Int (mod (* n 2) 3))\n"
        "(assert (let ((t (f x))) (! (= t (div (abs (- x)) 2)) :named n1)))\n(check-sat)\n(exit)\n",
        "(declare-datatypes ((Hue 0)) (((red) (green))))\n(define-sort H () Hue)\n(declare-const c H)\n"
        "(declare-const p Bool)\n(push 1)\n(assert false)\n(pop 1)\n(assert (=> p ((_ is red) c)))\n"
        "(assert (exists ((h Int)) (and (<= 0 h 2) ((_ divisible 2) (ite p h 0)) ((_ at-most 1) p (xor p p)))))\n",
        '; rs-sat: {"symbol": "s", "name": "t", "values": ["open", "shut"], "codes": [0, 1], "intended": "open"}\n'
        '(set-info :source "text")\n(declare-const s Int)\n(assert (or (= s 0) (= s 1)))\n(assert (distinct s 2))\n',
    ),
    "rssgen": _seeds(
        partial(load, format="rssgen"),
        "n_digits: 3\nsymbols: [a, b, c]\nlogic: Or(And(a, ~b), Xor(b, c)) >> a\nxor_rule: no\n"
        'combinations_in_distribution: ["010", "111"]\n',
        "num_digits: 2\ndigit_values: [1, 2, 4]\nsymbols: [a, b]\nlogic:\n  - a / b + 0.5 * a ** 2\n"
        "  - Eq(a // b, a % 3) & (a <= b)\nprop_in_distribution: 0.5\n",
        "n_figures: 2\nn_shapes: 1\nshapes: [square, circle]\ncolors: [red, blue]\nsymbols: [s, c]\nlogic: Ne(s, 4)\n"
        "aggregator_symbols: [p, q]\naggregator_logic: p | q\n"
        'combinations_in_distribution:\n  - [["red, square"], ["blue, circle"]]\n',
        "n_samples: 9\nsymbols: [c, s, m, z]\nlogic: Eq(c, 0)\n"
        'combinations_in_distribution:\n  - ["red, cube, metal, small"]\n',
    ),
}

_TOKEN = re.compile(r"\w+|\s+|.")
_NUMBERS = ["0", "1", "2", "3", "-1", "-0", "007", "1.5", "1e999", "nan", "inf", "0x1f", "1_0", "1j", "²", "٣", "①"]
_NUMBERS += [str(2**31), str(2**63), str(-(10**30)), "9" * 400, "9" * 5000, "1e-999", "1e999999999"]
_WORDS = ["", "null", "true", "None", "[]", "{}", "()", '""', "[[]]", "{a: 1}", "é", "ß", "İ", "😀", "x" * 300]
_MARKS = [
    *"()[]{},:;.'\"`\\|&*!?#%@=<>+-/~ \t\r\n\0\x0c\x1f\x85\xa0\u2028\ufeff",
    "..",
    "**",
    "\\ud800",
    "!!set ",
    "<<: ",
]


def damaged(seed: Seed, relatives: list[Seed], random: Random) -> bytes:
    """A few edits. Most keep to tokens, since those get past the first check of a parser."""
    tokens, foreign = _TOKEN.findall(seed.text), _TOKEN.findall(random.choice(relatives).text)
    for _ in range(random.choice([1, 1, 1, 2, 2, 4])):
        at, source = random.randrange(len(tokens) + 1), random.randrange(len(foreign))
        span = slice(at, at + random.choice([1, 1, 2, 3, 8]))
        # A changed key ends at "unknown key", so values are what these edits change.
        words = [i for i, token in enumerate(tokens) if token.isalnum() and tokens[i + 1 : i + 2] != [":"]] or [at]
        word = slice(start := random.choice(words), start + 1)
        match random.randrange(10):
            case 0:
                del tokens[span]
            case 1:
                tokens[span] *= random.choice([2, 2, 3, 150, 3000] if len(tokens) < 1000 else [2])
            case 2:
                tokens.insert(at, random.choice(_MARKS))
            case 3:
                tokens[at:at] = foreign[source : source + random.randint(1, 12)]
            case 4 | 5:
                tokens[word] = [random.choice(_NUMBERS)]
            case 6:
                tokens[word] = [random.choice(_WORDS)]
            case 7:
                tokens[word] = [random.choice([token for token in foreign if token.isalnum()])]
            case 8:
                lines = [*"".join(tokens).splitlines(keepends=True), ""]
                line = lines.pop(random.randrange(len(lines)))
                for _ in range(random.randrange(3)):
                    lines.insert(random.randrange(len(lines) + 1), line)
                tokens = _TOKEN.findall("".join(lines))
            case 9:
                depth, (left, right) = random.choice([1, 1, 40, 95, 2000]), random.choice(["()", "[]", "{}", "- "])
                tokens[word] = [left * depth, *tokens[word], right * depth]
    data = "".join(tokens).encode(random.choice(["utf-8"] * 30 + ["utf-16", "utf-16-be", "cp1252"]), "replace")
    at = random.randrange(len(data) + 1)
    return random.choice([data] * 20 + [data[:at], data[:at] + random.randbytes(1) + data[at + 1 :]])


class TooSlow(BaseException):
    """No Exception, so that a reader cannot turn it into a refusal."""


@contextmanager
def capped(seconds: float, megabytes: int) -> Iterator[None]:
    """Caps processor time, and the memory on top of what the process has."""

    def expire(*_: object) -> None:
        raise TooSlow(f"over {seconds:g} s")

    before = resource.getrlimit(resource.RLIMIT_AS)
    most = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize() + (megabytes << 20)
    resource.setrlimit(resource.RLIMIT_AS, (most if before[0] < 0 else min(most, before[0]), before[1]))
    signal.signal(signal.SIGPROF, expire)
    signal.setitimer(signal.ITIMER_PROF, seconds)
    faulthandler.dump_traceback_later(10 + 4 * seconds, exit=True)  # native code does not stop for a signal
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
        faulthandler.cancel_dump_traceback_later()
        resource.setrlimit(resource.RLIMIT_AS, before)


def outcome(read: Callable[[], object], seconds: float, megabytes: int) -> str:
    """Either "answered" or "refused", or else what went wrong and where."""
    try:
        with capped(seconds, megabytes):
            read()
    except InputError as error:
        return "refused" if error.location else f"a refusal names no file: {error.message[:60]}"
    except (Exception, TooSlow) as error:
        frames = traceback.extract_tb(error.__traceback__)
        last = ([frame for frame in frames if re.search(r"/(rs_sat|reductions)/", frame.filename)] or frames)[-1]
        return f"{type(error).__name__} at {Path(last.filename).name}:{last.lineno}"
    return "answered"


def fuzz(name: str, folder: Path, args: argparse.Namespace) -> int:
    """Prints the first input for each fault, and returns the number of inputs with one."""
    for seed in SEEDS[name]:  # a seed that is refused would test nothing; this also loads the libraries
        (path := folder / f"input{seed.suffix}").write_text(seed.text)
        seed.read(path)
    outcomes: Counter[str] = Counter()
    for number in range(args.seed, args.seed + args.inputs):
        random = Random(f"{name} {number}")
        seed = random.choice(SEEDS[name])
        (path := folder / f"input{seed.suffix}").write_bytes(data := damaged(seed, SEEDS[name], random))
        found = outcome(partial(seed.read, path), args.seconds, args.megabytes)
        if found not in ("answered", "refused", *outcomes):
            print(f"FAULT {name} --seed {number}: {found}", flush=True)
            if args.keep:
                args.keep.mkdir(parents=True, exist_ok=True)
                (args.keep / f"{name}-{number}{seed.suffix}").write_bytes(data)
        outcomes[found] += 1
    faults = args.inputs - outcomes["answered"] - outcomes["refused"]
    print(f"{name}: {outcomes['answered']} answered, {outcomes['refused']} refused, {faults} faults", flush=True)
    return faults


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("parsers", nargs="*", metavar="PARSER", help=f"of {', '.join(SEEDS)} (default: all)")
    parser.add_argument("--inputs", type=int, default=2000, help="for each parser")
    parser.add_argument("--seed", type=int, default=0, help="of the first input")
    parser.add_argument("--seconds", type=float, default=5, help="of processor time for each input")
    parser.add_argument("--megabytes", type=int, default=1000, help="for each input")
    parser.add_argument("--keep", type=Path, help="a folder for the inputs that show a fault")
    args = parser.parse_args()
    if unknown := set(args.parsers) - SEEDS.keys():
        parser.error(f"unknown parser {min(unknown)!r}; known: {', '.join(SEEDS)}")
    faulthandler.enable()
    with tempfile.TemporaryDirectory(prefix="rs-sat-fuzz-") as folder:  # a crash leaves it, with the input
        return int(sum(fuzz(name, Path(folder), args) for name in args.parsers or SEEDS) > 0)


if __name__ == "__main__":
    sys.exit(main())
