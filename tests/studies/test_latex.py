"""Names in LaTeX tables are ASCII that compiles with no package."""

import pytest

from rs_sat.render.escape import latex


@pytest.mark.parametrize(
    ("name", "written"),
    [
        ("\N{GREEK SMALL LETTER ALPHA} ≥ 2", r"\ensuremath{\alpha} \ensuremath{\geq} 2"),
        ("größe", r"gr\"{o}\ss{}e"),
        ("cafe\N{COMBINING ACUTE ACCENT}", r"caf\'{e}"),
        ("x₁²", r"x\textsubscript{1}\textsuperscript{2}"),
        ("猫🙂", "{[U+732B]}{[U+1F642]}"),
    ],
)
def test_a_name_is_written_with_the_commands_of_latex(name, written):
    assert latex(name) == written


def test_no_character_is_left_for_the_fonts_to_lack():
    written = latex("".join(map(chr, range(0x20000))))
    assert written.isascii() and written.isprintable()
