"""All reading and writing of files, and the decoding of their bytes."""

from __future__ import annotations

import hashlib
import io
import os
import re
import stat
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import BinaryIO, NamedTuple

from charset_normalizer import from_bytes

from rs_sat import limits
from rs_sat.errors import InputError, Location

STDIN = "-"
_CONTROL = re.compile(r"[\x00-\x08\x0b\x0e-\x1f]")
_LINE = re.compile(r".*\n|.+")
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
_RESERVED = "RS_SAT_OUTPUT"  # in the environment, since a worker process does the reading


class Sent(str):
    """A path among the files that were sent with a job of the service. Reading it never touches the disk."""

    files: Mapping[str, bytes]

    @classmethod
    def among(cls, files: Mapping[str, bytes], path: str) -> Sent:
        sent = cls(path)
        sent.files = {os.path.normpath(name): data for name, data in files.items()}
        return sent

    def __str__(self) -> str:
        """Even `str(path)` stays among the files that were sent. A plain copy would lead to the server's disk."""
        return self


class File(NamedTuple):
    """A text, the name by which messages call it, and the path that it was read from."""

    name: str
    text: str
    sha256: str = ""
    path: str = ""

    def beside(self, written: str) -> str:
        """Where a path that is written in this file leads. A file that was sent can name only others that were."""
        path = os.path.join(os.path.dirname(self.path) or os.curdir, written)
        return Sent.among(self.path.files, path) if isinstance(self.path, Sent) else path


def exists(path: str) -> bool:
    if isinstance(path, Sent):
        return os.path.normpath(path) in path.files
    return path == STDIN or (os.path.exists(path) and not os.path.isdir(path))


def is_folder(path: str) -> bool:
    return not isinstance(path, Sent) and os.path.isdir(path)


def display_name(path: str) -> str:
    return "<stdin>" if path == STDIN else path


def read(path: str, name: str | None = None) -> File:
    """The whole text. Its lines end in a line feed, however they were saved."""
    name = name or display_name(path)
    data = _content(path, name)
    text = _decoded(data, name)
    if not text.strip():
        raise InputError("the file is empty; write the input into it", Location(name, 1, 1))
    return File(name, text, hashlib.sha256(data).hexdigest(), path)


def lines(path: str) -> Iterator[str]:
    """The lines one at a time, each with its line feed, since a list of them takes many times the memory."""
    name = display_name(path)
    return map(re.Match.group, _LINE.finditer(_decoded(_content(path, name), name)))


def write(path: str, text: str | bytes) -> None:
    """Replaces the file in one step, so that it holds either the old text or all of the new.

    A link is followed, and an old file's permissions are kept. A device or a pipe is written to directly.
    """
    with _writing(path):
        data = text.encode() if isinstance(text, str) else text
        if _is_stream(path):
            with open(path, "wb") as stream:
                stream.write(data)
            return
        target = os.path.realpath(path)
        with _draft_beside(target) as draft:
            with open(draft, "wb") as stream:
                with suppress(FileNotFoundError):
                    os.chmod(draft, stat.S_IMODE(os.stat(target).st_mode))
                stream.write(data)
                stream.flush()
                os.fsync(stream.fileno())
            os.replace(draft, target)


def append(path: str, text: str) -> None:
    """The text is on the disk when this returns."""
    with _writing(path), open(path, "ab") as stream:
        stream.write(text.encode())
        stream.flush()
        os.fsync(stream.fileno())


def check_writable(path: str) -> None:
    """Raises now what `write` would raise for this path after a long computation. Leaves nothing behind."""
    with _writing(path):
        if not _is_stream(path):
            with _draft_beside(os.path.realpath(path)):
                pass


@contextmanager
def reserved(path: str) -> Iterator[None]:
    """While this lasts, the file is about to be replaced, so reading it as an input is refused under any name."""
    before = os.environ.get(_RESERVED, "")
    os.environ[_RESERVED] = f"{before}{os.path.abspath(path)}\n"
    try:
        yield
    finally:
        os.environ[_RESERVED] = before


def _check_not_reserved(stream: BinaryIO, name: str) -> None:
    outputs = filter(os.path.isfile, os.environ.get(_RESERVED, "").split("\n"))
    with suppress(io.UnsupportedOperation):  # standard input may be no file at all
        if any(os.path.samestat(os.stat(output), os.fstat(stream.fileno())) for output in outputs):
            cause = "the command reads this file, and its output would overwrite it"
            raise InputError(f"{cause}; name another file to write to", Location(name))


def _is_stream(path: str) -> bool:
    try:
        return not stat.S_ISREG(os.stat(path).st_mode)
    except FileNotFoundError:
        return False


@contextmanager
def _draft_beside(target: str) -> Iterator[str]:
    """The path of a new, empty file, which is removed afterwards unless it was renamed."""
    draft = os.path.join(os.path.dirname(target), f".rs-sat-{os.urandom(8).hex()}.tmp")
    open(draft, "xb").close()
    try:
        yield draft
    finally:
        with suppress(FileNotFoundError):
            os.unlink(draft)


@contextmanager
def _writing(path: str) -> Iterator[None]:
    if not path:
        raise InputError("the path to write to is empty; name a file")
    if os.path.isdir(path) or path.endswith(os.sep):
        raise InputError("this is a folder; name a file in it", Location(path))
    # Renaming would replace a read-only file without complaint.
    if os.path.exists(path) and not os.access(path, os.W_OK):
        raise InputError("the file is read-only; name another, or change its permissions", Location(path))
    try:
        yield
    except FileNotFoundError:
        raise InputError("cannot write the file: no such folder; create it first", Location(path)) from None
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", None) or error
        remedy = "check the path, its permissions and the free space"
        raise InputError(f"cannot write the file: {cause}; {remedy}", Location(path)) from None


@contextmanager
def _opened(path: str, name: str) -> Iterator[BinaryIO]:
    if isinstance(path, Sent):
        if not exists(path):
            raise InputError("no such file was sent with the job; add it to `files`", Location(name))
        data = path.files[os.path.normpath(path)]
        _check_size(len(data), name)
        yield io.BytesIO(data)
        return
    if os.path.isdir(path):
        raise InputError("this is a folder; name a file in it", Location(name))
    try:
        if path == STDIN:
            _check_not_reserved(sys.stdin.buffer, name)
            yield sys.stdin.buffer
        else:
            with open(path, "rb") as stream:
                _check_not_reserved(stream, name)
                _check_size(os.fstat(stream.fileno()).st_size, name)
                yield stream
    except FileNotFoundError:
        raise InputError("no such file; check the path", Location(name)) from None
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", None) or error
        raise InputError(f"cannot read the file: {cause}; check the path and its permissions", Location(name)) from None


def _check_size(size: int, name: str) -> None:
    if size > limits.FILE_BYTES:
        raise InputError(f"the file is over {limits.FILE_BYTES:,} bytes; give a smaller one", Location(name))


def _content(path: str, name: str) -> bytes:
    with _opened(path, name) as stream:
        data = stream.read(limits.FILE_BYTES + 1)
    _check_size(len(data), name)  # the size of a pipe shows only as it is read
    return data


def _decoded(data: bytes, name: str) -> str:
    # With no sample to judge, the first encoding that fits is taken. Judging a sample misread small files of UTF-8.
    match = from_bytes(data, steps=1, chunk_size=0, cp_isolation=_ENCODINGS, preemptive_behaviour=False).best()
    if match is None:
        raise InputError("this is not text in a known encoding; save the file as UTF-8 text", Location(name, 1, 1))
    text = str(match).replace("\r\n", "\n").replace("\r", "\n")
    control = _CONTROL.search(text)
    if control:
        at = control.start()
        place = Location(name, 1 + text.count("\n", 0, at), at - text.rfind("\n", 0, at))
        raise InputError("this is binary data, or UTF-16 with no byte-order mark; save the file as UTF-8 text", place)
    return text
