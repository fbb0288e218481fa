"""Fetching a large file from the first mirror that works. It resumes, and only a checked file gets the final name."""

import hashlib
import os
import re
from dataclasses import dataclass
from pathlib import Path

import requests

from sscn.errors import InputError
from sscn.progress import Report

_TIMEOUTS = (15, 60)  # seconds to connect, and of silence
_CHUNK_BYTES = 2**16


@dataclass(frozen=True, kw_only=True)
class RemoteFile:
    name: str
    size: int
    sha256: str
    mirrors: tuple[str, ...]
    """The addresses of folders that hold it."""


class NoMirrorError(InputError):
    """Its message has a line for each mirror."""


class _MirrorError(Exception):
    pass


def fetch(remote: RemoteFile, folder: Path, report: Report) -> Path:
    """The caller holds a lock on the folder. What has arrived stays there, whatever goes wrong."""
    whole, part = folder / remote.name, folder / f"{remote.name}.partial"
    if whole.exists():
        whole.replace(part)  # it is checked again: it may have lain here for long
    if bytes_fetched(remote, folder) >= remote.size and _is_intact(remote, part, report):
        return part.replace(whole)
    failures = []
    # SSCN_MIRRORS takes the place of the usual hosts.
    for mirror in os.environ.get("SSCN_MIRRORS", "").split() or remote.mirrors:
        try:
            _fetch_from(f"{mirror.rstrip('/')}/{remote.name}", remote, part, report)
            return part.replace(whole)
        except _MirrorError as error:
            failures.append(f"{mirror}: {error}")
    raise NoMirrorError("\n".join(failures))


def bytes_fetched(remote: RemoteFile, folder: Path) -> int:
    return max(_size(folder / f"{remote.name}{ending}") for ending in ("", ".partial"))


def _fetch_from(url: str, remote: RemoteFile, part: Path, report: Report) -> None:
    """Goes on for as long as each try brings more."""
    all_from_here = _size(part) == 0
    while True:
        before = _size(part)
        try:
            _append(url, remote, part, report)
            fault = "it stopped sending before the end"
        except requests.RequestException as error:
            fault = _in_words(error)
        if _size(part) >= remote.size:
            if _is_intact(remote, part, report):
                return
            if all_from_here:
                raise _MirrorError("it sent a file with another checksum")
            all_from_here = True  # the wrong bytes may have been another mirror's
        elif _size(part) == before:
            raise _MirrorError(fault)


def _append(url: str, remote: RemoteFile, part: Path, report: Report) -> None:
    have, stage = _size(part), f"Downloading from {url.partition('//')[2].partition('/')[0]}, MB"
    report(stage, *_megabytes(have, remote))
    headers = {"Accept-Encoding": "identity"} | ({"Range": f"bytes={have}-"} if have else {})
    with requests.get(url, headers=headers, stream=True, timeout=_TIMEOUTS) as response:
        position = _start_of(response, remote, have)
        with part.open("ab") as file:
            for chunk in response.iter_content(_CHUNK_BYTES):
                file.write(chunk[max(have - position, 0) :])  # a server that ignores Range repeats what we have
                position += len(chunk)
                report(stage, *_megabytes(position, remote))
                if position > remote.size:
                    return


def _start_of(response: requests.Response, remote: RemoteFile, have: int) -> int:
    """Where in the file this answer starts. One that cannot be the file is refused before a byte is written."""
    headers = response.headers
    if response.status_code not in (200, 206):
        raise _MirrorError(f"it answered {response.status_code} {response.reason}")
    if "text/html" in headers.get("Content-Type", ""):
        raise _MirrorError("it sent a web page in place of the file")
    start, size = 0, "" if "Content-Encoding" in headers else headers.get("Content-Length", "")
    if response.status_code == 206:
        span = re.fullmatch(r"bytes (\d+)-\d+/(\d+|\*)", headers.get("Content-Range", ""))
        if not span or int(span[1]) > have:
            raise _MirrorError("it sent another part of the file than was asked for")
        start, size = int(span[1]), span[2]
    if size.isdecimal() and int(size) != remote.size:
        raise _MirrorError(f"its file has {int(size):,} bytes, not {remote.size:,}")
    return start


def _is_intact(remote: RemoteFile, part: Path, report: Report) -> bool:
    """Deletes it if not."""
    digest = hashlib.sha256()
    with part.open("rb") as file:
        while chunk := file.read(2**22):
            digest.update(chunk)
            report("Checking, MB", *_megabytes(file.tell(), remote))
    if digest.hexdigest() != remote.sha256:
        part.unlink()
    return part.exists()


def _in_words(error: requests.RequestException) -> str:
    for kind, words in (
        (requests.Timeout, "no answer in time"),
        (requests.exceptions.SSLError, "no secure connection (is its certificate valid?)"),
        (requests.ConnectionError, "no connection"),
        (requests.exceptions.ChunkedEncodingError, "the connection was cut"),
    ):
        if isinstance(error, kind):
            return words
    return str(error)


def _megabytes(done: int, remote: RemoteFile) -> tuple[int, int]:
    return -(-min(done, remote.size) // 10**6), -(-remote.size // 10**6)


def _size(path: Path) -> int:
    try:
        return path.stat().st_size
    except FileNotFoundError:
        return 0
