"""Vector instructions for kernels, as wide as the host's processor has them."""

import os
import platform
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import llvmlite.binding
import numba
from llvmlite import ir
from numba.core import cgutils
from numba.extending import intrinsic


def _host_lanes() -> int:
    if platform.machine().lower() in ("arm64", "aarch64"):
        return 8  # NEON has twice AVX's registers at half the width; LLVM pairs them up
    features = llvmlite.binding.get_host_cpu_features()
    return 16 if features.get("avx512f") else 8 if features.get("avx") else 4


# The override lets one machine test the code that the others run.
LANES = int(os.environ.get("SSCN_VECTOR_LANES") or _host_lanes())
INT = ir.IntType(64)
FLOAT = ir.FloatType()
VECTOR = ir.VectorType(FLOAT, LANES)


def load(builder: ir.IRBuilder, address: ir.Value, kind: ir.Type = VECTOR) -> ir.Value:
    return builder.load(builder.bitcast(address, kind.as_pointer()), align=4)


def store(builder: ir.IRBuilder, value: ir.Value, address: ir.Value) -> None:
    builder.store(value, builder.bitcast(address, value.type.as_pointer()), align=4)


def broadcast(builder: ir.IRBuilder, scalar: ir.Value) -> ir.Value:
    first = builder.insert_element(VECTOR(ir.Undefined), scalar, ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), LANES)(None))


def multiply_add(builder: ir.IRBuilder, a: ir.Value, b: ir.Value, c: ir.Value) -> ir.Value:
    name = f"llvm.fmuladd.v{LANES}f32"
    function = cgutils.get_or_insert_function(builder.module, ir.FunctionType(VECTOR, [VECTOR] * 3), name)
    return builder.call(function, [a, b, c])


@contextmanager
def rolled_loop(builder: ir.IRBuilder, count: ir.Value) -> Iterator[ir.Value]:
    """A loop of at least one step that LLVM does not unroll, which would only add to the cost of entering it."""
    entry, body, end = builder.block, builder.append_basic_block(), builder.append_basic_block()
    builder.branch(body)
    builder.position_at_end(body)
    step = builder.phi(INT)
    step.add_incoming(INT(0), entry)
    yield step
    following = builder.add(step, INT(1))
    step.add_incoming(following, builder.block)
    module = builder.module
    hints = module.add_metadata([module.get_unique_name("loop"), module.add_metadata(["llvm.loop.unroll.disable"])])
    hints.operands = (hints, hints.operands[1])  # a loop's hints begin with themselves
    builder.cbranch(builder.icmp_signed("<", following, count), body, end).set_metadata("llvm.loop", hints)
    builder.position_at_end(end)


@intrinsic
def pointer(typing: Any, array: Any, offset: Any) -> Any:
    """A C pointer `offset` items into a contiguous array. Indexing it skips the test for negative indices."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> ir.Value:
        return builder.gep(context.make_array(array)(context, builder, values[0]).data, [values[1]])

    return numba.types.CPointer(array.dtype)(array, numba.int64), emit


def _row_operation(combine: Callable[[ir.IRBuilder, ir.Value, ir.Value], ir.Value]) -> Any:
    """`target[:count] = combine(target, source)` on pointers. LLVM's own vector loops start too slowly for a row."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        target, source, count = values
        whole = builder.and_(count, INT(-LANES))
        for kind, start, stop, step in ((VECTOR, INT(0), whole, LANES), (FLOAT, whole, count, 1)):
            with cgutils.for_range_slice(builder, start, stop, INT(step)) as (at, _):
                old, new = (load(builder, builder.gep(row, [at]), kind) for row in (target, source))
                store(builder, combine(builder, old, new), builder.gep(target, [at]))

    return intrinsic(lambda typing, target, source, count: (numba.void(target, source, numba.int64), emit))


copy_row = _row_operation(lambda builder, old, new: new)
add_row = _row_operation(lambda builder, old, new: builder.fadd(old, new))
