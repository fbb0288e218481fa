"""A user's file, with what they have said about it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from sscn.data.axes import upright
from sscn.data.dataset import Kind
from sscn.data.formats import Scan
from sscn.data.formats.units import metres_per_unit
from sscn.data.sample import Sample
from sscn.experiments.prediction.turning import turned_cloud

_SMALLEST_SCENE = 2.0  # metres, from corner to corner


@dataclass(frozen=True)
class OwnFile:
    scan: Scan
    up: str | None = None
    """None unless the user has set it."""

    @property
    def knows_up(self) -> bool:
        return bool(self.up or self.scan.up)

    @property
    def uprighting(self) -> np.ndarray:
        """(3, 3): what makes Y its vertical."""
        return upright(np.eye(3), self.up or self.scan.up or "y").T

    @cached_property
    def sample(self) -> Sample:
        """To look at: upright and in metres, as far as the file or the user has said."""
        return turned_cloud(self.scan.sample(), self.uprighting)

    @cached_property
    def kind(self) -> Kind:
        """A cloud is taken for a scan if it is as large as a room."""
        if self.scan.depth is not None:
            return "frames"
        extent = np.ptp(self.scan.bounds, axis=0) * metres_per_unit(self.scan.units or "m")
        return "scans" if np.linalg.norm(extent) > _SMALLEST_SCENE else "shapes"
