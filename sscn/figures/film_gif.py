"""A 2D dilation film as an animated GIF, for slides."""

import io

import numpy as np
from PIL import Image, ImageColor, ImageDraw, ImageFont

from sscn.figures.film import Film, Shot, enlarged

_PANE, _GAP, _TOP, _BOTTOM = 384, 24, 100, 140  # pixels
_INK, _GRID_LINE = "#1d2530", "#8c96a340"
_STEP_MS, _LAST_MS = 800, 2400


def film_gif(film: Film) -> bytes:
    """One frame for the input and one for each layer."""
    first, *others = (_frame(film, number) for number in range(len(film.captions)))
    file = io.BytesIO()
    first.save(file, "GIF", save_all=True, append_images=others, duration=[_STEP_MS] * len(others) + [_LAST_MS], loop=0)
    return file.getvalue()


def _frame(film: Film, number: int) -> Image.Image:
    frame = Image.new("RGB", (_GAP + len(film.shots) * (_PANE + _GAP), _TOP + _PANE + _BOTTOM), "white")
    draw = ImageDraw.Draw(frame, "RGBA")
    large, small = ImageFont.load_default(28), ImageFont.load_default(22)
    draw.text((_GAP, 16), film.captions[number].replace("×", "x"), _INK, small)  # Pillow's own font lacks the sign
    for column, (name, shots) in enumerate(film.shots.items()):
        left, shot = _GAP + column * (_PANE + _GAP), shots[number]
        pane = _pane(film, shot, film.scales[number])
        frame.paste(pane, (left, _TOP))
        draw.text((left, _TOP - 40), name, _INK, large)
        draw.multiline_text((left, _TOP + _PANE + 12), _counts(shot), _INK, small, spacing=7)
    return frame


def _pane(film: Film, shot: Shot, scale: int) -> Image.Image:
    colors = np.array([ImageColor.getcolor(color, "RGBA") for color in film.colors], np.uint8)
    sites = Image.fromarray(colors[enlarged(shot.picture, _PANE // len(shot.picture))])
    pane = Image.new("RGB", (_PANE + 1, _PANE + 1), "white")
    pane.paste(sites, (0, 0), sites)
    draw, cell = ImageDraw.Draw(pane, "RGBA"), _PANE * scale // len(film.inputs)
    for at in range(0, _PANE + 1, cell):
        draw.line((at, 0, at, _PANE), _GRID_LINE)
        draw.line((0, at, _PANE, at), _GRID_LINE)
    if film.site:
        top, left = (position // scale * cell for position in film.site)
        draw.rectangle((left - 1, top - 1, left + cell + 1, top + cell + 1), outline=_INK, width=3)
    return pane


def _counts(shot: Shot) -> str:
    lines = [f"{shot.sites:,} active sites", f"{shot.flops:,} FLOPs so far", f"{shot.memory:,} hidden values so far"]
    return "\n".join(lines if shot.reach is None else [*lines, f"the site sees {shot.reach:,} active inputs"])
