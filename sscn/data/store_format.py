"""The bytes of a store: records, then a JSON index, then a trailer. See docs/data.md."""

import struct
from collections.abc import Callable
from typing import Any

import numpy as np
from pydantic import BaseModel

from sscn.data.dataset import Kind
from sscn.data.own.survey import Survey
from sscn.data.sample import Intrinsics, Sample
from sscn.data.taxonomy import Taxonomy

FILE_NAME = "samples.bin"
VERSION = 1
MAGIC = b"SSCNDATA"
TRAILER = struct.Struct("<QII8s")
"""The index's offset and CRC-32, the version, and the magic word. Written last, so a cut file has none."""
Reader = Callable[[slice], memoryview | bytes]


class SplitIndex(BaseModel):
    complete: bool
    names: list[str] = []
    categories: list[str | None] = []
    offsets: list[int] = []
    counts: list[int] = []
    """Points per sample."""


class Index(BaseModel):
    title: str
    kind: Kind
    taxonomy: Taxonomy
    frame_shape: tuple[int, int] | None = None
    intrinsics: Intrinsics | None = None
    splits: dict[str, SplitIndex] = {}
    fingerprint: str = ""
    survey: Survey | None = None


def encode(sample: Sample) -> bytes:
    """A labelled sample's record, padded so that the next one is aligned."""
    assert sample.labels is not None
    if sample.depth is None:
        arrays = [sample.points.astype("<f4"), sample.labels.astype("<i2")]
        arrays += [] if sample.colors is None else [sample.colors]
    else:
        assert sample.colors is not None
        arrays = [np.rint(sample.depth * 1000).astype("<u2"), sample.colors, sample.labels.astype("i1")]
    record = b"".join(array.tobytes() for array in arrays)
    return record + bytes(-len(record) % 8)


def decode(read: Reader, index: Index, split: SplitIndex, row: int) -> Sample:
    start, count = split.offsets[row], split.counts[row]
    if index.frame_shape is None:
        colors = index.survey is not None and index.survey.colors
        pose = {"up": "y", "units": "m"} if index.survey else {}
        return decode_cloud(read, start, count, colors, name=split.names[row], category=split.categories[row], **pose)
    record = read(slice(start, start + 6 * count))
    return Sample(
        name=split.names[row],
        intrinsics=index.intrinsics,
        depth=np.frombuffer(record, "<u2", count).reshape(index.frame_shape) / np.float32(1000),
        colors=np.frombuffer(record, "u1", 3 * count, 2 * count).reshape(count, 3),
        labels=np.frombuffer(record, "i1", count, 5 * count).astype(np.int16),
    )


def decode_cloud(read: Reader, start: int, count: int, colors: bool, **about: Any) -> Sample:
    record = read(slice(start, start + (17 if colors else 14) * count))
    return Sample(
        cloud=np.frombuffer(record, "<f4", 3 * count).reshape(count, 3),
        labels=np.frombuffer(record, "<i2", count, 12 * count),
        colors=np.frombuffer(record, "u1", 3 * count, 14 * count).reshape(count, 3) if colors else None,
        **about,
    )
