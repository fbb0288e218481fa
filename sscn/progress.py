"""How long work says where it stands. Either function may raise, to stop the work."""

from collections.abc import Callable

Progress = Callable[[int, int], object]
"""Told how much is done, and the total."""

Report = Callable[[str, int, int], object]
"""Told the stage too."""
