"""Pair a file, or each file in a folder, with the place of its labels."""

from pathlib import Path
from typing import NamedTuple

from sscn.data.formats.frames import DEPTH_SUFFIXES, IMAGE_SUFFIXES, read_frame
from sscn.data.formats.readers import SUFFIXES, read_scan
from sscn.data.formats.scan import ReadOptions, Scan
from sscn.data.formats.writers import check_suffix
from sscn.data.sample import Intrinsics
from sscn.errors import InputError


class Task(NamedTuple):
    source: Path
    depth: Path | None
    output: Path


def read_any(source: Path, depth: Path | None, options: ReadOptions, intrinsics: Intrinsics | None) -> Scan:
    """A frame if there is a depth map, and otherwise a cloud or a mesh."""
    if depth is not None:
        return read_frame(source, depth, units=options.units, intrinsics=intrinsics)
    if intrinsics is not None:
        raise InputError("Intrinsics belong to an image with its depth map: give that with --depth.")
    return read_scan(source, options)


def plan(source: Path, depth: Path | None, output: Path, suffix: str | None) -> list[Task]:
    """No two tasks share an output, and none writes over an input.

    In a folder of outputs, files have the `suffix`; by default LAS and LAZ stay so, and the others become CSV.
    """
    suffix = suffix and check_suffix("." + suffix.lstrip("."))
    if source.is_dir():
        tasks = _folder_tasks(source, depth, output, suffix)
    elif output.is_dir():
        tasks = [Task(source, depth, output / (source.stem + _suffix_for(source, suffix)))]
    elif suffix and suffix != output.suffix.lower():
        raise InputError(f"{output} is not named {suffix}; the format of one file follows from its name.")
    else:
        tasks = [Task(source, depth, output)]
    inputs = {_identity(path) for task in tasks for path in (task.source, task.depth) if path and path.exists()}
    for task in tasks:
        if task.output.exists() and _identity(task.output) in inputs:
            raise InputError(f"{task.output} is an input, and is never replaced; choose another output.")
    return tasks


def _folder_tasks(folder: Path, depths: Path | None, output: Path, suffix: str | None) -> list[Task]:
    if output.is_file() or (output.suffix.lower() in SUFFIXES and not output.is_dir()):
        raise InputError(
            f"{folder} is a folder, so the output is one too, not {output}; --format sets its files' kind."
        )
    if folder.resolve() == output.resolve():
        raise InputError(f"The labels would mix with the scans in {folder}; choose another folder for them.")
    if depths is not None and not depths.is_dir():
        raise InputError(f"{folder} is a folder of images, so --depth is a folder of depth maps with the same names.")
    wanted = SUFFIXES if depths is None else IMAGE_SUFFIXES
    apart = [place.resolve() for place in (output, depths) if place and folder.resolve() in place.resolve().parents]
    files = [
        path.relative_to(folder)
        for path in sorted(folder.rglob("*"))
        if path.suffix.lower() in wanted and path.is_file() and not any(map(path.resolve().is_relative_to, apart))
    ]
    files = [file for file in files if not any(part.startswith((".", "__MACOSX")) for part in file.parts)]
    if not files:
        raise InputError(f"{folder} holds no file to label: {' '.join(wanted)}")
    # scan.ply and scan.xyz keep their extensions, so that their outputs differ.
    clash = len({str(file.with_suffix("")).casefold() for file in files}) < len(files)
    return [
        Task(
            folder / file,
            depths and _depth_map(depths / file),
            output / file.with_name((file.name if clash else file.stem) + _suffix_for(file, suffix)),
        )
        for file in files
    ]


def _depth_map(like: Path) -> Path:
    candidates = [like.with_suffix(suffix) for suffix in DEPTH_SUFFIXES]
    return next(filter(Path.exists, candidates), candidates[0])


def _suffix_for(source: Path, suffix: str | None) -> str:
    return suffix or (source.suffix.lower() if source.suffix.lower() in (".las", ".laz") else ".csv")


def _identity(path: Path) -> tuple[int, int]:
    """The same for every name and link of one file."""
    status = path.stat()
    return status.st_dev, status.st_ino
