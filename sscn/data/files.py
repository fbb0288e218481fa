"""Reading files from a folder or a zip, with errors that name the file and the cause."""

import json
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from sscn.errors import InputError, reason

Place = Path | zipfile.Path
"""A file or folder, on disk or in a zip. A zip is read where it lies: nothing is extracted."""

_MAX_BYTES = 16_000_000  # the data sets' largest tables and images have under 1 MB


@contextmanager
def reading(path: Place) -> Iterator[None]:
    """Puts the file's name before whatever goes wrong in reading it. Checks inside give only the cause."""
    try:
        if isinstance(path, Path) and path.is_file() and path.stat().st_size == 0:
            raise InputError("the file is empty")
        yield
    except FileNotFoundError:
        raise InputError(f"{path}: the file is missing") from None
    except UnicodeDecodeError:
        raise InputError(f"{path}: not UTF-8 text") from None
    except (zipfile.BadZipFile, zlib.error, EOFError) as error:
        raise InputError(f"{path}: the zip is cut short or damaged ({error})") from error
    except (OSError, ValueError, RuntimeError) as error:  # the last for a zip's password or rare compression
        raise InputError(f"{path}: {reason(error)}") from error


def read_bytes(path: Place) -> bytes:
    """A small file's content. For use within `reading`."""
    with path.open("rb") as file:
        content = file.read(_MAX_BYTES + 1)
    if len(content) > _MAX_BYTES:
        raise InputError(f"the file is past the limit of {_MAX_BYTES // 10**6} MB")
    return content


def utf8_text(text: bytes) -> bytes:
    """A file's content as UTF-8 with Unix line ends and no byte-order mark."""
    if (encoding := json.detect_encoding(text)) != "utf-8":
        text = text.decode(encoding, errors="replace").encode()
    text = text.rstrip(b"\0\x1a")
    if b"\0" in text:
        raise InputError("not text, but binary data; is the file's extension right?")
    return text.replace(b"\r\r\n", b"\n").replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in text else text


def open_folder(path: Path) -> Place:
    """The folder, or the top of the zip."""
    if path.is_dir():
        return path
    if not path.exists():
        raise InputError(f"{path}: no such folder or file")
    if path.suffix.lower() != ".zip":
        raise InputError(f"{path}: expected a folder or a .zip, not a file of this kind")
    with reading(path):
        archive = zipfile.ZipFile(path)
        for name in archive.namelist():
            if name.startswith("/") or ".." in name.split("/"):
                raise InputError(f"its entry {name[:80]!r} points outside the zip")
        return zipfile.Path(archive)


def children(folder: Place) -> list[Place]:
    """By name, without hidden files and those that macOS adds to a zip."""
    with reading(folder):
        found: list[Place] = list(folder.iterdir()) if folder.is_dir() else []
    return sorted((child for child in found if not child.name.startswith((".", "__MACOSX"))), key=str)


def find_folder(path: Path, markers: Sequence[str]) -> Place:
    """The folder that holds one of the `markers`: `path`, or one directly inside it."""
    top = open_folder(path)
    found = [top] if _holds(top, markers) else [child for child in children(top) if _holds(child, markers)]
    if not found:
        wanted = " or ".join(markers)
        raise InputError(f"{path}: no {wanted} here or in a folder directly inside; is this the right folder?")
    if len(found) > 1:
        raise InputError(f"{path}: several folders hold the data ({', '.join(f.name for f in found)}); name one")
    return found[0]


def _holds(folder: Place, markers: Sequence[str]) -> bool:
    try:
        return any((folder / marker).exists() for marker in markers)
    except PermissionError:  # such as lost+found
        return False
