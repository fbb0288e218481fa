"""What the Dilation page shows is checked against real networks: torch's dense layers and our sparse ones."""

import itertools

import numpy as np
import pytest
import torch
from torch import nn

import sscn
from sscn.analysis.grids import (
    PATTERNS,
    central_site,
    drawing_from_text,
    drawing_to_text,
    occupancy,
    site_from_text,
)
from sscn.analysis.growth import NEVER, OPERATORS, grow
from sscn.analysis.receptive_field import first_reached_by
from sscn.analysis.site_window import window_at
from sscn.analysis.stack import Stack
from sscn.errors import InputError

PLANES = 2
CASES = [
    (np.random.default_rng(0).random((12, 12)) < 0.12, Stack(3, 4, 0, PLANES)),
    (np.random.default_rng(1).random((12, 12)) < 0.05, Stack(5, 7, 2, PLANES)),  # the grid is odd by layer 6
    (np.random.default_rng(2).random((8, 8, 8)) < 0.03, Stack(3, 4, 3, PLANES)),
]
every_case = pytest.mark.parametrize(("inputs", "stack"), CASES)
every_operator = pytest.mark.parametrize("operator", OPERATORS)


def real_layers(inputs, stack, operator):
    """Every weight is 1, so that no path can cancel another."""
    dim, extent, layers = inputs.ndim, len(inputs), nn.Sequential()
    for stride in stack.strides(extent):
        size = stack.kernel_size if stride == 1 else 2
        if operator == "Dense":
            layers.append(getattr(nn, f"Conv{dim}d")(PLANES, PLANES, size, stride, (size - 1) // 2, bias=False))
        elif operator == "SSC" and stride == 1:
            layers.append(sscn.nn.SubmanifoldConv(PLANES, PLANES, size, dim=dim))
        else:
            layers.append(sscn.nn.SparseConv(PLANES, PLANES, size, stride, dim=dim, bounds=extent))
        nn.init.ones_(layers[-1].weight)
        extent //= stride
    return layers


def as_planes(grid):
    return grid.expand(1, PLANES, *grid.shape)


def as_sparse(inputs, grid):
    features = grid[torch.from_numpy(inputs)][:, None].expand(-1, PLANES)
    return sscn.SparseTensor(np.argwhere(inputs[None]), features, backend="torch")


@every_case
def test_sc_is_active_where_a_dense_network_is_not_zero(inputs, stack):
    hidden = as_planes(torch.from_numpy(inputs).float())
    for layer, dense in zip(grow(inputs, stack, "SC").layers[1:], real_layers(inputs, stack, "Dense"), strict=True):
        hidden = dense(hidden)
        assert np.array_equal(layer.woken_by != NEVER, hidden[0, 0] > 0)


def test_one_site_wakes_a_ring_per_layer_under_sc_all_under_dense_and_none_under_ssc():
    inputs = PATTERNS["one site"]()
    distance = np.abs(np.indices(inputs.shape) - 16).max(axis=0)
    dense, sc, ssc = (grow(inputs, Stack(depth=3), operator).layers[-1].woken_by for operator in OPERATORS)
    assert np.array_equal(dense, distance > 0)
    assert np.array_equal(sc, np.where(distance <= 3, distance, NEVER))
    assert np.array_equal(ssc, np.where(inputs, 0, NEVER))


@every_case
@every_operator
def test_costs_are_those_of_count_cost(inputs, stack, operator):
    class OnGrid(nn.Sequential):
        def forward(self, x):
            return super().forward(x.values.sum() + as_planes(torch.ones(inputs.shape)))

    layers = real_layers(inputs, stack, operator)
    network = OnGrid(*layers) if operator == "Dense" else layers
    cost = sscn.count_cost(network, as_sparse(inputs, torch.ones(inputs.shape)))
    shown = [(layer.active_count, layer.flops, layer.memory) for layer in grow(inputs, stack, operator).layers[1:]]
    assert shown == [(layer.sites, layer.flops, layer.activations) for layer in cost.layers]


@every_case
@every_operator
def test_the_receptive_field_is_where_the_input_gradient_is_not_zero(inputs, stack, operator):
    growth, layers = grow(inputs, stack, operator), real_layers(inputs, stack, operator)
    for site in (central_site(inputs), central_site(~inputs), (0,) * inputs.ndim):
        reached = first_reached_by(growth, site)
        grid = torch.ones(inputs.shape, requires_grad=True)
        hidden = as_planes(grid) if operator == "Dense" else as_sparse(inputs, grid)
        for number, layer in enumerate(layers, 1):
            hidden, above = layer(hidden), growth.site_above(site, number)
            if operator == "Dense":
                output = hidden[0, 0, *above]
            else:
                output = hidden.features[(hidden.coords[:, 1:] == torch.tensor(above)).all(dim=1)].sum()
            (gradient,) = torch.autograd.grad(output, grid, retain_graph=True)
            assert np.array_equal(reached <= number, gradient != 0)


@pytest.mark.parametrize(
    ("operator", "stride_every", "crosses"), [("SSC", 0, False), ("SSC", 3, True), ("SC", 0, True)]
)
def test_only_ssc_without_a_stride_stops_at_the_gap(operator, stride_every, crosses):
    inputs = PATTERNS["two pieces"]()
    reached = first_reached_by(grow(inputs, Stack(3, 12, stride_every), operator), (15, 14)) != NEVER
    assert reached[:, :16].sum() > 12
    assert reached[:, 16:].any() == crosses


@every_case
@every_operator
def test_the_sites_windows_make_up_the_layer(inputs, stack, operator):
    growth = grow(inputs, stack, operator)
    for number in (1, 2):
        before, layer = growth.layers[number - 1 : number + 1]
        sites = itertools.product(range(0, len(inputs), growth.scale(number)), repeat=inputs.ndim)
        windows = [window_at(growth, site, number) for site in sites]
        assert sum(window.flops for window in windows) == layer.flops
        assert sum(window.memory for window in windows) == layer.memory
        for window in windows:
            if operator != "Dense" and window.is_computed:  # a rule for each active input, with that input's row
                rows = [rule.input_row for rule in window.rules]
                assert np.array_equal(before.sites.coords[1:, rows].T, window.corner + np.argwhere(window.active))
                assert [rule.offset for rule in window.rules] == np.flatnonzero(window.active).tolist()


def test_table_2_at_an_inactive_site_beside_an_active_one():
    windows = (window_at(grow(PATTERNS["one site"](), Stack(planes=4), name), (16, 17), 1) for name in OPERATORS)
    assert [(window.flops, window.memory) for window in windows] == [(9 * 16, 4), (16, 4), (0, 0)]


@every_case
def test_the_estimate_bounds_the_rule_books(inputs, stack):
    taken = sum(layer.rules.inputs.rows.nbytes for layer in grow(inputs, stack, "SC").layers[1:])
    assert taken <= stack.rule_book_bytes(inputs) < 3 * taken
    with pytest.raises(InputError, match="would take up to"):
        stack.check_memory(inputs, taken - 1)


@pytest.mark.parametrize("offset", [0, 5e7])
def test_a_cloud_fills_the_grid_in_true_proportions(offset):
    line = np.linspace(0, 1, 200)[:, None] * [3, 4, 0] + offset
    assert np.ptp(np.nonzero(occupancy(line, 20)), axis=1).tolist() == pytest.approx([12, 16, 0], abs=1)
    assert [occupancy(line[:count], 20).sum() for count in (0, 1)] == [0, 1]


def test_drawings_and_sites_are_read_back_or_refused():
    for pattern in PATTERNS.values():
        text = drawing_to_text(np.flatnonzero(pattern()).tolist())
        assert np.array_equal(drawing_from_text(text), pattern())
    for damaged in (text[:-5], text + "AAAA", "é"):
        with pytest.raises(InputError, match="damaged"):
            drawing_from_text(damaged)
    assert site_from_text("3, 31", pattern()) == (3, 31)
    for wrong in ("3", "3,32", "-1,2", "1,2,3", "a,b"):
        with pytest.raises(InputError, match="2 whole numbers from 0 to 31"):
            site_from_text(wrong, pattern())
