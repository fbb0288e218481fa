"""Users' own files: clouds, meshes and RGB-D frames in, labels out. docs/files.md describes the formats."""

from sscn.data.formats.frames import DEPTH_SUFFIXES, IMAGE_SUFFIXES, read_frame
from sscn.data.formats.readers import SUFFIXES, read_scan
from sscn.data.formats.scan import ReadOptions, Scan
from sscn.data.formats.units import UNITS
from sscn.data.formats.writers import OUTPUT_SUFFIXES, Labelled, check_output

__all__ = [
    "DEPTH_SUFFIXES",
    "IMAGE_SUFFIXES",
    "OUTPUT_SUFFIXES",
    "SUFFIXES",
    "UNITS",
    "Labelled",
    "ReadOptions",
    "Scan",
    "check_output",
    "read_frame",
    "read_scan",
]
