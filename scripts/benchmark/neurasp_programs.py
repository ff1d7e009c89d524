"""The NeurASP programs of the suite `programs`."""

_DIGITS = list(range(10))
_IMAGES = f"img(i1; i2; i3; i4; i5; i6).\nnn(digit(1,X), {_DIGITS}) :- img(X).\n"
_ROWS = f"row(a; b).\nnn(digit(3,X), {_DIGITS}) :- row(X).\n"

# Addition of two numbers of three digits: each way to write it, with its label.
ADDITIONS = {
    "one rule": (
        _IMAGES
        + """
addition(A,B,C,D,E,F,N) :- digit(0,A,U), digit(0,B,V), digit(0,C,W), digit(0,D,X), digit(0,E,Y), digit(0,F,Z),
    N = 100*(U + X) + 10*(V + Y) + W + Z.
""",
        "addition(i1,i2,i3,i4,i5,i6,L)",
    ),
    "through numbers": (
        _IMAGES
        + """
number(A,B,C,N) :- digit(0,A,U), digit(0,B,V), digit(0,C,W), N = 100*U + 10*V + W.
addition(A,B,C,D,E,F,M + N) :- number(A,B,C,M), number(D,E,F,N).
""",
        "addition(i1,i2,i3,i4,i5,i6,L)",
    ),
    "by recursion": (
        _ROWS
        + """
number(X,0,0) :- row(X).
number(X,I + 1,10*N + D) :- number(X,I,N), digit(I,X,D).
addition(M + N) :- number(a,3,M), number(b,3,N).
""",
        "addition/1",
    ),
    "with #sum": (_ROWS + "addition(N) :- N = #sum { D * 10**(2 - I), I, X : digit(I,X,D) }.\n", "addition/1"),
}


def fillable(side: int, box: int | None = None) -> str:
    """Whether the empty cells of a Latin square, or with `box` of a Sudoku, can be filled."""
    text = f"""
nn(cell({side * side},grid), [empty,{",".join(map(str, range(1, side + 1)))}]).
at(P/{side},P\\{side},V) :- cell(P,grid,V), V != empty.
1 {{ at(P/{side},P\\{side},1..{side}) }} 1 :- cell(P,grid,empty).
:- at(R,C,V), at(R,D,V), C < D.
:- at(R,C,V), at(S,C,V), R < S.
"""
    return text + (f":- at(R,C,V), at(S,D,V), R < S, C != D, R/{box} = S/{box}, C/{box} = D/{box}.\n" if box else "")
