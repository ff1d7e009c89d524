"""What a program and its queries leave open about training, and the queries that misdescribe it."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence

from problog.logic import Term

from rs_sat.errors import InputError
from rs_sat.formats.deepproblog.program import Program, Query, spelling, subterms
from rs_sat.model.assumptions import Assumption, Reading
from rs_sat.model.names import first_few


def is_tensor(term: Term) -> bool:
    """Whether this is how a data file names an image, as in tensor(train(0))."""
    return bool(term.signature == "tensor/1")


def refuse_examples(program: Program, is_image: Callable[[Term], bool]) -> None:
    """A ground query stands for every world of its images, but a line of a data file shows just one.

    Ground queries on different images are taken for such lines if they share a predicate or name tensors. Where the
    images of one include those of the other, as with lists of two lengths, they are two kinds of example.
    """
    widest: dict[str, tuple[Query, set[str]]] = {}
    for query in program.queries:
        parts = [part for part in subterms(query.goal) if isinstance(part, Term) and is_image(part)]
        if query.head.args or not parts:
            continue
        images = set(map(spelling, parts))
        kind = "" if any(map(is_tensor, parts)) else query.goal.signature
        other, others = widest.setdefault(kind, (query, images))
        if images > others:
            widest[kind] = query, images
        elif not images <= others:
            cause = (
                f"{other.text[:80]} and {query.text[:80]} are single examples on different images, "
                "but a query stands for all the examples of one shape"
            )
            remedy = "give one query such as 'addition(x,y,L)', and list the examples' true concepts with --support"
            raise InputError(f"{cause}; {remedy}", program.place)


def negatives_shown(queries: Sequence[Query], reading: Reading, labels: Sequence[str] = ()) -> Assumption:
    """For ground queries, whose labels have these names."""
    return Assumption(
        assumed=f"training also shows examples in which {first_few([query.text for query in queries])} is false",
        otherwise="training shows only true examples",
        settle="give --with-negatives" + (" or --positive-only" if reading == "positives" else " if it shows both"),
        reading=reading,
        label_groups=(tuple(labels),) if labels else (),
    )


def shared_inputs(images: Mapping[str, Sequence[str]], is_task: bool) -> Iterator[Assumption]:
    """`images` has what each slot reads. Several outputs on one input see all of it, and not just their own concept."""
    readers: dict[str, list[str]] = {}
    for slot, read in images.items():
        for image in dict.fromkeys(read):
            readers.setdefault(image, []).append(slot)
    for image, slots in readers.items():
        if len(slots) > 1:
            assumed = f"each of the outputs {first_few(slots)} sees only its own concept in the input {image}"
            otherwise = "each sees the whole input"
            if is_task:
                settle = "give --architecture shared or --architecture joint"
                yield Assumption(assumed, otherwise, settle, "joint", settled_by=("architecture",))
            else:
                yield Assumption(assumed, otherwise, "give each network an input of its own")
            return
