"""Random formulas of LTLf, and their textbook meaning on short traces. It shares no code with rs_sat."""

from itertools import product

SYMBOLS = "abc"
TRACES = [trace for length in range(1, 6) for trace in product(SYMBOLS, repeat=length)]
TABLES = [dict(zip(SYMBOLS, values, strict=True)) for values in product(SYMBOLS, repeat=3)]


def drawn(random, depth):
    if depth == 0:
        return (random.choice([*SYMBOLS * 3, "true", "false", "last"]),)
    op = random.choice(["!", "X", "WX", "F", "G", "&", "|", "->", "<->", "U", "R"])
    return (op, *[drawn(random, depth - 1) for _ in range(1 if op in ("!", "X", "WX", "F", "G") else 2)])


def text(formula):
    op, *parts = formula
    parts = [f"({text(part)})" for part in parts]
    return f"{parts[0]} {op} {parts[1]}" if len(parts) == 2 else " ".join([op, *parts])


def holds(formula, trace):
    op, *parts = formula
    if not parts:
        return {"true": True, "false": False, "last": len(trace) == 1}.get(op, trace[0] == op)
    steps = range(len(trace))
    a, b = (lambda i: holds(parts[0], trace[i:])), (lambda i: holds(parts[-1], trace[i:]))
    return {
        "!": lambda: not a(0),
        "X": lambda: len(trace) > 1 and a(1),
        "WX": lambda: len(trace) == 1 or a(1),
        "F": lambda: any(map(a, steps)),
        "G": lambda: all(map(a, steps)),
        "&": lambda: a(0) and b(0),
        "|": lambda: a(0) or b(0),
        "->": lambda: not a(0) or b(0),
        "<->": lambda: a(0) == b(0),
        "U": lambda: any(b(i) and all(map(a, range(i))) for i in steps),
        "R": lambda: all(b(i) or any(map(a, range(i))) for i in steps),
    }[op]()


def table_of(traces):
    return {"trace": [i for i, trace in enumerate(traces) for _ in trace], "at": [s for trace in traces for s in trace]}
