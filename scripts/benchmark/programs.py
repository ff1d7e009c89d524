"""Programs as their frameworks have them, with too many worlds to read one by one. The time includes the reading."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

from . import neurasp_programs
from .contenders import rs_sat_count
from .run import Case

_DIGIT = "nn(digit_net, [X], Y, [0,1,2,3,4,5,6,7,8,9]) :: digit(X,Y).\n"

ADDITION = (
    _DIGIT
    + """
number([], N, N).
number([Image|Images], Before, N) :- digit(Image, D), Next is 10*Before + D, number(Images, Next, N).
addition(Xs, Ys, Sum) :- number(Xs, 0, X), number(Ys, 0, Y), Sum is X + Y.
"""
)

TALLY = """
nn(die_net, [X], Y, [1,2,3,4,5,6]) :: die(X,Y).
throws([], []).
throws([Image|Images], [Face|Faces]) :- die(Image, Face), throws(Images, Faces).
highs([], 0).
highs([Face|Faces], N) :- highs(Faces, Rest), (Face > 4, N is Rest + 1 ; Face =< 4, N = Rest).
tally(Images, N) :- throws(Images, Faces), highs(Faces, N).
"""

FORMULA = (
    _DIGIT
    + r"""
nn(sign_net, [X], Y, [+,-,*,/]) :: sign(X,Y).
symbols([Image], [D]) :- digit(Image, D).
symbols([First,Second|Images], [D,S|Rest]) :- digit(First, D), sign(Second, S), symbols(Images, Rest).
near(X, Y) :- var(Y), Y is float(X).
near(X, Y) :- ground(Y), abs(X - Y) < 0.0001.
worth([X], R) :- near(X, R).
worth([X,+|Rest], R) :- worth(Rest, Y), near(X + Y, R).
worth([X,-|Rest], R) :- worth([-1,*|Rest], Y), near(X + Y, R).
worth([X,*,Y|Rest], R) :- Z is X * Y, worth([Z|Rest], R).
worth([X,/,Y|Rest], R) :- Y \== 0, Z is X / Y, worth([Z|Rest], R).
formula(Images, R) :- symbols(Images, Symbols), worth(Symbols, R).
"""
)


def _case(name: str, file: str, text: str, *flags: str) -> Case:
    def write(folder: Path) -> Path:
        (folder / file).write_text(text)
        return folder / file

    return Case(name, {"rs_sat": rs_sat_count(write, *flags)})


def _images(stem: str, number: int) -> str:
    return f"[{','.join(f'{stem}{i}' for i in range(number))}]"


def cases() -> Iterator[Case]:
    for n in (2, 3, 15):
        query = f"addition({_images('x', n)},{_images('y', n)},L)"
        yield _case(f"DeepProbLog, {n} + {n} digits", "addition.pl", ADDITION, "--query", query)
    yield _case("DeepProbLog, 8 dice", "tally.pl", TALLY, "--query", f"tally({_images('x', 8)},L)")
    for n in (5, 7):
        query = f"formula({_images('x', n)},L)"
        yield _case(f"DeepProbLog, formulas of {n} symbols", "formula.pl", FORMULA, "--query", query)
    for way, (text, label) in neurasp_programs.ADDITIONS.items():
        yield _case(f"NeurASP, 3 + 3 digits, {way}", "addition.lp", text, "--label", label)
    yield _case("NeurASP, filling a Latin square of 4 x 4", "latin.lp", neurasp_programs.fillable(4))
    yield _case("NeurASP, filling a Latin square of 9 x 9", "latin.lp", neurasp_programs.fillable(9))
    sudoku = neurasp_programs.fillable(9, box=3)
    yield _case("NeurASP, filling a Sudoku of 9 x 9", "sudoku.lp", sudoku)
