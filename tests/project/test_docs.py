"""The examples of the manual run as written, page by page, and its links lead somewhere."""

import os
import re
import subprocess
import sys
from pathlib import Path
from urllib.parse import unquote

import pytest

import rs_sat

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
every_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.relative_to(ROOT).as_posix())

FENCE = re.compile(r"^( *)```(\w*)\n(.*?)^ *```$", re.MULTILINE | re.DOTALL)
# A first line such as "# sum.yaml: two digits", in the comment syntax of any format that is read.
FILE_NAME = re.compile(r"(?:#|%|;|c|//) ([\w-]+\.[a-z]\w*)(?::.*)?\n")
COMMAND = re.compile(r"(rs-sat|python -m (rs_sat|reductions)|echo|printf)\b")
# Whatever installs or benchmarks is no COMMAND. This is the rest of what is left out.
NEEDS_A_SERVER = re.compile(r"\bserve\b|--scheduler\b")
ANSWERS = {0, 1, 3, 4}  # the exit codes other than bad usage, a failed engine and a signal


def commands(language, body):
    """Each command of a block, with the lines of output that are shown after it."""
    body = body.replace("\\\n", " ")
    if language == "console" or body.startswith("$ "):
        found = [part.splitlines() for part in re.split(r"(?m)^\$ ", body)[1:]]
    else:
        found = [[line] for line in body.splitlines()] if language in ("sh", "bash", "") else []
    return [(line, shown) for line, *shown in found if COMMAND.match(line) and not NEEDS_A_SERVER.search(line)]


def run(line):
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    return subprocess.run(
        ["bash", "-o", "pipefail", "-c", line],
        env={**os.environ, "PATH": path},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        timeout=300,
    )


def check_command(line, shown):
    done = run(line)
    assert done.returncode in ANSWERS and "Traceback" not in done.stdout, f"{line}\n{done.stdout}"
    printed = (text.rstrip() for text in done.stdout.splitlines())
    for text in shown:
        assert text.strip() in ("", "...") or text in printed, f"{line}\nshould print: {text}\n{done.stdout}"


def check_python(code, names):
    """A comment after `print(...)` is what that line prints, with perhaps a colon and a remark after it."""
    printed = {}
    names["print"] = lambda *values: printed.setdefault(sys._getframe(1).f_lineno, " ".join(map(str, values)))
    exec(code, names)
    for number, line in enumerate(code.splitlines(), 1):
        if promise := re.search(r"\bprint\(.*\)  # (.*)", line):
            assert number in printed, f"never ran: {line}"
            assert f"{promise[1]}: ".startswith(f"{printed[number]}: "), f"{line}\nprinted: {printed[number]}"


def check_examples(text):
    names = {"rs_sat": rs_sat}
    for indent, language, body in FENCE.findall(text):
        body = re.sub(f"(?m)^{indent}", "", body)
        file = FILE_NAME.match(body)
        path = Path(file[1] if file else "unnamed.yaml")
        whole_input = language == "yaml" and re.search(r"(?m)^(outputs|slots):", body)
        if file or whole_input:
            path.write_text(body, encoding="utf-8")
            if whole_input:
                rs_sat.load(str(path))
        elif language == "python":
            check_python(body, names)
        else:
            for line, shown in commands(language, body):
                check_command(line, shown)


def anchors(page):
    """The names that GitHub gives to headings."""
    found = []
    for heading in re.findall(r"(?m)^#+ (.*)", FENCE.sub("", page.read_text(encoding="utf-8"))):
        name = re.sub(r"[^\w -]", "", re.sub(r"\]\(.*?\)", "", heading).lower()).replace(" ", "-")
        found.append(name)
        yield name if found.count(name) == 1 else f"{name}-{found.count(name) - 1}"


def broken_links(page):
    prose = re.sub(r"`[^`\n]*`", "", FENCE.sub("", page.read_text(encoding="utf-8")))
    for link in re.findall(r'(?:\]\(|\b(?:src|href)=")([^)"\s]+)', prose):
        if not re.match(r"\w+:", link):
            name, _, anchor = unquote(link).partition("#")
            target = page.parent / name if name else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                yield link


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@every_page
def test_the_examples_run(page):
    check_examples(page.read_text(encoding="utf-8"))


@every_page
def test_the_links_resolve(page):
    assert list(broken_links(page)) == []


@pytest.mark.parametrize(
    "block",
    [
        "console\n$ rs-sat count mnist-evenodd\n5 shortcuts.",
        "sh\nrs-sat count absent.yaml | cat",
        "python\nprint(1)  # 12",
        "yaml\noutputs: [a]\nconstraint: []",
    ],
)
def test_a_wrong_example_is_caught(block):
    with pytest.raises((AssertionError, rs_sat.InputError)):
        check_examples(f"```{block}\n```\n")


def test_a_broken_link_is_caught(tmp_path):
    page = tmp_path / "page.md"
    page.write_text('# A `title`\n[a](#a-title) [b](page.md#other) [c](absent.md) <img src="absent.png">')
    assert list(broken_links(page)) == ["page.md#other", "absent.md", "absent.png"]
