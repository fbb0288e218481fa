"""The inner loops of the convolution: small matrix products that stay in vector registers."""

from collections.abc import Callable
from typing import Any

import numba
from llvmlite import ir
from numba.core import cgutils
from numba.extending import intrinsic

from sscn.jit.vectors import INT, LANES, VECTOR, broadcast, load, multiply_add, rolled_loop, store

# Rows of a tile, by its width in vectors. Sums and operands must fit AVX2's 16 registers.
_HEIGHTS = {3: 4, 2: 6, 1: 8}


def panel_width(planes: int) -> int:
    """How many output planes one tile covers: the most that divides the planes, rounded up to whole vectors."""
    vectors = -(-planes // LANES)
    return LANES * next(width for width in _HEIGHTS if vectors % width == 0)


def _emit_tile(
    builder: ir.IRBuilder,
    height: int,
    vectors: int,
    depth: ir.Value,
    operands: Callable[[ir.Value], tuple[list[ir.Value], ir.Value]],
    sums: Callable[[int], ir.Value],
) -> None:
    """`sums(r)[:] += *scalars[r] * row[:]`, where `scalars, row = operands(step)`, for each step below `depth`."""

    def spread(row: ir.Value) -> list[ir.Value]:
        return [builder.gep(row, [INT(vector * LANES)]) for vector in range(vectors)]

    # The registers start from zero, so that the products need not wait for the sums to arrive from memory.
    registers = [[cgutils.alloca_once_value(builder, VECTOR(None)) for _ in range(vectors)] for _ in range(height)]
    with rolled_loop(builder, depth) as step:
        scalars, row = operands(step)
        factors = [load(builder, at) for at in spread(row)]
        for scalar, totals in zip(scalars, registers, strict=True):
            value = broadcast(builder, builder.load(scalar))
            for factor, total in zip(factors, totals, strict=True):
                builder.store(multiply_add(builder, value, factor, builder.load(total)), total)
    for index, totals in enumerate(registers):
        for at, total in zip(spread(sums(index)), totals, strict=True):
            store(builder, builder.fadd(load(builder, at), builder.load(total)), at)


def _emit_tiles(
    builder: ir.IRBuilder, width: ir.Value, rows: ir.Value, emit: Callable[[ir.Value, int, int], None]
) -> None:
    """Cover the rows with `emit(first row, height, vectors)`: the tallest tiles that fit, then lower ones."""
    for vectors, tallest in _HEIGHTS.items():
        with builder.if_then(builder.icmp_signed("==", width, INT(vectors * LANES))):
            done = INT(0)
            for height in sorted({tallest, 4, 2, 1}, reverse=True):
                end = builder.sub(rows, builder.urem(builder.sub(rows, done), INT(height)))
                with cgutils.for_range_slice(builder, done, end, INT(height)) as (first, _):
                    emit(first, height, vectors)
                done = end


def _row(builder: ir.IRBuilder, matrix: ir.Value, stride: ir.Value, rows: ir.Value, pair: ir.Value) -> ir.Value:
    return builder.gep(matrix, [builder.mul(builder.zext(builder.load(builder.gep(rows, [pair])), INT), stride)])


@intrinsic
def multiply_rows(
    typing: Any, x: Any, planes: Any, inputs: Any, y: Any, stride: Any, outputs: Any, pairs: Any, panel: Any, width: Any
) -> Any:
    """`y[outputs[p], :width] += x[inputs[p], :planes] @ panel` for each of the pairs. Arrays come as pointers."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        x, planes, inputs, y, stride, outputs, pairs, panel, width = values

        def tile(first: ir.Value, height: int, vectors: int) -> None:
            sources = [_row(builder, x, planes, inputs, builder.add(first, INT(row))) for row in range(height)]

            def operands(plane: ir.Value) -> tuple[list[ir.Value], ir.Value]:
                weights = builder.gep(panel, [builder.mul(plane, INT(vectors * LANES))])
                return [builder.gep(source, [plane]) for source in sources], weights

            def sums(row: int) -> ir.Value:
                return _row(builder, y, stride, outputs, builder.add(first, INT(row)))

            _emit_tile(builder, height, vectors, planes, operands, sums)

        _emit_tiles(builder, width, pairs, tile)

    size = numba.int64
    return numba.void(x, size, inputs, y, size, outputs, size, panel, size), emit


@intrinsic
def multiply_planes(
    typing: Any, x: Any, planes: Any, inputs: Any, g: Any, stride: Any, outputs: Any, pairs: Any, out: Any, width: Any
) -> Any:
    """`out[:planes, :width] += x[inputs].T @ g[outputs, :width]`. Rows of `out` and `g` are `stride` apart."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        x, planes, inputs, g, stride, outputs, pairs, out, width = values

        def tile(first: ir.Value, height: int, vectors: int) -> None:
            def operands(pair: ir.Value) -> tuple[list[ir.Value], ir.Value]:
                source = _row(builder, builder.gep(x, [first]), planes, inputs, pair)
                scalars = [builder.gep(source, [INT(row)]) for row in range(height)]
                return scalars, _row(builder, g, stride, outputs, pair)

            def sums(row: int) -> ir.Value:
                return builder.gep(out, [builder.mul(builder.add(first, INT(row)), stride)])

            _emit_tile(builder, height, vectors, pairs, operands, sums)

        _emit_tiles(builder, width, planes, tile)

    size = numba.int64
    return numba.void(x, size, inputs, g, size, outputs, size, out, size), emit
