"""Users' names are data: in no output may they move a cursor, start a formula or become markup."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterable

_LATEX = {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "|": r"\textbar{}"}
_LATEX |= {"<": r"\textless{}", ">": r"\textgreater{}", "[": "{[}", "]": "{]}", "*": "{*}"}
_LATEX |= {special: "\\" + special for special in "&%$#_{}"}

# Only commands of LaTeX itself, in its default fonts, so that a table needs no package.
_MATH = """
    α alpha β beta γ gamma δ delta ε varepsilon ϵ epsilon ζ zeta η eta θ theta ϑ vartheta ι iota κ kappa λ lambda μ mu
    µ mu ν nu ξ xi π pi ϖ varpi ρ rho ϱ varrho σ sigma ς varsigma τ tau υ upsilon φ varphi ϕ phi χ chi ψ psi ω omega
    Γ Gamma Δ Delta Θ Theta Λ Lambda Ξ Xi Π Pi Σ Sigma Υ Upsilon Φ Phi Ψ Psi Ω Omega
    ≤ leq ≥ geq ≠ neq ≈ approx ≡ equiv ∼ sim ± pm × times ÷ div · cdot ∘ circ ∞ infty ∑ sum ∏ prod √ surd ∂ partial
    ¬ neg ∧ wedge ∨ vee ⊕ oplus ⊗ otimes ⊤ top ⊥ bot ⊢ vdash ⊨ models ∀ forall ∃ exists ∇ nabla ℓ ell
    ∈ in ∉ notin ⊂ subset ⊆ subseteq ⊃ supset ⊇ supseteq ∪ cup ∩ cap ∅ emptyset ⟨ langle ⟩ rangle
    → rightarrow ← leftarrow ↔ leftrightarrow ↑ uparrow ↓ downarrow ⇒ Rightarrow ⇐ Leftarrow ⇔ Leftrightarrow ↦ mapsto
""".split()  # noqa: RUF001, SIM905
_WORDS = "ß ss æ ae Æ AE œ oe Œ OE ø o Ø O ł l Ł L ı i … dots – textendash — textemdash".split()  # noqa: RUF001, SIM905
_LATEX |= {sign: rf"\ensuremath{{\{name}}}" for sign, name in zip(_MATH[::2], _MATH[1::2], strict=True)}
_LATEX |= {sign: rf"\{name}{{}}" for sign, name in zip(_WORDS[::2], _WORDS[1::2], strict=True)}
_LATEX |= {"\u2018": "`", "\u2019": "'", "\u201c": "``", "\u201d": "''", "\u2212": "$-$", "°": r"$^\circ$"}
_ACCENTS = dict(
    zip("\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0323\u0327", "`'^~=u.\"rHvdc", strict=True)
)
_SCRIPTS = {"<sub>": "textsubscript", "<super>": "textsuperscript"}


def printable(text: str) -> str:
    """The text with each control character written as its escape."""
    return text if text.isprintable() else "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)


def csv_cell(text: str) -> str:
    """Spreadsheets run a cell that starts like a formula, unless an apostrophe comes first."""
    return "'" + printable(text) if text.lstrip().startswith(("=", "+", "-", "@")) else printable(text)


def csv_text(rows: Iterable[Iterable[object]]) -> str:
    """Whole numbers stay numbers, also as text, and None is an empty cell."""
    stream = io.StringIO()
    for row in rows:
        cells = [csv_cell(cell) if isinstance(cell, str) and not cell.lstrip("-").isdigit() else cell for cell in row]
        csv.writer(stream, lineterminator="\n").writerow(cells)
    return stream.getvalue()


def markdown(text: str) -> str:
    entities = printable(text).replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
    return re.sub(r"[\\`*_\[\]|~$]", r"\\\g<0>", entities)


def latex(text: str) -> str:
    """ASCII that any LaTeX compiles. A character that its fonts lack is written as its code point, as in [U+732B]."""
    return "".join(map(_latex_character, printable(unicodedata.normalize("NFC", text))))


def _latex_character(character: str) -> str:
    if character.isascii() or character in _LATEX:
        return _LATEX.get(character, character)
    match unicodedata.decomposition(character).split():
        case [tag, base] if tag in _SCRIPTS:
            return rf"\{_SCRIPTS[tag]}{{{_latex_character(chr(int(base, 16)))}}}"
    parts = unicodedata.normalize("NFD", character)
    letter, accent = parts[0], parts[1:]
    if letter.isascii() and accent in _ACCENTS:
        return rf"\{_ACCENTS[accent]}{{{letter}}}"
    return f"{{[U+{ord(character):04X}]}}"
