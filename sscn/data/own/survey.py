"""What the import found out about a folder of scans. It is kept in the store."""

from pydantic import BaseModel


class ScanFacts(BaseModel, frozen=True):
    name: str
    split: str = ""
    points: int
    dropped: int
    """Invalid points, which are not among `points`."""
    extent: tuple[float, float, float]
    """Width, depth and height, in metres."""
    density: float
    """Points per square metre of the ground that it covers."""
    voxel_size: float


class Survey(BaseModel, frozen=True):
    up: str
    units: str
    """Those of the files. The samples have Y up and are in metres."""
    colors: bool
    voxel_size: float
    """The suggested one, in metres."""
    labels_from: str
    split_from: str
    class_points: dict[str, list[int]]
    """Per split and class."""
    scans: list[ScanFacts]
    notes: list[str]
