"""The inner loops of the convolution: small matrix products that stay in vector registers."""

from collections.abc import Callable
from typing import Any

import numba
from llvmlite import ir
from numba.core import cgutils
from numba.extending import intrinsic

from sscn.jit.vectors import INT, LANES, broadcast, load, multiply_add, store

# Rows of a tile, by its width in vectors. Sums and operands must fit AVX2's 16 registers.
_HEIGHTS = {3: 4, 2: 6, 1: 8}


def panel_width(planes: int) -> int:
    """How many output planes one tile covers: the most that divides the planes, rounded up to whole vectors."""
    vectors = -(-planes // LANES)
    return LANES * next(width for width in _HEIGHTS if vectors % width == 0)


def _emit_tile(
    builder: ir.IRBuilder,
    sums: list[ir.Value],
    vectors: int,
    depth: ir.Value,
    operands: Callable[[ir.Value], tuple[list[ir.Value], ir.Value]],
) -> None:
    """`sums[r][:] += *scalars[r] * row[:]`, where `scalars, row = operands(step)`, for each step below `depth`."""

    def spread(row: ir.Value) -> list[ir.Value]:
        return [builder.gep(row, [INT(vector * LANES)]) for vector in range(vectors)]

    registers = [[cgutils.alloca_once_value(builder, load(builder, at)) for at in spread(row)] for row in sums]
    with cgutils.for_range(builder, depth) as loop:
        scalars, row = operands(loop.index)
        factors = [load(builder, at) for at in spread(row)]
        for scalar, totals in zip(scalars, registers, strict=True):
            value = broadcast(builder, builder.load(scalar))
            for factor, total in zip(factors, totals, strict=True):
                builder.store(multiply_add(builder, value, factor, builder.load(total)), total)
    for row, totals in zip(sums, registers, strict=True):
        for at, total in zip(spread(row), totals, strict=True):
            store(builder, builder.load(total), at)


def _row(builder: ir.IRBuilder, matrix: ir.Value, stride: ir.Value, rows: ir.Value, pair: ir.Value) -> ir.Value:
    return builder.gep(matrix, [builder.mul(builder.zext(builder.load(builder.gep(rows, [pair])), INT), stride)])


@intrinsic
def multiply_rows(
    typing: Any, x: Any, planes: Any, inputs: Any, y: Any, stride: Any, outputs: Any, pairs: Any, panel: Any, width: Any
) -> Any:
    """`y[outputs[p], :width] += x[inputs[p], :planes] @ panel` for each of the pairs. Arrays come as pointers."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        for vectors, height in _HEIGHTS.items():
            with builder.if_then(builder.icmp_signed("==", values[-1], INT(vectors * LANES))):
                emit_shape(builder, vectors, height, *values[:-1])

    def emit_shape(builder: Any, vectors: int, height: int, *values: ir.Value) -> None:
        x, planes, inputs, y, stride, outputs, pairs, panel = values
        builder.assume(builder.icmp_signed(">", planes, INT(0)))
        last = builder.sub(pairs, INT(1))
        with cgutils.for_range_slice(builder, INT(0), pairs, INT(height)) as (first, _):
            # The last tile repeats its last pair, which stores the same sum twice.
            tile = [builder.add(first, INT(row)) for row in range(height)]
            tile = [builder.select(builder.icmp_signed("<", pair, last), pair, last) for pair in tile]
            sources = [_row(builder, x, planes, inputs, pair) for pair in tile]
            sums = [_row(builder, y, stride, outputs, pair) for pair in tile]

            def operands(plane: ir.Value, sources: list[ir.Value] = sources) -> tuple[list[ir.Value], ir.Value]:
                weights = builder.gep(panel, [builder.mul(plane, INT(vectors * LANES))])
                return [builder.gep(source, [plane]) for source in sources], weights

            _emit_tile(builder, sums, vectors, planes, operands)

    size = numba.int64
    return numba.void(x, size, inputs, y, size, outputs, size, panel, size), emit


@intrinsic
def multiply_planes(
    typing: Any, x: Any, planes: Any, inputs: Any, g: Any, stride: Any, outputs: Any, pairs: Any, sums: Any, width: Any
) -> Any:
    """`sums[:planes, :width] += x[inputs].T @ g[outputs, :width]`. Rows of `sums` and `g` are `stride` apart."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        for vectors, tallest in _HEIGHTS.items():
            with builder.if_then(builder.icmp_signed("==", values[-1], INT(vectors * LANES))):
                done = INT(0)
                for height in sorted({tallest, 4, 2, 1}, reverse=True):
                    done = emit_shape(builder, vectors, height, done, *values[:-1])

    def emit_shape(builder: Any, vectors: int, height: int, done: ir.Value, *values: ir.Value) -> ir.Value:
        """As many tiles of this height as fit after the planes that are `done`. Returns the planes done then."""
        x, planes, inputs, g, stride, outputs, pairs, sums = values
        end = builder.sub(planes, builder.urem(builder.sub(planes, done), INT(height)))
        with cgutils.for_range_slice(builder, done, end, INT(height)) as (first, _):
            rows = [builder.gep(sums, [builder.mul(builder.add(first, INT(row)), stride)]) for row in range(height)]

            def operands(pair: ir.Value, first: ir.Value = first) -> tuple[list[ir.Value], ir.Value]:
                source = _row(builder, builder.gep(x, [first]), planes, inputs, pair)
                scalars = [builder.gep(source, [INT(row)]) for row in range(height)]
                return scalars, _row(builder, g, stride, outputs, pair)

            _emit_tile(builder, rows, vectors, pairs, operands)
        return end

    size = numba.int64
    return numba.void(x, size, inputs, g, size, outputs, size, sums, size), emit
