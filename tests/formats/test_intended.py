import pytest

from rs_sat.errors import InputError, Location
from rs_sat.formats.intended import intended_words


@pytest.mark.parametrize("text", ["0,1", "[0, 1]", "{0; 1}", "0 1", "0 .. 1", "0..0,1", "b=1,a=0", "|b| = 1 a = 0"])
def test_spellings(text):
    assert intended_words(text, ["a", "b"], Location("in")) == ["0", "1"]


def test_brackets_and_quotes_keep_a_concept_whole():
    assert intended_words('b[0]="x,y=z", a=f(1,g(2,3))', ["a", "b[0]"], Location("in")) == ["f(1,g(2,3))", '"x,y=z"']


@pytest.mark.parametrize(("text", "cause"), [("0..9", "each of the 2"), ("a=0,c=1", "'c'"), ("a=0,a=1", "for 'b'")])
def test_a_list_that_does_not_fit_is_refused(text, cause):
    with pytest.raises(InputError, match=cause):
        intended_words(text, ["a", "b"], Location("in"))
