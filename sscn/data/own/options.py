"""What a user may say about a folder of scans, in the words of `sscn data add`."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class ImportOptions:
    label_field: str | None = None
    """Default: a file of labels beside the scan, or else the field with a name such as "label"."""
    classes: str | None = None
    """"2=ground,6=building", or "floor,wall" in the order of the codes, or a file with one of these a line."""
    ignore: str | None = None
    """Labels or class names that count as unlabelled, separated by commas."""
    up: str = "z"
    units: str | None = None
    """Default: what each file says, or else metres."""
    split: str | None = None
    """The shares of train, val and test, as in "70,15,15". Default: the folder's own split, or else 80,10,10."""
    seed: int = 0
    columns: str | None = None
    """The names of a table's or an array's columns, as in "x,y,z,label"."""
