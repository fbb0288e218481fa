import numpy as np
import pytest


@pytest.fixture
def survey():
    """UTM coordinates, to the millimetre."""
    return (np.random.default_rng(0).uniform(0, 30, (40, 3)) + np.array([665187, 5648349, 241])).round(3)


@pytest.fixture
def colors():
    return np.random.default_rng(1).integers(0, 256, (40, 3)).astype(np.uint8)


@pytest.fixture
def write(tmp_path):
    def write(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write
