"""The official copies of ShapeNet Part and NYU Depth v2: where they are, and getting one in a single step."""

import shutil
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock, Timeout

from sscn.data.catalog import add_dataset
from sscn.data.dataset import Dataset
from sscn.data.download import NoMirrorError, RemoteFile, bytes_fetched, fetch
from sscn.data.nyuv2 import MAT_FILE
from sscn.errors import InputError, reason
from sscn.home import home
from sscn.progress import Report


@dataclass(frozen=True, kw_only=True)
class Official:
    name: str
    title: str
    terms: str
    file: RemoteFile
    store_bytes: int

    @property
    def folder(self) -> Path:
        return home() / "downloads" / self.name

    @property
    def fetched(self) -> int:
        """The bytes that an earlier download left."""
        return bytes_fetched(self.file, self.folder)

    @property
    def sizes(self) -> str:
        left = f" ({size_text(self.fetched)} of it are here already)" if self.fetched else ""
        return f"{size_text(self.file.size)} to download{left}, and {size_text(self.store_bytes)} on disk afterwards."


OFFICIAL = {
    "shapenet": Official(
        name="shapenet",
        title="ShapeNet Part",
        terms="For non-commercial research and education only. Part labels by Yi et al. (2016), on ShapeNet's models.",
        file=RemoteFile(
            name="shapenetcore_partanno_segmentation_benchmark_v0_normal.zip",
            size=706_988_960,
            sha256="0e26411700bae2da38ee8ecc719ba4db2e6e0133486e258665952ad5dfced0fe",
            mirrors=(
                "https://huggingface.co/datasets/wangps/shapenet_segmentation/resolve/main",
                "https://omnomnom.vision.rwth-aachen.de/data/point2vec/data",
                "https://shapenet.cs.stanford.edu/media",
            ),
        ),
        store_bytes=620_000_000,
    ),
    "nyuv2": Official(
        name="nyuv2",
        title="NYU Depth v2",
        terms="Its publishers' terms apply. Cite Silberman et al. (2012), and Gupta et al. (2013) for the 40 classes.",
        file=RemoteFile(
            name=MAT_FILE,
            size=2_972_037_809,
            sha256="2d724b0c0ab358aa1ce5df855e5bd14a2279ab7202efe22f32a30d612dcb86aa",
            mirrors=("http://horatio.cs.nyu.edu/mit/silberman/nyu_depth_v2",),
        ),
        store_bytes=2_070_000_000,
    ),
}


def official(name: str) -> Official:
    if (known := name.strip().casefold()) not in OFFICIAL:
        raise InputError(f"{name!r} cannot be downloaded: choose from {', '.join(OFFICIAL)}")
    return OFFICIAL[known]


def download_dataset(name: str, report: Report = lambda *_: None) -> Dataset:
    """Downloads, checks and adds it. The download is deleted only once the data set is added."""
    wanted = official(name)
    try:
        wanted.folder.mkdir(parents=True, exist_ok=True)
        with FileLock(wanted.folder / "download.lock", timeout=0):
            _check_room(wanted)
            path = fetch(wanted.file, wanted.folder, report)
            dataset = add_dataset(wanted.name, path, lambda *done: report("Reading", *done))
            with suppress(OSError):
                path.unlink()
            return dataset
    except Timeout:
        raise InputError(f"another download of {wanted.name} is running") from None
    except NoMirrorError as error:
        kept = f" The {size_text(wanted.fetched)} that arrived are kept." if wanted.fetched else ""
        raise InputError(
            f"no host gave {wanted.file.name}:\n{error}\nTry again later.{kept} "
            f"Or get the file in another way, and run `sscn data add {wanted.name} PATH` on it."
        ) from error
    except OSError as error:
        raise InputError(
            f"{wanted.folder}: cannot write the download: {reason(error)}. The next try goes on from here."
        ) from error


def size_text(size: int) -> str:
    return f"{size / 1e9:.1f} GB" if size >= 1e9 else f"{size / 1e6:.3g} MB"


def _check_room(wanted: Official) -> None:
    needed, free = wanted.file.size - wanted.fetched + wanted.store_bytes, shutil.disk_usage(wanted.folder).free
    if free < needed:
        raise InputError(
            f"{wanted.name} needs {size_text(needed)} while it is being added, and {home()} has {size_text(free)} "
            "free. Make room, or set SSCN_HOME to a folder on a larger disk."
        )
