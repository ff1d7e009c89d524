"""One table, however it is spelt, gives the same rows as a support, as a class table and as predictions."""

from itertools import product
from random import Random

import pandas as pd
import pytest

import rs_sat
from rs_sat.errors import InputError
from rs_sat.formats import registry
from rs_sat.formats.predictions.reader import read_predictions
from rs_sat.formats.predictions.sources import portable
from rs_sat.model.rows import EMPTY_COUNT, NO_CONCEPT, NO_COUNT

CONCEPTS = ["a", "b", "pred_a", "pred_b"]  # as predictions, the first two are the true world


def drawn(seed):
    """Distinct rows and their counts. Over half of all rows are there, so each concept takes both values."""
    rng = Random(seed)
    rows = rng.sample(list(product((0, 1), repeat=len(CONCEPTS))), rng.randint(9, 14))
    return {row: rng.choice([1, 2, 30, 2500, 12000]) for row in rows}


def frame(rows):
    named = [(f"kind{'abcdefghijklmnop'[i]}", *row, count) for i, (row, count) in enumerate(rows.items())]
    return pd.DataFrame(named, columns=["name", *CONCEPTS, "count"])


def text(table, **options):
    return table.to_csv(index=False, **options)


def with_values(table, false, true):
    return table.assign(**{title: table[title].map({0: false, 1: true}) for title in CONCEPTS})


def with_row(table, *row):
    return pd.concat([table[:3], pd.DataFrame([row], columns=table.columns), table[3:]], ignore_index=True)


def with_line(table, line):
    lines = text(table).splitlines(keepends=True)
    return "".join([*lines[:4], line, *lines[4:]])


def in_thousands(table):
    return table.assign(count=table["count"].map("{:,}".format))


def counted_as(title):
    return lambda table: text(table.rename(columns={"count": title}))


SPELLINGS = {
    "commas": text,
    "semicolons": lambda table: text(table, sep=";"),
    "tabs": lambda table: text(table, sep="\t"),
    "bars": lambda table: text(table, sep="|"),
    "spaces": lambda table: table.to_string(index=False),
    "tabs and spaces": lambda table: text(table, sep=" ").replace(" ", "\t", 8),
    "spaces after commas": lambda table: text(table).replace(",", ", "),
    "quotes": lambda table: text(table, quoting=1),
    "Windows": lambda table: text(table, lineterminator="\r\n").encode("utf-8-sig"),
    "UTF-16": lambda table: text(table, sep="\t").encode("utf-16"),
    "a line for the delimiter": lambda table: "sep=;\n" + text(table, sep=";"),
    "trailing delimiters": lambda table: text(table).replace("\n", ",\n"),
    "a title": lambda table: "Our data\n\n" + text(table),
    "the number of rows": lambda table: f"{len(table)}\n" + text(table),
    "comments": lambda table: "# made in May, by hand\n" + with_line(table, "# checked, twice\n"),
    "a header as a comment": lambda table: "# " + text(table, sep=" "),
    "an empty row": lambda table: with_line(table, ",,,,,\n"),
    "the header again": lambda table: with_line(table, text(table[:0])),
    "row numbers": lambda table: table.to_csv(),
    "names without a title": lambda table: text(table, sep=" ").removeprefix("name "),
    "the counts first": lambda table: text(table[["count", "name", *CONCEPTS]]),
    "capitals": lambda table: text(table.rename(columns=str.upper)),
    "truth values": lambda table: text(with_values(table, "FALSE", "True")),
    "decimal points": lambda table: text(with_values(table, 0.0, 1.0)),
    "decimal commas": lambda table: text(with_values(table, 0.0, 1.0), sep=";", decimal=","),
    "signs": lambda table: text(with_values(table, -1, 1)),
    "thousands": lambda table: text(in_thousands(table)),
    "thousands among semicolons": lambda table: text(in_thousands(table), sep=";"),
    **{f"counts called {title}": counted_as(title) for title in ("n", "Freq", "counts", "frequency")},
    "a frame": lambda table: table,
    "a frame of truth values": lambda table: with_values(table, False, True),
    "a frame of signs": lambda table: with_values(table, -1.0, 1.0),
    "a frame with thousands": in_thousands,
    "a dict of columns": lambda table: table.to_dict("list"),
    "a list of dicts": lambda table: table.to_dict("records"),
    "a record array": lambda table: table.to_records(index=False),
}


def rows_of(task):
    return {row: task.table.counts.get(row, 1) for row in task.rows}, task.table.use


def as_support(source):
    return rows_of(rs_sat.make_task(slots=dict.fromkeys(CONCEPTS, "bool"), label="a", support=source))


def as_class_table(source):
    return rows_of(
        registry.load(source, format="classes") if isinstance(source, str) else rs_sat.make_class_task(source)
    )


def as_predictions(source):
    found = read_predictions(portable(source), rs_sat.make_task(slots={"a": "bool", "b": "bool"}, label="a"))
    return {(*true, *predicted): count for (true, predicted), count in found.worlds.items()}, found.use


@pytest.fixture(params=[as_support, as_class_table, as_predictions])
def read(request, tmp_path):
    def read(given):
        if isinstance(given, str | bytes):
            (tmp_path / "table.csv").write_bytes(given if isinstance(given, bytes) else given.encode())
            given = str(tmp_path / "table.csv")
        return request.param(given)

    return read


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_every_spelling_gives_the_same_rows(read, seeds, spelling):
    for rows in map(drawn, seeds(3)):
        found, use = read(SPELLINGS[spelling](frame(rows)))
        assert (found, use.used, use.left_out) == (rows, len(rows), ())


in_some_spellings = pytest.mark.parametrize(
    "spelling", ["commas", "truth values", "signs", "a frame", "a list of dicts"]
)


def unseen(rows):
    return next(row for row in product((0, 1), repeat=len(CONCEPTS)) if row not in rows)


@in_some_spellings
def test_a_row_with_a_count_of_0_is_left_out(read, seeds, spelling):
    for rows in map(drawn, seeds(3)):
        found, use = read(SPELLINGS[spelling](with_row(frame(rows), "never", *unseen(rows), 0)))
        assert (found, use.used, use.left_out) == (rows, len(rows), ((NO_COUNT, 1),))


@pytest.mark.parametrize("reader", [as_support, as_predictions])
def test_a_row_with_an_empty_count_is_left_out(reader):
    rows = drawn(0)
    found, use = reader(with_row(frame(rows), "uncounted", *unseen(rows), float("nan")))
    assert (found, use.used, use.left_out) == (rows, len(rows), ((EMPTY_COUNT, 1),))


@in_some_spellings
def test_an_example_with_a_missing_concept_is_left_out(read, spelling):
    table = with_row(frame(rows := drawn(0)), "unsure", 1, float("nan"), 0, 1, 7)
    table["name"] = ["odd" if row % 2 else "even" for row in range(len(table))]  # classes repeat among examples
    found, use = read(SPELLINGS[spelling](table))
    assert (found, use.used, use.left_out) == (rows, len(rows), ((NO_CONCEPT, 1),))


def test_a_class_with_a_missing_concept_is_refused():
    """Without it, the other classes would be easier to tell apart than they are."""
    with pytest.raises(InputError, match="the concept 'b' has no value"):
        as_class_table(with_row(frame(drawn(0)), "unsure", 1, float("nan"), 0, 1, 7))
