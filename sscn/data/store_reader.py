"""Opening a store as a data set."""

import mmap
import sys
import zlib
from functools import lru_cache, partial
from pathlib import Path

from sscn.data.dataset import Dataset, Split
from sscn.data.files import reading
from sscn.data.store_format import FILE_NAME, MAGIC, TRAILER, VERSION, Index, decode
from sscn.errors import InputError

_STAYS_OPEN = sys.platform != "win32"  # there, a workbench that held it could neither replace nor remove it


def has_store(folder: Path) -> bool:
    return (folder / FILE_NAME).exists()


def open_store(folder: Path) -> Dataset:
    """Reads only the index. Except on Windows, the data set keeps its content even if the store is replaced later."""
    path = folder / FILE_NAME
    with reading(path):
        index = _read_index(content := _mapped(path))
    read = content.__getitem__ if _STAYS_OPEN else partial(_read_anew, path, bytes(content[-TRAILER.size :]))
    return Dataset(
        name=folder.name,
        title=index.title,
        taxonomy=index.taxonomy,
        kind=index.kind,
        generated=False,
        fingerprint=index.fingerprint,
        survey=index.survey,
        splits={
            name: Split(
                names=tuple(split.names),
                categories=tuple(split.categories),
                complete=split.complete,
                load=partial(decode, read, index, split),
            )
            for name, split in index.splits.items()
        },
    )


def _mapped(path: Path) -> memoryview:
    with path.open("rb") as file:
        return memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ))


def _read_anew(path: Path, trailer: bytes, span: slice) -> bytes:
    with reading(path), _mapped(path) as content:
        if content[-TRAILER.size :] != trailer:
            raise InputError("the data set has been replaced since it was opened")
        return bytes(content[span])


def _read_index(content: memoryview) -> Index:
    if len(content) < TRAILER.size or content[-len(MAGIC) :] != MAGIC:
        raise InputError("the store is cut short or damaged")
    start, checksum, version, _ = TRAILER.unpack(content[-TRAILER.size :])
    if version != VERSION:
        raise InputError(f"the store has format version {version}, and this sscn reads version {VERSION}")
    text = content[start : -TRAILER.size]
    if not text or zlib.crc32(text) != checksum:
        raise InputError("the store's index is damaged")
    return _parsed(bytes(text))


@lru_cache(16)  # every run of a page opens every store
def _parsed(text: bytes) -> Index:
    return Index.model_validate_json(text)
