"""Interchangeable concepts: those that no edge of any diagram tells apart. Only how many are taken matters."""

from __future__ import annotations

from collections.abc import Container, Iterable

from rs_sat.diagrams.diagram import Diagram


def edge_masks(diagrams: Iterable[Diagram], members: Container[int]) -> set[int]:
    """The sets of concepts on the edges of these outputs."""
    return {
        mask
        for diagram in diagrams
        for variable, layer in zip(diagram.variables, diagram.layers, strict=True)
        if variable.index in members
        for edges in layer
        for _, mask in edges
    }


def classes_of(masks: Iterable[int]) -> list[int]:
    """The coarsest partition of the masks' union in which each mask is a union of parts."""
    classes: list[int] = []
    covered = 0
    for mask in masks:
        classes = [part for old in classes for part in (old & mask, old & ~mask) if part]
        if mask & ~covered:
            classes.append(mask & ~covered)
            covered |= mask
    return sorted(classes)
