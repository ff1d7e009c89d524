"""A report as a browser parses it."""

from html.parser import HTMLParser


class Page(HTMLParser):
    """What a browser finds: each element as its tag, its attributes and the text that it starts with."""

    def __init__(self, html):
        super().__init__()
        self.elements, self.text, self._open = [], "", False
        self.unfolded, self._folds = "", 0  # the text that a reader sees without opening anything
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        self.elements.append([tag, dict(attrs), ""])
        self._open = True
        self._folds += tag in ("details", "head")

    def handle_endtag(self, tag):
        self._open = False
        self._folds -= tag in ("details", "head")

    def handle_data(self, data):
        self.text += data
        self.unfolded += "" if self._folds else data
        if self._open:
            self.elements[-1][2] += data

    def texts(self, tag, kind=""):
        return [words for name, attrs, words in self.elements if name == tag and kind in attrs.get("class", "")]
