"""A user's file, with what they have said about it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from sscn.data.formats import Scan
from sscn.data.own.geometry import upright
from sscn.data.sample import Sample
from sscn.experiments.turning import turned_cloud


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
