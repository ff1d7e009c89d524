"""Tables with a row for each example, and the files of public data sets in the shapes in which they are distributed."""

import random
from collections import Counter

import numpy as np
import pandas as pd
import pytest

import rs_sat
from rs_sat.errors import InputError
from rs_sat.formats import registry
from rs_sat.formats.files import Sent
from rs_sat.formats.options import READING
from rs_sat.model.classes import class_table_of, observed_classes_of
from rs_sat.model.fingerprint import fingerprint
from rs_sat.service.answers import file_options

PHOTOS = """verdict,cap,gills,ring,photo
toxic,red,pale,yes,p/01.jpg
toxic,red,pale,yes,p/02.jpg
toxic,red,dark,no,p/03.jpg
edible,brown,pale,yes,p/04.jpg
edible,brown,dark,no,p/05.jpg
edible,brown,dark,yes,p/06.jpg
"""
LABELLED = PHOTOS.replace("verdict", "label")


def read(text, name="t.csv", others=(), **options):
    """Reads as the service does, from files that are not on the disk."""
    sent = {key: value.encode() for key, value in {name: text, **dict(others)}.items()}
    paths = {key: Sent.among(sent, options[key]) for key in file_options(READING) if key in options}
    return registry.load(Sent.among(sent, name), **options | paths)


def names(task):
    return [slot.name for slot in task.slots]


def examples(task):
    """The number of rows of each world and class."""
    class_of = observed_classes_of(task).class_of
    found = Counter({(world, class_of[world]): task.table.counts.get(world, 1) for world in task.rows})
    for (world, ((_, name),)), rows in task.table.wrong.items():
        assert rows <= found[world, class_of[world]] - rows
        found[world, class_of[world]] -= rows
        found[world, name] += rows
    return found


@pytest.mark.parametrize("seed", range(5))
def test_every_spelling_gives_the_rows_that_were_drawn(seed):
    rng = random.Random(seed)
    rows = [(tuple(rng.choices((0, 1), k=3)), rng.randrange(3)) for _ in range(40)]
    frame = pd.DataFrame([(*world, name) for world, name in rows], columns=["a", "b", "c", "label"])
    counted = frame.value_counts().reset_index(name="n")
    celeba = "40\na b c kind \n" + "".join(
        f"{i:06}.jpg {' '.join(f'{2 * value - 1:2}' for value in world)} {name}\n"
        for i, (world, name) in enumerate(rows)
    )
    tasks = [
        read(frame.to_csv()),
        read(frame.astype(float).to_csv(sep=";", decimal=",", index=False)),
        read(counted.to_csv(index=False, sep="\t")),
        read(celeba, "list.txt", class_column="kind"),
        rs_sat.make_class_task(frame),
        rs_sat.make_class_task(counted),
        rs_sat.make_class_task(frame.set_index("label")),
        rs_sat.make_class_task(frame.assign(a=0.2 + 0.6 * frame.a, z=1.5), threshold=0.5, ignore="z"),
        rs_sat.make_class_task(frame.to_numpy()[:, :3], classes=frame.label, concepts=["a", "b", "c"]),
    ]
    tasks.append(read(registry.dump(tasks[0], "yaml"), "again.yaml"))
    for task in tasks:
        assert examples(task) == Counter(rows)
        assert (task.label_layer, task.tolerance, task.architecture) == ("learnt", 0, "per-slot")
        assert fingerprint(task) == fingerprint(tasks[0])


def test_unusable_rows_and_columns_are_left_out_and_reported():
    text = "id,path,target,a,b,site,count\n9,x,p,0,1,s,2\n4,y,p,1,1,s,0\n7,z,,1,0,t,1\n2,u,q,,0,t,1\n5,v,q,1,0,s,1\n"
    task = read(text, ignore=("Site",), tolerance="1")
    assert examples(task) == {((0, 1), "p"): 2, ((1, 0), "q"): 1}
    assert task.tolerance == 1 and task.table.positions == {(0, 1): 0, (1, 0): 4}
    assert task.table.use.to_json() == {
        "name": "t.csv",
        "rows_used": 2,
        "rows_left_out": {"a count of 0": 1, "an empty label": 1, "a missing concept": 1},
        "ignored_columns": ["id", "path", "site"],
    }


def test_the_count_and_a_stored_repair():
    task = read(PHOTOS, class_column="verdict")
    assert names(task) == ["cap", "gills", "ring"]
    found = rs_sat.count_solutions(task)
    assert (found.valid, found.shortcuts) == (32, 24)
    repaired = read(registry.dump(rs_sat.find_repair(task).repaired, "yaml"), "repaired.yaml")
    assert examples(repaired) == examples(task)
    assert rs_sat.count_solutions(repaired).shortcuts == 0


def test_a_single_concept_is_stored_with_a_class_that_is_never_the_commonest():
    task = read("label,a\np,0\np,0\nr,0\nq,1\n")
    assert read(registry.dump(task, "yaml"), "again.yaml").table == task.table


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        (PHOTOS, {}, "'photo' seems to name single examples.*--class-column"),
        ("2\na b\n1.jpg 1 -1\n2.jpg -1 1\n", {}, "--class-column"),
        ("a,b\n1,0\n0,1\n1,0\n", {}, "same row.*--class-column"),
        ("label,target,a\np,p,0\np,q,1\nq,q,0\n", {}, "could each hold the class"),
        (PHOTOS, {"class_column": "verdikt"}, "no column; did you mean 'verdict'"),
        (LABELLED, {"ignore": ("x",)}, "--ignore names 'x'"),
        (LABELLED, {"match": "exact"}, "no rules for --match"),
        (LABELLED, {"label_layer": "given"}, "no rules for --label-layer given"),
        (LABELLED, {"support": "all"}, "no rules to label another --support"),
        ("label,a,b,count\np,0,1,0\np,1,1,0\n", {}, "no row of this table can be used"),
        ("photo,label,a,b\n1.jpg,p,0,1\n2.jpg,p,1,1\nTotal,,1,2\n", {}, "the totals of the others"),
        ("label,a,b\np,0.5,1\np,1,1\n", {}, "continuous value 0.5.*--threshold"),
    ],
)
def test_what_is_unclear_is_asked_for(text, options, message):
    with pytest.raises(InputError, match=message):
        read(text, **options)


@pytest.mark.parametrize(
    ("text", "column", "assumed"),
    [
        ("class,a,b,kingdom\np,0,1,animal\nq,1,0,animal\n", "kingdom", "shows one value"),
        ("class,a,share\n" + "".join(f"k{i},{i % 2},{3 * i}\n" for i in range(25)), "share", "over 20 values"),
        ("class,a,b,notes\np,0,1,\np,1,1,\nq,1,0,blurred\n", "notes", "mostly empty"),
        ("class,a,gene\np,0,Aa\np,1,AA\nq,1,bb\nq,0,bb\n", "gene", "only in case"),
    ],
)
def test_a_doubtful_column_is_left_open_until_it_is_ignored(text, column, assumed):
    [assumption] = read(text, label_layer="learnt").source.open
    assert assumed in assumption.assumed
    if column != "share":  # without it, classes would have equal rows
        assert not read(text, label_layer="learnt", ignore=(column,)).source.open


def test_a_matrix_with_files_of_names():
    others = {
        "classes.txt": "     1\tantelope\n     2\tgrizzly+bear\n",
        "attributes.txt": "1 bill::curved\n2 size::large\n",
    }
    options = {"class_names": "classes.txt", "concept_names": "attributes.txt", "others": others}
    task = read("50.0 -1.00\n12.5 90.25\n", "matrix.txt", threshold=50, **options)
    assert (class_table_of(task).names, task.rows) == (("antelope", "grizzly+bear"), ((1, 0), (0, 1)))
    assert names(task) == ["bill::curved", "size::large"]
    task = read("label,a,b\n2,0,1\n1,1,0\n2,0,1\n", **options)
    assert examples(task) == {((0, 1), "grizzly+bear"): 2, ((1, 0), "antelope"): 1}
    with pytest.raises(InputError, match=r"classes\.txt: this file has 2 names, and the table has 3 classes"):
        read("1 0\n0 1\n1 1\n", **options)


def test_a_threshold_of_zero_is_one_too():
    assert rs_sat.make_class_task(np.array([[-0.3, 0.0], [2.5, -1]]), threshold=0).rows == ((0, 1), (1, 0))
    with pytest.raises(InputError, match="--threshold applies to a class table"):
        registry.load("mnist-xor", threshold=0.0)


def test_a_file_in_no_format_is_told_so():
    with pytest.raises(InputError, match=r"none of the formats.*DIMACS"):
        read("y_0 or not y_1\ny_1 or y_2\n", "clauses.txt")
