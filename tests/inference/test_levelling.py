import numpy as np
import pytest

from sscn.data.sample import Intrinsics, Sample
from sscn.inference.levelling import levelling


@pytest.mark.parametrize("degrees", [0, 12, -25])
def test_levelling_finds_a_floor_under_a_tilted_camera(degrees):
    camera, angle = Intrinsics(200, 200, 80, 60), np.radians(degrees)
    up = np.array([0, np.cos(angle), np.sin(angle)])
    rays = camera.back_project(np.ones((120, 160), np.float32))
    floor, wall = -1.0 / np.minimum(rays @ up, -1e-6), -6 / (rays @ np.cross([1, 0, 0], up))
    sample = Sample(name="room", depth=np.minimum(floor, wall).astype(np.float32), intrinsics=camera)
    assert np.allclose(levelling(sample) @ up, [0, 1, 0], atol=0.02)


def test_a_frame_without_surfaces_stays_as_it_is():
    for depth in (np.zeros((40, 40), np.float32), np.ones((1, 1), np.float32), np.ones((40, 40), np.float32)):
        assert np.allclose(
            levelling(Sample(name="none", depth=depth, intrinsics=Intrinsics(50, 50, 20, 20))), np.eye(3)
        )
