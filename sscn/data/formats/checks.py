"""The limits on files, and the messages that all readers share."""

from collections.abc import Iterator
from contextlib import contextmanager

from sscn.errors import InputError

MAX_POINTS = 50_000_000
MAX_FACES = 20_000_000
MAX_BYTES = 4 * 10**9
MAX_TEXT_MESH_BYTES = 10**9  # parsing takes about ten times the file's size in memory


def check_count(count: int, what: str = "points", limit: int = MAX_POINTS) -> None:
    if count < 0:
        raise InputError(f"the header is damaged: it promises {count:,} {what}")
    if count > limit:
        raise InputError(f"{count:,} {what} are past the limit of {limit:,}; split or thin the file")


def check_whole(found: int, promised: int, what: str = "points") -> None:
    if found < promised:
        raise InputError(f"the file is truncated: it promises {promised:,} {what} and holds {max(found, 0):,}")


@contextmanager
def parsing(kind: str) -> Iterator[None]:
    """Parsers meet a damaged file with any exception at all."""
    try:
        yield
    except (InputError, OSError):
        raise
    except Exception as error:
        cause = " ".join(str(error).split())[:120] or type(error).__name__
        raise InputError(f"not a {kind} file, or a truncated or damaged one ({cause})") from error


def check_faces(lines: list[bytes], count: int) -> None:
    """Lines that each give a number of corners, and then the corners. Parsers take what there is, and say nothing."""
    lines = [line for line in lines if line.strip()][:count]
    last = lines[-1].split() if lines else [b"0"]
    check_whole(len(lines) - (len(last) <= int(last[0])), count, "faces")
