"""All reading and writing of files, and the decoding of their bytes."""

from __future__ import annotations

import codecs
import hashlib
import io
import os
import re
import stat
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import BinaryIO, NamedTuple

from rs_sat import limits
from rs_sat.errors import InputError, Location

STDIN = "-"
_CONTROL = re.compile(r"[\x00-\x08\x0b\x0e-\x1f]")
_UNDECODED = re.compile(r"[\udc80-\udcff]")
_DECODED = re.compile(r"[^\x00-\x7f\udc80-\udcff]")
_BLOCK = 1 << 20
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


def read(path: str, name: str | None = None, table: bool = False) -> File:
    """The whole text. Its lines end in a line feed, however they were saved. A `table` is decoded as in `lines`."""
    name = name or display_name(path)
    digest = hashlib.sha256()
    text = "".join(_blocks(path, name, digest, table))
    if not text.strip():
        raise InputError("the file is empty; write the input into it", Location(name, 1, 1))
    return File(name, text, digest.hexdigest(), path)


def lines(path: str) -> Iterator[str]:
    """A table's lines, streamed, each with its line feed. It may also be Windows-1252, or UTF-16 with no mark."""
    rest = ""
    for block in _blocks(path, display_name(path), hashlib.sha256(), table=True):
        whole, newline, rest = (rest + block).rpartition("\n")
        yield from io.StringIO(whole + newline)
    if rest:
        yield rest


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
    os.environ[_RESERVED] = os.path.abspath(path)
    try:
        yield
    finally:
        del os.environ[_RESERVED]


def _check_not_reserved(stream: BinaryIO, name: str) -> None:
    output = os.environ.get(_RESERVED, "")
    with suppress(io.UnsupportedOperation):  # standard input may be no file at all
        if os.path.isfile(output) and os.path.samestat(os.stat(output), os.fstat(stream.fileno())):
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


def _blocks(path: str, name: str, digest: hashlib._Hash, table: bool = False) -> Iterator[str]:
    """The text, a block at a time.

    Libraries that guess an encoding take a mixture of UTF-8 and Windows-1252 for the latter, which silently turns one
    name into two. The encoding is therefore chosen by a fixed rule, and a mixture is refused.
    """
    with _opened(path, name) as stream:
        data = stream.read(_BLOCK)
        encoding = _encoding(data, table)
        may_be_windows = table and encoding == "utf-8-sig" and not data.startswith(codecs.BOM_UTF8)
        is_windows = False
        decoder = io.IncrementalNewlineDecoder(codecs.getincrementaldecoder(encoding)("surrogateescape"), True)
        size, line = 0, 1
        while True:
            size += len(data)
            _check_size(size, name)  # the size of a pipe shows only as it is read
            digest.update(data)
            text = decoder.decode(data, final=not data)
            if may_be_windows and not text.isascii():
                # One character of real UTF-8 shows that the odd bytes are damage, not another encoding.
                may_be_windows = is_windows = is_windows or not _DECODED.search(text)
                if is_windows:
                    text = text.encode(errors="surrogateescape").decode("cp1252", "surrogateescape")
            _check_text(text, name, line)
            yield text
            if not data:
                return
            line += text.count("\n")
            data = stream.read(_BLOCK)


def _encoding(start: bytes, table: bool) -> str:
    if start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-16"
    if table:
        # No other text has zero bytes, and in UTF-16 every digit and delimiter has one, always on the same side.
        even, odd = start[::2].count(0), start[1::2].count(0)
        if abs(even - odd) > len(start) / 8:
            return "utf-16-be" if even > odd else "utf-16-le"
    return "utf-8-sig"


def _check_text(text: str, name: str, first_line: int) -> None:
    if found := _CONTROL.search(text):
        message = "this is binary data, not text; save the file as UTF-8 text"
    elif not text.isascii() and (found := _UNDECODED.search(text)):
        message = "this character is not UTF-8; save the file as UTF-8 text"
    else:
        return
    at = found.start()
    raise InputError(message, Location(name, first_line + text.count("\n", 0, at), at - text.rfind("\n", 0, at)))
