import pytest

from sscn.data.catalog import add_dataset


@pytest.fixture(scope="package")
def real(real_data, tmp_path_factory):
    """Both real data sets, or the slices of them, by name."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SSCN_HOME", str(tmp_path_factory.mktemp("shipped")))
        return {name: add_dataset(name, real_data) for name in ("shapenet", "nyuv2")}
