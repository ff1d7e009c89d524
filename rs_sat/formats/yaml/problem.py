"""Reading a Problem file."""

from __future__ import annotations

from collections.abc import Iterator

from rs_sat.errors import InputError, suggestion
from rs_sat.formats.checks import check_bijective
from rs_sat.formats.options import MAPPINGS, Options
from rs_sat.formats.yaml import common
from rs_sat.formats.yaml.assumptions import listed
from rs_sat.formats.yaml.document import Document
from rs_sat.formats.yaml.nodes import Map, Node
from rs_sat.language.names import Names
from rs_sat.language.parse import parse_condition
from rs_sat.model.expr import Value
from rs_sat.model.problem import Assignment, Candidate, Formula, Problem, Source, Text

KEYS = ("outputs", "concepts", "intended", "hidden", "open", *common.COMMON_KEYS)


def read_problem(doc: Document, options: Options) -> Problem:
    fields = doc.fields(doc.root, "a Problem", KEYS, required=["outputs", "concepts"])
    concepts = common.domain(doc, fields["concepts"])
    declared = common.Declarations(doc)
    outputs = tuple(declared.add(doc.name(node), concepts, node) for node in doc.items(fields["outputs"], "names"))
    hidden = tuple(
        declared.add(name, common.domain(doc, values), key)
        for name, (key, values) in doc.entries(fields.get("hidden"), "a map of hidden variables").items()
    )
    names, defines = common.scope(doc, fields.get("define"), outputs + hidden)
    output_names = [output.name for output in outputs]
    mappings = doc.word(fields.get("mappings"), MAPPINGS, "kind of mappings")
    if "mappings" in fields and options.mappings is None:
        check_bijective(Problem(outputs, (), mappings=mappings), doc.location(fields["mappings"]))
    return Problem(
        outputs=outputs,
        intended=_intended(doc, fields, output_names, concepts),
        constraints=tuple(_condition(text, names) for text in doc.texts(fields.get("constraints"), "constraints")),
        hidden=hidden,
        mappings=mappings,
        candidates=tuple(_candidates(doc, fields.get("candidates"), output_names, names)),
        defines=defines,
        source=Source(open=listed(doc, fields)),
    )


def _condition(text: Text, names: Names) -> Formula:
    return parse_condition(text.text, names, text.location)


def _intended(doc: Document, fields: dict[str, Node], outputs: list[str], concepts: tuple[Value, ...]) -> Assignment:
    node = fields.get("intended")
    if node is None:
        if len(concepts) < len(outputs):
            cause = f"{len(concepts)} concepts are too few to give each of {len(outputs)} outputs its own by default"
            raise doc.error(f"{cause}; add `intended`, with a concept for each output", fields["concepts"])
        return concepts[: len(outputs)]
    if isinstance(node, Map):
        given = doc.fields(node, "`intended`", dict.fromkeys(outputs), required=outputs)
        items = [given[output] for output in outputs]
    else:
        items = doc.items(node, "concepts")
    if len(items) != len(outputs):
        raise doc.error(f"`intended` has {len(items)} concepts for {len(outputs)} outputs; give one for each", node)
    known = {concept: concept for concept in concepts}
    return tuple(common.value_of(doc, item, known, "a concept") for item in items)


def _candidates(doc: Document, node: Node | None, outputs: list[str], names: Names) -> Iterator[Candidate]:
    known = set(outputs)
    for candidate, fields in common.candidates(doc, node, ("pins", "constraint")):
        for pin in candidate.pins:
            if pin.text not in known:
                raise InputError(f"unknown output {pin.text!r}; {suggestion(pin.text, outputs)}", pin.location)
        if "constraint" in fields:
            candidate = candidate._replace(constraint=_condition(doc.text(fields["constraint"]), names))
        yield candidate
