import math

import pytest
import torch

import sscn
from sscn.models import FCN, DenseLayers, DilatingLayers, MultiView, ShapeContext, UNet
from sscn.models.dense import DenseConv, DenseDeconv
from tests.engine.clouds import assert_close, cloud, dense_weight


def test_the_unet_is_the_authors():
    assert sum(p.numel() for p in UNet(1, 50, [32, 64, 96, 128, 160]).parameters()) == 3_841_234


def dense_twin(sparse, dense):
    dense.load_state_dict(sparse.state_dict(), strict=False)
    for name, module in dense.named_modules():
        if isinstance(module, DenseConv | DenseDeconv):
            weight = dense_weight(sparse.get_submodule(name))
            module.conv.weight.data = weight.transpose(0, 1) if isinstance(module, DenseDeconv) else weight
    return dense


@pytest.mark.parametrize("architecture", [UNet, FCN])
@pytest.mark.parametrize(("dim", "extent"), [(2, 7), (3, 8)])
def test_on_a_full_grid_the_sparse_and_dense_networks_are_one(architecture, dim, extent):
    x, sizes = cloud(0, dim, extent=extent, density=1), (3, 5, [4, 6, 8], 1, True)
    sparse = architecture(*sizes, dim=dim)
    assert_close(dense_twin(sparse, architecture(*sizes, layers=DenseLayers(dim)))(x), sparse(x), 1e-4)


def test_an_sc_network_equals_the_dense_one_while_zero_stays_zero():
    x = cloud(0, extent=12, density=0.01)
    sparse = FCN(3, 5, [4, 6, 8], layers=DilatingLayers(grid=12)).eval()
    assert_close(dense_twin(sparse, FCN(3, 5, [4, 6, 8], layers=DenseLayers(grid=12))).eval()(x), sparse(x))


def test_a_dense_network_refuses_sites_off_its_grid():
    with pytest.raises(sscn.InputError, match="on its 3D grid"):
        FCN(3, 5, [4], layers=DenseLayers(grid=4))(cloud(0, extent=6))


def test_multi_view_weights_a_site_by_how_far_it_is_hidden():
    model = MultiView(FCN(2, 4, [4], layers=DenseLayers(dim=2, grid=16)), grid=16).eval()
    coords = [[0, 2, 2, 8], [0, 2, 2, 5], [0, 3, 2, 9]]
    hidden, front, beside = model(sscn.SparseTensor(coords, [[7.0], [1.0], [1.0]]))
    assert_close(hidden, front * math.exp(-6))
    assert_close(model(sscn.SparseTensor(coords[1:], [[1.0], [1.0]])), torch.stack([front, beside]))


def test_shape_context_is_the_neighbourhood_at_five_scales():
    context = ShapeContext(1, 4, [8])._context(sscn.SparseTensor([[0, 0, 0, 0], [0, 0, 0, 1]], [[1.0], [3.0]]), 5)
    expected = torch.zeros(5, 27)
    expected[0, 13:15] = torch.tensor([1.0, 3.0])
    expected[1:, 13] = 4 / 8 ** torch.arange(1, 5)
    assert_close(context.features[0], expected.flatten())
