"""Run a kernel's tasks on torch's own threads.

A second pool, such as Numba's, would compete with torch's spinning threads for the cores, ignore
`torch.set_num_threads`, and on some platforms abort when two Python threads call at once.
"""

import ctypes
from pathlib import Path
from typing import Any

import llvmlite.binding
import numba
import torch
from llvmlite import ir
from numba.core import cgutils
from numba.extending import intrinsic

# Part of torch's stable C interface: torch/csrc/stable/c/shim.h.
_PARALLEL_FOR = "torch_parallel_for"
_LIBRARY = next(
    p for p in Path(torch.__file__).parent.glob("lib/*torch_cpu.*") if p.suffix in (".so", ".dylib", ".dll")
)
llvmlite.binding.add_symbol(
    _PARALLEL_FOR, ctypes.cast(ctypes.CDLL(str(_LIBRARY))[_PARALLEL_FOR], ctypes.c_void_p).value
)

_INT, _BYTE = ir.IntType(64), ir.IntType(8)
_WORKER = ir.FunctionType(ir.VoidType(), [_INT, _INT, cgutils.voidptr_t])


@intrinsic
def run_tasks(typing: Any, task: Any, count: Any, arguments: Any) -> Any:
    """Call `task(index, *arguments)` for each index below `count`.

    A thread starts on its own range of indices, so that from layer to layer it meets the rows that are in its own
    cache. Then it helps the others, from the far end of their ranges.
    """
    task_signature = task.get_call_type(typing, (numba.int64, *arguments), {})
    compiled = task.dispatcher.overloads[task_signature.args]

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        _, total, packed = values
        context.add_linking_libs([compiled.library])
        calloc = _function(builder, "calloc", cgutils.voidptr_t, _INT, _INT)
        taken = builder.call(calloc, [builder.add(total, _INT(1)), _INT(1)])
        cgutils.guard_memory_error(context, builder, taken)
        job = cgutils.alloca_once_value(builder, cgutils.make_anonymous_struct(builder, [taken, total, packed]))
        worker = _emit_worker(context, builder.module, compiled, job.type)
        parallel_for = _function(builder, _PARALLEL_FOR, ir.IntType(32), *[_INT] * 3, worker.type, cgutils.voidptr_t)
        builder.call(parallel_for, [_INT(0), total, _INT(1), worker, builder.bitcast(job, cgutils.voidptr_t)])
        builder.call(_function(builder, "free", ir.VoidType(), cgutils.voidptr_t), [taken])

    return numba.void(task, numba.int64, arguments), emit


def _function(builder: ir.IRBuilder, name: str, result: ir.Type, *parameters: ir.Type) -> ir.Function:
    return cgutils.get_or_insert_function(builder.module, ir.FunctionType(result, parameters), name)


def _emit_worker(context: Any, module: ir.Module, compiled: Any, job_type: ir.Type) -> ir.Function:
    """`worker(begin, end, job)` visits `begin` up to `end`, then all the rest downwards, and runs what is not taken."""
    worker = ir.Function(module, _WORKER, module.get_unique_name("worker"))
    worker.linkage = "internal"
    builder = ir.IRBuilder(worker.append_basic_block())
    begin, end, job = worker.args
    taken, total, packed = (builder.extract_value(builder.load(builder.bitcast(job, job_type)), at) for at in range(3))
    with cgutils.for_range(builder, total) as visit:
        own = builder.add(begin, visit.index)
        other = builder.urem(builder.sub(builder.add(end, total), builder.add(visit.index, _INT(1))), total)
        index = builder.select(builder.icmp_signed("<", own, end), own, other)
        flag = builder.gep(taken, [index])
        with (
            builder.if_then(cgutils.is_scalar_zero(builder, builder.load_atomic(flag, "monotonic", 1))),
            builder.if_then(cgutils.is_scalar_zero(builder, builder.atomic_rmw("xchg", flag, _BYTE(1), "monotonic"))),
        ):
            arguments = [index, *cgutils.unpack_tuple(builder, packed)]
            context.call_internal_no_propagate(builder, compiled.fndesc, compiled.signature, arguments)
    builder.ret_void()
    return worker
