"""Colours of points that every automorphism keeps, which refute at once what would be a pigeonhole argument to SAT.

Give each value of each slot a weight that depends only on its colour, and each label a number. Summed over all
worlds, the label's number times the product of the weights is a polynomial that automorphisms keep. Its derivative by a
point's weight is that point's next colour. A diagram of the label gives all the derivatives in two passes.
"""

from __future__ import annotations

from collections.abc import Sequence
from zlib import crc32

from rs_sat.diagrams.diagram import Diagram
from rs_sat.engines.group.diagrams import label_diagram
from rs_sat.engines.group.points import Points
from rs_sat.engines.group.table import TablePolynomial, label_table, suits_tables
from rs_sat.model import ops
from rs_sat.model.expr import Expr

Colouring = list[int]
_PRIME = 2**61 - 1
_MODULI = (7, 17, 23)  # 10 is a primitive root of each, so they tell decimal places apart


class Colours:
    """`exact` tells whether every label has a diagram or a table, so that colours miss almost nothing."""

    def __init__(self, points: Points, labels: Sequence[Expr], units: float) -> None:
        self._points = points
        slots = points.layout.slots
        # Each slot's cells: a place in its domain, the point that colours it, and what else tells it apart.
        self._cells = [
            [(slot.domain.index(points[p].values[0]), p, 0 if points.layout.rewires else slot.index) for p in classes]
            if classes
            else [(place, slot.index, place) for place in range(len(slot.domain))]
            for slot, classes in zip(slots, points.of_slot, strict=True)
        ]
        tabulated = labels if suits_tables(slots, labels) else ()
        labels = () if tabulated else labels
        diagrams = [label_diagram(slots, label, units) for label in labels]
        self.exact = None not in diagrams
        wide = [label for label, found in zip(labels, diagrams, strict=True) if not found and not label.boolean]
        diagrams += [
            label_diagram(slots, ops.mod(y, ops.const(m)), units) for y in wide if not y.named for m in _MODULI
        ]
        places = [[place for place, _, _ in cells] for cells in self._cells]
        self._polynomials: list[_Polynomial | TablePolynomial] = [
            *[_Polynomial(diagram, self._cells) for diagram in diagrams if diagram],
            *[TablePolynomial(label_table(slots, label), places) for label in tabulated],
        ]
        self.cost = 4 * len(points) + sum(polynomial.size for polynomial in self._polynomials)
        self._root = [hash(points.kind(point)) for point in range(len(points))]
        self._root = self.refined(())

    def marked(self, chosen: Sequence[int]) -> Colouring:
        """The colours with nothing chosen, but with a colour of its own for each chosen point."""
        colours = self._root.copy()
        for position, point in enumerate(chosen):
            colours[point] = hash((colours[point], position))
        return colours

    def refined(self, chosen: Sequence[int]) -> Colouring:
        """An automorphism that takes one list of points to another takes its colouring to the other's."""
        colours = self.marked(chosen)
        while True:
            before, colours = len(set(colours)), self._round(colours)
            if len(set(colours)) <= before:
                return colours

    def _round(self, colours: Colouring) -> Colouring:
        points = self._points
        weights = [[hash((colours[point], tag)) for _, point, tag in cells] for cells in self._cells]
        signs = [0] * len(points)
        for number, polynomial in enumerate(self._polynomials):
            for slot, derivatives in polynomial.derivatives(weights):
                for (_, point, tag), derivative in zip(self._cells[slot], derivatives, strict=True):
                    signs[point] += hash((derivative, tag, number))
        if points.layout.rewires:  # a slot and the classes of its table move together
            for slot, classes in enumerate(points.of_slot):
                for point in classes:
                    signs[slot] += colours[point]
                    signs[point] += colours[slot]
        return list(map(hash, zip(signs, colours, strict=True)))


class _Polynomial:
    def __init__(self, diagram: Diagram, cells: Sequence[Sequence[tuple[int, int, int]]]) -> None:
        self._slots = [variable.index for variable in diagram.variables]
        self._leaves = [hash((crc32(repr(leaf).encode()), 0)) for leaf in diagram.leaves]
        # For each layer and each cell, the child of each node.
        self._children = [
            [
                [next(child for child, mask in edges if mask >> place & 1) for edges in layer]
                for place, _, _ in cells[slot]
            ]
            for slot, layer in zip(self._slots, diagram.layers, strict=True)
        ]
        self.size = sum(len(column) for layer in self._children for column in layer)

    def derivatives(self, weights: Sequence[Sequence[int]]) -> list[tuple[int, list[int]]]:
        """For each slot, the derivative by the weight of each of its cells."""
        below = [self._leaves]
        for slot, layer in zip(self._slots[::-1], self._children[::-1], strict=True):
            sums, later = [0] * len(layer[0]), below[-1]
            for weight, children in zip(weights[slot], layer, strict=True):
                sums = [total + weight * later[child] for total, child in zip(sums, children, strict=True)]
            below.append([total % _PRIME for total in sums])
        above, found = [1], []
        for slot, layer, later in zip(self._slots, self._children, below[-2::-1], strict=False):
            following, derivatives = [0] * len(later), []
            for weight, children in zip(weights[slot], layer, strict=True):
                derivative = 0
                for paths, child in zip(above, children, strict=True):
                    following[child] += paths * weight
                    derivative += paths * later[child]
                derivatives.append(derivative % _PRIME)
            found.append((slot, derivatives))
            above = [paths % _PRIME for paths in following]
        return found
