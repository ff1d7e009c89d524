"""Users' names are data: they must not move a terminal's cursor or start a line of their own."""


def printable(text: str) -> str:
    """The text with each control character written as its escape."""
    return text if text.isprintable() else "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)
