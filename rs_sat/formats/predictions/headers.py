"""Which columns hold the true and the predicted concepts, under the titles that people give them."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence

from rs_sat.errors import InputError
from rs_sat.formats.tables.table import Table, arrays_among
from rs_sat.formats.tables.titles import matches
from rs_sat.language.names import split_name
from rs_sat.model.expr import Value

_SCORE_WORDS = ("prob", "probs", "proba", "probability", "p", "logit", "logits", "logprob", "score", "scores")
_WORDS = {
    "true": ("true", "gt", "actual", "truth", "target"),
    "pred": ("pred", "predicted", "prediction", "preds", "hat", *_SCORE_WORDS),
}


def spellings(side: str, name: str) -> Iterator[str]:
    """The titles for one side of a slot, the best first: `true_x[0]`, `x[0]_true`, `x_true[0]`, `gt_x[0]` and so on."""
    stem = split_name(name)[0]
    for word in _WORDS[side]:
        yield from (f"{word}_{name}", f"{name}_{word}", f"{stem}_{word}{name.removeprefix(stem)}")


def standardise(table: Table, slots: Sequence[str]) -> None:
    """Calls the columns of the slots `true_SLOT` and `pred_SLOT`. A side that has such a title is left as it is."""
    names = list(dict.fromkeys([*slots, *arrays_among(slots)]))
    for side in _WORDS:
        for titles in zip(*[spellings(side, name) for name in names], strict=True):
            if found := matches(table.header, titles):
                if titles[0] != f"{side}_{names[0]}":
                    _rename(table, found, dict(zip(titles, names, strict=True)), side)
                break


def take_bare_names_as_true(table: Table, slots: Sequence[str]) -> None:
    """Beside columns of predictions, a column that is just called `a` holds the true values."""
    names = list(dict.fromkeys([*slots, *arrays_among(slots)]))
    if not matches(table.header, [f"true_{name}" for name in names]):
        _rename(table, matches(table.header, names), {name: name for name in names}, "true")


def _rename(table: Table, found: dict[str, list[int]], name_of: dict[str, str], side: str) -> None:
    for title, columns in found.items():
        for column in columns:
            table.header[column] = f"{side}_{name_of[title]}"


def score_columns(table: Table, slot: str | None, domain: Sequence[Value], used: Collection[int] = ()) -> list[int]:
    """A column for each value, such as `prob_a_3`, if the table has those. Without a slot they are like `prob_3`."""
    header = ["" if column in used else title for column, title in enumerate(table.header)]
    stems = _WORDS["pred"] if slot is None else [*dict.fromkeys(spellings("pred", slot)), slot]
    forms = [(f"{stem}_", "") for stem in stems] + [(f"{slot}_", f"_{word}") for word in _WORDS["pred"] if slot]
    keys: list[Sequence[Value]] = [domain]
    if all(isinstance(value, str) for value in domain):
        keys.append(range(len(domain)))
    for before, after in forms:
        for values in keys:
            if not matches(header, [f"{before}{value}{after}" for value in (*values[:2], values[-1])]):
                continue
            titles = [f"{before}{value}{after}" for value in values]
            ends = [values[0] - 1, values[-1] + 1] if isinstance(values[0], int) and isinstance(values[-1], int) else []
            beyond = [f"{before}{value}{after}" for value in ends if value >= 0 and value not in values]
            found = matches(header, [*titles, *beyond])
            if list(values) == [0, 1] and list(found) == titles[1:]:
                return found[titles[1]][:1]  # the probability of true says it all
            for title in titles:
                if len(found.get(title, ())) != 1:
                    cause = f"there is {'more than one' if title in found else 'no'} column {title!r}"
                    raise InputError(f"{cause}; give one column of scores for each value", table.at(table.line))
            for title in found.keys() & set(beyond):
                cause = f"the column {table.header[found[title][0]]!r} scores a value that the input does not have"
                raise InputError(f"{cause}; remove it, or add the value", table.at(table.line, found[title][0]))
            return [found[title][0] for title in titles]
    return []
