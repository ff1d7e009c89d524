"""Writing expression graphs as text that reads back to the same values."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from itertools import count

from rs_sat.language.phrases import Level, Phrase, choice, identifier, literal, lookup, scaled, summed, tabled
from rs_sat.language.values import NUMBERS, Kinds, kinds_of
from rs_sat.model.expr import Expr, Op, postorder
from rs_sat.model.lengths import is_optional
from rs_sat.model.ops import straight_line
from rs_sat.model.problem import Formula
from rs_sat.model.rewrite import substitute

_MOST_LEVELS = 20  # The nesting of nodes in one text. The reader counts up to four of its levels for each.
_REPEATED_CHARACTERS = 40  # A shared part up to this long is easier to read in place than as a define.
_MOST_CHARACTERS = 100_000  # A longer part moves to a define, to stay well within the reader's limit.
_MOST_FACTORS = 200  # The factors within one pair of brackets, since Python's parser recurses on each.

_FUNCTIONS = {Op.ABS: "abs", Op.MIN: "min", Op.MAX: "max", Op.DISTINCT: "distinct", Op.XOR: "xor"}
_CONNECTIVES = {Op.AND: (" and ", Level.AND, "all"), Op.OR: (" or ", Level.OR, "any")}
_SIGNS = {Op.EQ: ("==", "!="), Op.LE: ("<=", ">")}

_Terms = list[tuple[int, Phrase]]


def unparse(roots: Sequence[Expr], taken: Collection[str] = ()) -> tuple[list[tuple[str, str]], list[str]]:
    """Defines as (name, text), in order, and a text for each root. Their size is linear in that of the graph.

    `taken` holds the other names of the file: its variables, defines and named values.
    """
    writer = _FullWriter(roots, taken)
    texts = [writer.phrase(root).text for root in roots]
    return writer.defines, texts


def brief(expr: Expr, width: int = 200) -> str:
    """At most `width` characters, with `...` for what is left out. Only the start of a large graph is visited."""
    text = _BriefWriter(width).phrase(expr).text
    return text if len(text) <= width else (text[: max(width - 3, 0)] + "...")[:width]


class _Writer:
    """Writes nodes from the top down. Each subclass limits the depth, by writing a name or `...` for a deep node."""

    def __init__(self) -> None:
        self.known: dict[Expr, Phrase] = {}
        self.named: set[Expr] = set()  # written as the name of a define

    def phrase(self, node: Expr) -> Phrase:
        return self.known.get(node) or self.spelt(node)

    def spread(self, parts: list[Phrase]) -> list[Phrase]:
        """Returns the same list if these arguments fit in one text, and otherwise starred defines that hold them."""
        return parts

    def comparable(self, a: Expr, b: Expr) -> bool:
        return True

    def spelt(self, node: Expr) -> Phrase:
        op, args = node.op, node.args
        if op is Op.CONST:
            return Phrase(literal(node.data))
        if op is Op.TABLE:
            return tabled(*node.data)
        if op is Op.SUM:
            return self.total(*self.terms(node))
        if op is Op.CALL:
            return self.oracle(node)
        if op in _SIGNS:
            return self.comparison(node, negated=False)
        if op is Op.NOT:
            if args[0].op in _SIGNS and args[0] not in self.named:
                return self.comparison(args[0], negated=True)
            return Phrase(f"not {self.phrase(args[0]).at(Level.NOT)}", Level.NOT)
        if op is Op.SELECT:
            return self.selection(args[0], args[1:])
        if op is Op.MOD and args[0].op is Op.SUM and args[0] not in self.named and args[1].op is Op.CONST:
            total = self.total(*self.terms(args[0], modulus=args[1].data))
            return Phrase(f"{total.at(Level.PRODUCT)} % {self.phrase(args[1]).text}", Level.PRODUCT)
        parts = [self.phrase(arg) for arg in args]
        if op is Op.PRODUCT:
            return _product(parts)
        if op in (Op.DIV, Op.MOD):
            sign = "//" if op is Op.DIV else "%"
            return Phrase(f"{parts[0].at(Level.PRODUCT)} {sign} {parts[1].at(Level.ATOM)}", Level.PRODUCT)
        spread = self.spread(parts)
        if op in _FUNCTIONS:
            return _call(_FUNCTIONS[op], spread)
        word, level, function = _CONNECTIVES[op]
        if spread is not parts:
            return _call(function, spread)
        return Phrase(word.join(part.at(Level.NOT) for part in parts), level)

    def oracle(self, node: Expr) -> Phrase:
        return Phrase("function(...)" if node.named else "exists(...)")

    def terms(self, node: Expr, modulus: int = 0) -> tuple[_Terms, int]:
        """A sum's terms and offset, undoing the shift and the reduction that the normal form gives each variable."""
        offset, terms = node.data[0], []
        for weight, arg in zip(node.data[1], node.args, strict=True):
            inline_table = arg.op is Op.TABLE and arg not in self.named
            if inline_table and (straight := straight_line(arg.data[0].domain, arg.data[1], modulus)):
                terms.append((weight * straight[0], Phrase(identifier(arg.data[0].name))))
                offset += weight * straight[1]
            else:
                terms.append((weight, self.phrase(arg)))
        return terms, offset

    def total(self, terms: _Terms, offset: int) -> Phrase:
        parts = [scaled(*term) for term in terms]
        spread = self.spread(parts)
        return summed(terms if spread is parts else [(1, _call("sum", spread))], offset)

    def comparison(self, node: Expr, negated: bool) -> Phrase:
        a, b = node.args
        sign = _SIGNS[node.op][negated]
        if not self.comparable(a, b):  # the reader takes `==` between such sides for a slip
            apart = _call("distinct", [self.phrase(a), self.phrase(b)])
            return apart if negated else Phrase(f"not {apart.text}", Level.NOT)
        if a.op is Op.SUM and a not in self.named and b.op is Op.CONST and not b.named:
            terms, offset = self.terms(a)
            bound = b.data - offset
            added = [(weight, term) for weight, term in terms if weight > 0]
            subtracted = [(-weight, term) for weight, term in terms if weight < 0]
            if not added:
                sign = {"<=": ">=", ">": "<"}.get(sign, sign)
                added, subtracted, bound = subtracted, [], -bound
            left, right = self.total(added, 0), self.total(subtracted, bound)
        else:
            left, right = self.phrase(a), self.phrase(b)
        return Phrase(f"{left.at(Level.SUM)} {sign} {right.at(Level.SUM)}", Level.COMPARISON)

    def selection(self, index: Expr, options: Sequence[Expr]) -> Phrase:
        if len(options) == 2:
            yes = self.phrase(options[1])
            return choice(self.phrase(index), yes, self.phrase(options[0]))
        texts = [self.phrase(option).text for option in options]
        if index.op is Op.TABLE and len(index.data[1]) == len(set(index.data[1])) == len(options):
            variable, places = index.data
            return lookup(zip(variable.domain, [texts[i] for i in places], strict=True), identifier(variable.name))
        key = self.phrase(index).text
        if index.lo < 0 or index.hi >= len(options):  # the reader judges a key by its bounds
            key = f"min(max({key}, 0), {len(options) - 1})"
        return lookup(enumerate(texts), key)


class _FullWriter(_Writer):
    def __init__(self, roots: Sequence[Expr], taken: Collection[str]) -> None:
        super().__init__()
        self.defines: list[tuple[str, str]] = []
        self.kinds: dict[Expr, Kinds] = {}
        nodes = list(_with_bodies(roots, {}))
        self.optional = sum({node.scope for node in nodes if node.op is Op.TABLE and is_optional(node.data[0])})
        self.fresh = _fresh_names(nodes, taken)
        uses = Counter([*roots, *[arg for node in nodes for arg in node.args]])
        depths: dict[Expr, int] = {}
        for node in nodes:
            if node.named:
                self.kinds[node] = self.node_kinds(node)
            phrase = self.spelt(node)
            depth = 1 + max([depths[arg] for arg in node.args], default=0)
            plain = node.op is Op.TABLE and node.data[1] == node.data[0].domain
            longest = _REPEATED_CHARACTERS if uses[node] > 1 else _MOST_CHARACTERS
            if not plain and (depth >= _MOST_LEVELS or len(phrase.text) > longest):
                phrase, depth = Phrase(self.define(phrase.text)), 0
                self.named.add(node)
            self.known[node], depths[node] = phrase, depth

    def oracle(self, node: Expr) -> Phrase:
        return _call("exists", [self.phrase(_body(node))])

    def define(self, text: str) -> str:
        self.defines.append((next(self.fresh), text))
        return self.defines[-1][0]

    def spread(self, parts: list[Phrase]) -> list[Phrase]:
        if sum(len(part.text) + 2 for part in parts) <= _MOST_CHARACTERS:
            return parts
        groups: dict[int, list[str]] = {}
        length = 0
        for part in parts:
            length += len(part.text) + 2
            groups.setdefault(length // _MOST_CHARACTERS, []).append(part.text)
        return [Phrase("*" + self.define(f"[{', '.join(group)}]")) for group in groups.values()]

    def node_kinds(self, node: Expr) -> Kinds:
        if node.args:
            return frozenset().union(*{self.kinds.get(option, NUMBERS) for option in node.args[1:]})
        return kinds_of(node.data[1] if node.op is Op.TABLE else [node.data])

    def comparable(self, a: Expr, b: Expr) -> bool:
        if (a.named or b.named) and (a.scope | b.scope) & self.optional:
            return False  # the reader judges each length alone, and at one of them the sides may share no value
        return not self.kinds.get(a, NUMBERS).isdisjoint(self.kinds.get(b, NUMBERS))


class _BriefWriter(_Writer):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.visits_left = width  # each node takes at least a character
        self.depth = 0

    def phrase(self, node: Expr) -> Phrase:
        self.visits_left -= 1
        if self.visits_left < 0 or (self.depth >= _MOST_LEVELS and node.args):
            return Phrase("...")
        self.depth += 1
        phrase = self.spelt(node)
        self.depth -= 1
        return phrase


def _body(call: Expr) -> Expr:
    """The condition under `exists`, with the call's arguments in it."""
    return substitute(
        [call.data.body], {each.index: arg for each, arg in zip(call.data.parameters, call.args, strict=True)}
    )[0]


def _with_bodies(roots: Sequence[Expr], done: dict[Expr, None]) -> dict[Expr, None]:
    """Each node after its arguments, and each call after its body."""
    for node in postorder(roots, done):
        if node.op is Op.CALL:
            _with_bodies([_body(node)], done)
        done[node] = None
    return done


def _call(function: str, parts: Sequence[Phrase]) -> Phrase:
    return Phrase(f"{function}({', '.join(part.text for part in parts)})")


def _product(parts: Sequence[Phrase]) -> Phrase:
    if len(parts) > _MOST_FACTORS:
        return _product([_product(parts[i : i + _MOST_FACTORS]) for i in range(0, len(parts), _MOST_FACTORS)])
    return Phrase(" * ".join(part.at(Level.ATOM) for part in parts), Level.PRODUCT)


def _fresh_names(nodes: Sequence[Expr], taken: Collection[str]) -> Iterator[str]:
    words = set(taken)
    for variable in {node.data[0] for node in nodes if node.op is Op.TABLE}:
        words.add(variable.name)
        words.update(value for value in variable.domain if isinstance(value, str))
    stems = {re.split(r"[\[(]", word, maxsplit=1)[0] for word in words}
    return (name for i in count(1) if (name := f"part{i}") not in stems)


def spelt(formula: Formula, width: int = 200) -> str:
    """A formula on one line, in the user's words if there are any."""
    text = " ".join((formula.text or brief(formula.expr, width)).split())
    return text if len(text) <= width else text[: width - 3] + "..."
