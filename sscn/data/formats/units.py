"""Units of length."""

from sscn.errors import InputError

UNITS = {"m": 1.0, "cm": 0.01, "mm": 0.001, "in": 0.0254, "ft": 0.3048, "us-ft": 1200 / 3937}
"""In metres."""


def metres_per_unit(units: str) -> float:
    """Of a name in `UNITS`, or of a length in metres, such as "0.0002"."""
    try:
        metres = UNITS.get(units.strip().casefold()) or float(units)
    except ValueError:
        metres = 0
    if not 1e-12 < metres < 1e12:
        raise InputError(f"The units are {', '.join(UNITS)}, or one unit's length in metres; not {units!r}.")
    return metres
