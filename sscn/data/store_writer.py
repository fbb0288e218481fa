"""Parsing a source into a store, all or nothing."""

import hashlib
import zlib
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from filelock import FileLock, Timeout

from sscn.data.sample import Sample
from sscn.data.source import Source
from sscn.data.store_format import FILE_NAME, MAGIC, TRAILER, VERSION, Index, SplitIndex, encode
from sscn.errors import InputError, reason
from sscn.progress import Progress
from sscn.storage import remove_drafts, written_whole

_THREADS = 2
_READ_AHEAD = 32


def write_store(folder: Path, source: Source, progress: Progress) -> None:
    """Replaces the store in `folder` by one rename, once every sample is parsed and on disk. Needs `changing`."""
    remove_drafts(folder)
    with written_whole(folder / FILE_NAME) as file:
        _write(file, source, progress)


@contextmanager
def changing(folder: Path) -> Iterator[None]:
    """Only one process or thread at a time changes a store."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with FileLock(folder / "import.lock", timeout=0):
            yield
    except Timeout:
        raise InputError(f"{folder}: another import of {folder.name} is running") from None
    except OSError as error:
        raise InputError(f"{folder}: cannot write the store: {reason(error)}") from error


def _write(file: BinaryIO, source: Source, progress: Progress) -> None:
    index = Index(title=source.title, kind=source.kind, taxonomy=source.taxonomy, survey=source.survey)
    digest = hashlib.sha256()
    done, total = 0, sum(map(len, source.readers.values()))
    progress(done, total)
    for name, readers in source.readers.items():
        split = index.splits[name] = SplitIndex(complete=name in source.complete)
        for sample in _read_in_order(readers):
            if sample.depth is not None:
                index.frame_shape, index.intrinsics = sample.depth.shape, sample.intrinsics
            split.names.append(sample.name)
            split.categories.append(sample.category)
            split.offsets.append(file.tell())
            split.counts.append(len(sample))
            record = encode(sample)
            digest.update(record)
            file.write(record)
            done += 1
            progress(done, total)
    # The title and the class names are wording, not content.
    digest.update(index.model_dump_json(include={"frame_shape", "intrinsics", "splits"}).encode())
    index.fingerprint = digest.hexdigest()[:16]
    text = index.model_dump_json().encode()
    file.write(text + TRAILER.pack(file.tell(), zlib.crc32(text), VERSION, MAGIC))


def _read_in_order(readers: Sequence[Callable[[], Sample]]) -> Iterator[Sample]:
    """In batches, so that a slow disk cannot make parsed samples pile up in memory."""
    with ThreadPoolExecutor(_THREADS) as pool:
        for start in range(0, len(readers), _READ_AHEAD):
            yield from pool.map(lambda read: read(), readers[start : start + _READ_AHEAD])
