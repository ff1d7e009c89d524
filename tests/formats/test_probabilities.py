"""Probabilities, logits and other titles give the same predictions as plain concepts do."""

from collections import Counter

import numpy as np
import pandas as pd
import pytest

from rs_sat.errors import InputError
from rs_sat.formats.predictions.reader import read_predictions
from rs_sat.formats.predictions.sources import portable

SUM = {"types": {"d": "0..2"}, "slots": {"a": "d", "b": "d"}, "label": "a + b"}
ARRAY = SUM | {"slots": {"x": "d[2]"}, "label": "sum(x)"}
BITS = {"slots": {"a": "bool", "b": "bool"}, "label": "xor(a, b)"}
random = np.random.default_rng(0)
TRUE, LOGITS = random.integers(0, 3, (30, 2)), random.normal(size=(30, 2, 3))
SOFTMAX, BEST = np.exp(LOGITS) / np.exp(LOGITS).sum(-1, keepdims=True), LOGITS.argmax(-1)
A, B = SOFTMAX[:, 0], SOFTMAX[:, 1]


class Tensor:
    """As much of a tensor with a gradient as a reader may rely on."""

    def __init__(self, array, attached=True):
        self._array, self._attached, self.ndim = array, attached, array.ndim

    def __iter__(self):
        raise AssertionError("a tensor is never read row by row")

    def detach(self):
        return Tensor(self._array, attached=False)

    def cpu(self):
        return self

    def numpy(self):
        assert not self._attached
        return self._array


def tally(true, predicted):
    return Counter(zip(map(tuple, true.tolist()), map(tuple, predicted.tolist()), strict=True))


def frame(title, scores=SOFTMAX, true="true_{}"):
    columns = {true.format(slot): TRUE[:, i] for i, slot in enumerate("ab")}
    return pd.DataFrame(columns | {title.format(s, v): scores[:, i, v] for i, s in enumerate("ab") for v in range(3)})


def in_cells(spell):
    return pd.DataFrame({"true_a": TRUE[:, 0], "true_b": TRUE[:, 1], "pred_a": map(spell, A), "pred_b": map(spell, B)})


@pytest.fixture
def read(load, tmp_path):
    def read(given, spec=SUM):
        if isinstance(given, str):
            (tmp_path / "predictions.csv").write_text(given)
            given = tmp_path / "predictions.csv"
        return read_predictions(portable(given), load(spec))

    return read


@pytest.mark.parametrize(
    "given",
    [
        (TRUE, SOFTMAX),
        (TRUE, LOGITS),
        (TRUE, np.log(SOFTMAX)),
        (TRUE.tolist(), SOFTMAX.tolist()),
        (Tensor(TRUE), Tensor(LOGITS)),
        (np.eye(3)[TRUE], SOFTMAX),
        (TRUE, SOFTMAX.reshape(30, 6)),
        (TRUE, SOFTMAX.transpose(0, 2, 1)),
        (TRUE, np.stack([A, B])),
        (TRUE, [A, B]),
        (TRUE, list(SOFTMAX)),
        (list(TRUE), list(BEST)),
        (list(TRUE.T), (Tensor(A), Tensor(B))),
        (TRUE, {"b": Tensor(B), "a": Tensor(A)}),
        ({"b": TRUE[:, 1], "a": TRUE[:, 0]}, {"a": A, "b": B}),
        {"true_a": TRUE[:, 0], "true_b": TRUE[:, 1], "pred_a": A, "pred_b": B},
        frame("pred_{}_{}"),
        in_cells(np.array),
        *[in_cells(spell).to_csv() for spell in (np.ndarray.tolist, str, repr)],
        *[frame(title).to_csv() for title in ("pred_{}_{}", "prob_{}[{}]", "{}_p{}", "{}_{}_prob", "P({}.{})")],
        frame("logit_{}_{}", LOGITS, true="{}_true").to_csv(sep=";", decimal=","),
        frame("{}_{}", true="{}").to_csv(index=False),
        pd.DataFrame(np.hstack([TRUE, BEST]), columns=["a_true", "b_true", "a_pred", "b_pred"]).to_csv(),
        pd.DataFrame(np.hstack([TRUE, BEST]), columns=["a", "b", "a_hat", "b_hat"]).to_csv(),
        pd.DataFrame(np.hstack([TRUE, BEST]), columns=["GT a", "GT b", "Predicted a", "Predicted b"]),
    ],
    ids=lambda given: type(given).__name__,
)
def test_forms_of_scores(read, given):
    assert read(given).worlds == tally(TRUE, BEST)


def test_an_array_of_slots(read):
    titles = [f"x_true_{i}" for i in range(2)] + [f"prob_x_{i}_{v}" for i in range(2) for v in range(3)]
    table = pd.DataFrame(np.hstack([TRUE, SOFTMAX.reshape(30, 6)]), columns=titles)
    for given in ({"true_x": TRUE, "pred_x": SOFTMAX}, (TRUE, {"x": SOFTMAX}), table.to_csv()):
        assert read(given, ARRAY).worlds == tally(TRUE, BEST)


def test_one_score_for_each_boolean(read, monkeypatch):
    monkeypatch.setattr("rs_sat.tuning.TABLE_BATCH_ROWS", 1)  # a logit from 0 to 1 looks like a probability alone
    true, logits = TRUE % 2, LOGITS[:, :, 0]
    for scores, kind in ((logits, "logit"), (1 / (1 + np.exp(-logits)), "probability")):
        table = pd.DataFrame(np.hstack([true, scores]), columns=["true_a", "true_b", "pred_a", "pred_b"])
        for given in ((true, scores), (true, scores[:, :, None]), table, table.to_csv(sep=";", decimal=",")):
            assert (found := read(given, BITS)).worlds == tally(true, (logits > 0).astype(int))
            assert kind in found.notes[0]
    assert read("true_a,true_b,pred_a,pred_b\n0,1,7%,93%\n", BITS).worlds == {((0, 1), (0, 1)): 1}


def test_scores_follow_the_order_of_each_type(read):
    spec = {"types": {"c": ["red", "green"], "n": "1..3"}, "slots": {"a": "c", "b": "n"}, "label": "b"}
    expected = {(("green", 1), ("red", 3)): 1}
    for scores in ([[0.8, 0.2, 0.1, 0.2, 0.7]], [[[-1, -2, 0], [-3, -2, -1]]], {"a": [0.2], "b": [[0, 0.4, 0.6]]}):
        assert read((np.array([[1, 1]]), scores), spec).worlds == expected
    assert read("a,b,p_a_green,p_a_red,p_b_1,p_b_2,p_b_3\ngreen,1,.2,.8,.1,.2,.7\n", spec).worlds == expected


def test_scores_of_single_concepts(read):
    expected = Counter(zip([f"d({value})" for value in TRUE[:, 0]], BEST[:, 0].tolist(), strict=True))
    table = pd.DataFrame({"true": TRUE[:, 0]} | {f"p{value}": A[:, value] for value in range(3)})
    for given in ((TRUE[:, 0], A), table, table.to_csv()):
        assert read(given).cells == expected


def test_equal_scores_are_noted(read):
    assert "in 60 of 60 predicted concepts" in read((TRUE, np.ones((30, 2, 3)))).notes[0]


@pytest.mark.parametrize(
    ("given", "spec", "message"),
    [
        ((TRUE, np.ones((30, 2, 4))), SUM, r"shape \(30, 2, 4\).*\(30, 2, 3\) for probabilities"),
        ((TRUE, [A, B[:, :2]]), SUM, "2 scores for the slot 'b', not 3"),
        ((TRUE, np.where(LOGITS > 1, np.nan, LOGITS)), SUM, r"row \d+.*not a probability or a logit"),
        ((TRUE[:2], [A[:2], B[:2]]), SUM, "could each be a row or a slot"),
        ((np.zeros((30, 2, 3)), SOFTMAX), SUM, "marks no one value"),
        ((TRUE, SOFTMAX.max(-1)), SUM, "a probability for each of its 3 values"),
        ((TRUE % 2, 100 * A[:, :2]), BITS, "unclear which of them mean true"),
        ((TRUE % 2, np.log(A[:, :2])), BITS, "unclear which of them mean true"),
        ((TRUE % 2, TRUE), BITS, "2 is not a value"),
        ((A[:, :2], TRUE % 2), BITS, "is not a value"),
        (frame("p_{}_{}").drop(columns="p_b_1"), SUM, "no column 'p_b_1'"),
        (frame("p_{}_{}").assign(p_a_3=0.5), SUM, "'p_a_3' scores a value that the input does not have"),
        ('"","V1","V2"\n"1",0,1\n"2",1,1\n', SUM, "nameless columns, and do not say which columns are the true"),
        ("Var1,Var2,Freq\n0,1,5\n1,1,4\n", SUM, "do not say which columns are the true"),
        ("first,second\n0,1\n", SUM | {"architecture": "joint"}, "call them true_a, pred_a"),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) else "",
)
def test_errors(read, given, spec, message):
    with pytest.raises(InputError, match=message):
        read(given, spec)
