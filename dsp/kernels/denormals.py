"""Treat denormal floats as zero while audio runs.

A decaying tail ends in numbers so small that some processors take a hundred times longer over them.
x86 and 64-bit ARM each have a flag against that; on any other processor these functions do nothing.
"""

# mypy: allow-untyped-decorators

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

X86_FLUSH_AND_READ_AS_ZERO = 0x8040  # MXCSR bits 15 and 6
ARM_FLUSH_TO_ZERO = 1 << 24  # FPCR.FZ
_INT32, _INT64 = ir.IntType(32), ir.IntType(64)


def _call(builder: Any, name: str, result: Any, *arguments: Any) -> Any:
    signature = ir.FunctionType(result, [argument.type for argument in arguments])
    return builder.call(cgutils.get_or_insert_function(builder.module, signature, name), arguments)


def _is_x86(builder: Any) -> bool:
    return bool(builder.module.triple.startswith("x86_64"))


def _is_arm(builder: Any) -> bool:
    return bool(builder.module.triple.startswith(("aarch64", "arm64")))


def read_mode(builder: Any) -> Any:
    """Emit code that reads the floating-point control register."""
    if _is_x86(builder):
        register = cgutils.alloca_once(builder, _INT32)
        _call(builder, "llvm.x86.sse.stmxcsr", ir.VoidType(), register)
        return builder.zext(builder.load(register), _INT64)
    return _call(builder, "llvm.aarch64.get.fpcr", _INT64) if _is_arm(builder) else _INT64(0)


def write_mode(builder: Any, mode: Any) -> None:
    """Emit code that writes the floating-point control register."""
    if _is_x86(builder):
        register = cgutils.alloca_once_value(builder, builder.trunc(mode, _INT32))
        _call(builder, "llvm.x86.sse.ldmxcsr", ir.VoidType(), register)
    elif _is_arm(builder):
        _call(builder, "llvm.aarch64.set.fpcr", ir.VoidType(), mode)


@intrinsic
def flush_denormals(_typing: Any) -> Any:
    """In a kernel: flush denormals on this thread, and return the mode to restore afterwards."""

    def emit(_context: Any, builder: Any, _signature: Any, _arguments: Any) -> Any:
        mode = read_mode(builder)
        flags = X86_FLUSH_AND_READ_AS_ZERO if _is_x86(builder) else ARM_FLUSH_TO_ZERO
        write_mode(builder, builder.or_(mode, _INT64(flags)))
        return mode

    return types.int64(), emit


@intrinsic
def restore_denormals(_typing: Any, _mode: Any) -> Any:
    """In a kernel: go back to the mode that `flush_denormals` returned."""

    def emit(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        write_mode(builder, arguments[0])
        return context.get_dummy_value()

    return types.none(types.int64), emit
