import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from sscn.data.catalog import add_dataset, available_datasets, open_dataset, store_folder
from sscn.errors import InputError

GENERATED = ["generated-shapes", "generated-rooms"]


def names():
    return [dataset.name for dataset in available_datasets()]


def relabel(shapenet):
    (shapenet / "03797390/points_label/d.seg").write_text("1\n1\n1\n")


def test_a_fresh_home_has_generated_data_and_says_how_to_get_more(sscn_home):
    assert names() == GENERATED and not sscn_home.exists()
    with pytest.raises(InputError, match="run `sscn data add nyuv2 PATH`"):
        open_dataset("nyuv2")
    with pytest.raises(InputError, match="choose from shapenet, nyuv2, generated-shapes"):
        open_dataset("modelnet")
    with pytest.raises(InputError, match="built in"):
        add_dataset("generated-rooms", ".")
    with pytest.raises(InputError, match="choose from train, val, test"):
        open_dataset("generated-rooms").split("dev")


def test_a_store_needs_its_source_no_longer(shapenet):
    calls = []
    add_dataset("ShapeNet", str(shapenet), lambda *call: calls.append(call))
    shutil.rmtree(shapenet)
    assert calls == [(done, 4) for done in range(5)]
    assert names() == ["shapenet", *GENERATED]
    sample = open_dataset("shapenet").split("test")[0]
    assert sample.points[0].tolist() == [0.5, -0.25, 2]
    assert not sample.points.flags.writeable and not sample.points.flags.owndata


def test_adding_again_changes_the_fingerprint_but_not_an_open_data_set(shapenet):
    old = add_dataset("shapenet", shapenet)
    relabel(shapenet)
    new = add_dataset("shapenet", shapenet)
    assert new.fingerprint != old.fingerprint
    assert [dataset.split("train")[0].labels.tolist() for dataset in (old, new)] == [[37, 36, 37], [36, 36, 36]]


def test_where_a_store_cannot_stay_open_its_samples_are_the_same_and_never_anothers(shapenet, monkeypatch):
    expected = add_dataset("shapenet", shapenet).split("train")[0]
    monkeypatch.setattr("sscn.data.store_reader._STAYS_OPEN", False)
    old = open_dataset("shapenet")
    add_dataset("shapenet", shapenet)
    sample = old.split("train")[0]
    assert (sample.points.tolist(), sample.labels.tolist()) == (expected.points.tolist(), expected.labels.tolist())
    relabel(shapenet)
    add_dataset("shapenet", shapenet)
    with pytest.raises(InputError, match="replaced since"):
        old.split("train")[0]


def test_an_interrupted_import_leaves_nothing_and_loses_nothing(shapenet):
    def interrupt(done, total):
        if done == total:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        add_dataset("shapenet", shapenet, interrupt)
    assert names() == GENERATED
    earlier = add_dataset("shapenet", shapenet).fingerprint
    relabel(shapenet)
    with pytest.raises(KeyboardInterrupt):
        add_dataset("shapenet", shapenet, interrupt)
    assert open_dataset("shapenet").fingerprint == earlier
    assert not list(store_folder("shapenet").glob("*.partial"))


def test_a_killed_import_keeps_the_earlier_store_and_does_not_block_the_next(shapenet):
    earlier = add_dataset("shapenet", shapenet).fingerprint
    relabel(shapenet)
    code = (
        "import os, sys; from sscn.data.catalog import add_dataset;"
        "add_dataset('shapenet', sys.argv[1], lambda done, total: done == 3 and os._exit(9))"
    )
    assert subprocess.run([sys.executable, "-c", code, shapenet]).returncode == 9
    assert open_dataset("shapenet").fingerprint == earlier
    assert add_dataset("shapenet", shapenet).fingerprint != earlier
    assert not list(store_folder("shapenet").glob("*.partial"))


def test_a_second_import_at_the_same_time_is_refused(shapenet):
    def import_too(done, total):
        with ThreadPoolExecutor(1) as pool, pytest.raises(InputError, match="another import of shapenet"):
            pool.submit(add_dataset, "shapenet", shapenet).result()

    assert len(add_dataset("shapenet", shapenet, import_too).split("train")) == 2


def test_a_home_that_cannot_be_written_is_reported(shapenet, sscn_home):
    sscn_home.write_text("a file")
    with pytest.raises(InputError, match="cannot write the store"):
        add_dataset("shapenet", shapenet)


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda content: b"", "empty"),
        (lambda content: content[:-1], "cut short"),
        (lambda content: content[8:], "damaged"),
        (lambda content: content.replace(b"chair-a", b"chair-z"), "damaged"),
        (lambda content: content[:-12] + b"\2" + content[-11:], "format version 2"),
    ],
)
def test_a_damaged_store_is_reported_and_hides_no_other(shapenet, nyuv2, spoil, cause):
    add_dataset("shapenet", shapenet)
    add_dataset("nyuv2", nyuv2)
    path = store_folder("shapenet") / "samples.bin"
    path.write_bytes(spoil(path.read_bytes()))
    with pytest.raises(InputError, match=f"{cause}.*sscn data add shapenet PATH"):
        open_dataset("shapenet")
    assert names() == ["nyuv2", *GENERATED]


def test_threads_read_what_one_thread_reads(shapenet):
    for split in (add_dataset("shapenet", shapenet).split("train"), open_dataset("generated-shapes").split("val")):
        rows = list(range(len(split))) * 4
        with ThreadPoolExecutor(4) as pool:
            samples = list(pool.map(split.__getitem__, rows))
        assert all((sample.points == split[row].points).all() for row, sample in zip(rows, samples, strict=True))


def test_opening_data_sets_imports_no_slow_library(shapenet):
    add_dataset("shapenet", shapenet)
    code = (
        "import sys, sscn.cli.data; assert 'numpy' not in sys.modules;"
        "from sscn.data.catalog import available_datasets; available_datasets()[0].split('val')[0];"
        "assert not {'pandas', 'PIL', 'scipy', 'streamlit', 'torch', 'trimesh'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
