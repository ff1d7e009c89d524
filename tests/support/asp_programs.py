"""Random helper rules, and clingo's own answer sets, for the tests of both ASP readers."""

import clingo


def random_rules(random, inputs, choices=True):
    """Rules over a(0..4) and the given atoms, with loops, negation, aggregates and perhaps choices."""
    helpers = [f"a({i})" for i in range(5)]

    def literal():
        return random.choice(["", "", "", "", "not ", "not ", "not not "]) + random.choice(
            random.choice([helpers, inputs])
        )

    def part():
        if random.random() < 0.8:
            return literal()
        elements = "; ".join(f"{random.randint(-1, 3)},{i} : {literal()}" for i in range(random.randint(2, 4)))
        function = random.choice(["#sum", "#sum", "#count", "#min", "#max"])
        return f"{function} {{ {elements} }} {random.choice(['>=', '>=', '<=', '=', '!='])} {random.randint(0, 3)}"

    def head():
        a, b = random.sample(helpers, 2)
        free = [f"{{ {a} }}", f"1 {{ {a}; {b} }} 1", f"{a}; {b}", random.choice(inputs)]
        return random.choice([a] * 8 + [""] + free * choices)

    rules = [
        f"{head()} :- {'; '.join(part() for _ in range(random.randint(1, 2)))}." for _ in range(random.randint(3, 9))
    ]
    if choices and random.random() < 0.2:
        rules.append(f"#external e. [{random.choice(['true', 'false', 'free'])}] {random.choice(helpers)} :- e.")
    return "\n".join(rules) + "\n"


def answer_sets(text, *arguments):
    control = clingo.Control(["0", "--warn=none", *arguments])
    control.add("base", [], text)
    control.ground([("base", [])])
    with control.solve(yield_=True) as models:
        return [model.symbols(atoms=True) for model in models]
