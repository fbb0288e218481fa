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

_INT = ir.IntType(64)
_WORKER = ir.FunctionType(ir.VoidType(), [_INT, _INT, cgutils.voidptr_t])


@intrinsic
def run_tasks(typing: Any, task: Any, count: Any, arguments: Any) -> Any:
    """Call `task(index, *arguments)` for each index below `count`. A free thread takes the next index."""
    task_signature = task.get_call_type(typing, (numba.int64, *arguments), {})
    compiled = task.dispatcher.overloads[task_signature.args]

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        _, total, packed = values
        context.add_linking_libs([compiled.library])
        job = cgutils.alloca_once_value(builder, cgutils.make_anonymous_struct(builder, [_INT(0), total, packed]))
        worker = _emit_worker(context, builder.module, compiled, job.type)
        parallel_for = cgutils.get_or_insert_function(
            builder.module,
            ir.FunctionType(ir.IntType(32), [_INT, _INT, _INT, worker.type, cgutils.voidptr_t]),
            _PARALLEL_FOR,
        )
        builder.call(parallel_for, [_INT(0), total, _INT(1), worker, builder.bitcast(job, cgutils.voidptr_t)])

    return numba.void(task, numba.int64, arguments), emit


def _emit_worker(context: Any, module: ir.Module, compiled: Any, job_type: ir.Type) -> ir.Function:
    """The function that each thread runs. It ignores the range that torch gives it: tasks differ in size."""
    worker = ir.Function(module, _WORKER, module.get_unique_name("worker"))
    worker.linkage = "internal"
    builder = ir.IRBuilder(worker.append_basic_block())
    take, run, done = (worker.append_basic_block() for _ in range(3))
    job = builder.bitcast(worker.args[2], job_type)
    counter, total, packed = (cgutils.gep_inbounds(builder, job, 0, field) for field in range(3))
    total, arguments = builder.load(total), cgutils.unpack_tuple(builder, builder.load(packed))
    builder.branch(take)

    builder.position_at_end(take)
    index = builder.atomic_rmw("add", counter, _INT(1), "monotonic")
    builder.cbranch(builder.icmp_signed("<", index, total), run, done)

    builder.position_at_end(run)
    context.call_internal_no_propagate(builder, compiled.fndesc, compiled.signature, [index, *arguments])
    builder.branch(take)

    builder.position_at_end(done)
    builder.ret_void()
    return worker
