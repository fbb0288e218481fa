import pytest
import torch

import sscn
from sscn.analysis.meter import Meter
from sscn.models import C3, FCN, DenseLayers, DilatingLayers, MultiView, ShapeContext, UNet
from sscn.nn import Convolution, SparseConv, SubmanifoldConv
from tests.engine.clouds import cloud, every_backend

M, N = 3, 5


def pair():
    """Two neighbours, in the middle of a grid of 8."""
    return sscn.SparseTensor([[0, 3, 3, 3], [0, 3, 3, 4]], torch.ones(2, M))


def test_table_2():
    ssc, sc = (sscn.count_cost(kind(M, N, 3), pair()) for kind in (SubmanifoldConv, SparseConv))
    assert (ssc.flops, ssc.activations) == (2 * 2 * M * N, 2 * N)
    # 18 sites see both inputs, and 18 see one.
    assert (sc.flops, sc.activations) == ((18 * 2 + 18 * 1) * M * N, 36 * N)
    dense = sscn.count_cost(FCN(M, 2, [N], layers=DenseLayers(grid=8)), pair()).layers[0]
    assert (dense.flops, dense.activations) == (8**3 * 27 * M * N, 8**3 * N)


MODELS = {
    "unet": lambda: UNet(M, 7, [4, 6, 8]),
    "residual unet": lambda: UNet(M, 7, [4, 6], 2, True),
    "fcn": lambda: FCN(M, 7, [4, 6, 8], residual=True),
    "c3": lambda: C3(M, 7, 4),
    "sc fcn": lambda: FCN(M, 7, [4, 6], layers=DilatingLayers(grid=6)),
    "dense unet": lambda: UNet(M, 7, [4, 6, 8], layers=DenseLayers(grid=6)),
    "dense fcn": lambda: FCN(M, 7, [4, 6, 8], layers=DenseLayers(grid=6)),
    "multi-view": lambda: MultiView(UNet(M + 1, 7, [4, 6], layers=DenseLayers(dim=2, grid=6)), 6),
    "shape context": lambda: ShapeContext(M, 7, [8, 8]),
}


@pytest.mark.parametrize("name", MODELS)
def test_fvcore_counts_every_convolution_as_the_meter_does(name):
    model, x = MODELS[name](), cloud(0)
    cost, meter = sscn.count_cost(model, x), Meter(model)
    meter.model(x)
    assert cost == meter.cost
    weighted = {path for path, part in model.named_modules() if getattr(part, "weight", torch.ones(1)).ndim > 1}
    expected = {path for path in weighted if getattr(model.get_submodule(path), "counted", True)}
    assert {layer.name for layer in cost.layers if layer.flops > 0} == expected


@every_backend
def test_cost_is_the_same_on_every_backend_and_leaves_the_model_alone(backend):
    model = MODELS["residual unet"]().train()
    before = {name: value.clone() for name, value in model.state_dict().items()}
    assert sscn.count_cost(model, cloud(0, backend=backend)) == sscn.count_cost(model, cloud(0))
    assert all(module.training and not module._forward_hooks for module in model.modules())
    assert all(torch.equal(value, before[name]) for name, value in model.state_dict().items())


def test_only_classifiers_and_shape_contexts_identity_are_left_out():
    left_out = {
        name: [
            path for path, part in MODELS[name]().named_modules() if isinstance(part, Convolution) and not part.counted
        ]
        for name in ("unet", "fcn", "shape context")
    }
    assert left_out == {
        "unet": ["classifier"],
        "fcn": ["classifiers.0", "classifiers.1", "classifiers.2"],
        "shape context": ["neighbourhood", "mlp.5"],
    }
    assert sscn.count_cost(MODELS["shape context"](), pair()).flops == 2 * (135 * M * 8 + 8 * 8)


def test_the_last_linear_map_of_a_users_model_is_its_classifier():
    class Own(torch.nn.Module):
        def __init__(self):
            super().__init__()
            self.conv = SubmanifoldConv(M, N)
            self.head = torch.nn.Sequential(torch.nn.Linear(N, 6), torch.nn.BatchNorm1d(6), torch.nn.Linear(6, 9))

        def forward(self, x):
            return self.head(self.conv(x).features)

    assert sscn.count_cost(Own(), pair()).flops == 4 * M * N + 2 * N * 6


def test_no_sites_cost_nothing():
    assert sscn.count_cost(MODELS["unet"](), sscn.SparseTensor(torch.zeros(0, 4).int(), torch.zeros(0, M))).flops == 0
