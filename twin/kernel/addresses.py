"""Teaches Numba the kernel's state.

The state is the address of a list of addresses, one for each table. Compiled code therefore passes
one pointer and counts no references, so threads share nothing that they write. With
NUMBA_DISABLE_JIT=1 the state is a namespace of the same arrays, and the same lines run as Python,
with bounds checks.
"""

import operator
from functools import partial
from typing import Any, cast

import numba
from llvmlite import ir
from numba import extending, types
from numba.core import cgutils, imputils
from numba.core.typing import templates

from twin.kernel.records import State
from twin.kernel.storage import CACHE_LINE, tables_of

_TABLES = tables_of(State)


class StateType(types.Type):  # type: ignore[misc]
    """Numba's type for `records.State`."""

    def __init__(self) -> None:
        super().__init__("State")


class TableType(types.Type):  # type: ignore[misc]
    """Numba's type for a table of the state: a bare pointer to its rows."""

    def __init__(self, row: Any) -> None:
        self.row = row
        super().__init__(f"KernelTable[{row}]")


extending.register_model(StateType)(extending.models.OpaqueModel)
extending.register_model(TableType)(extending.models.OpaqueModel)


def attach(handle: Any) -> State:
    """The state behind the handle that Python passed in."""
    return cast(State, handle)


def _type_attach(context: Any) -> Any:
    return lambda handle: StateType()


def _lower_attach(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    return builder.inttoptr(arguments[0], cgutils.voidptr_t)


def prefetch(row: Any) -> None:
    """Asks the processor to fetch the start of a row that will be needed soon."""


def prefetch_line(row: Any) -> None:
    """Likewise for one cache line in place of two."""


def prefetch_wide(row: Any) -> None:
    """Likewise for four cache lines, which is what an order that waits needs of a route."""


def prefetch_whole(row: Any) -> None:
    """Likewise for eight, which is what a review needs of a stock."""


def _lower_prefetch(lines: int, context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    int32 = cgutils.int32_t
    form = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, int32, int32, int32])
    fetch = cgutils.get_or_insert_function(builder.module, form, "llvm.prefetch.p0")
    for_writing_to_all_caches = [int32(1), int32(3), int32(1)]
    row = builder.bitcast(arguments[0], cgutils.voidptr_t)
    for offset in range(0, lines * CACHE_LINE, CACHE_LINE):
        address = builder.gep(row, [int32(offset)])
        builder.call(fetch, [address, *for_writing_to_all_caches])
    return context.get_dummy_value()


def lowest_bit(word: int) -> int:
    """The place of the lowest bit that is set."""
    return (int(word) & -int(word)).bit_length() - 1


def _lower_lowest_bit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    return builder.cttz(arguments[0], cgutils.true_bit)


class _StateAttributes(templates.AttributeTemplate):  # type: ignore[misc]
    key = StateType

    def generic_resolve(self, state: StateType, name: str) -> Any:
        row = numba.from_dtype(_TABLES[name].dtype)
        return row if _TABLES[name].single else TableType(row)


def _lower_attribute(
    context: Any, builder: Any, state_type: StateType, state: Any, name: str
) -> Any:
    addresses = builder.bitcast(state, cgutils.voidptr_t.as_pointer())
    place = list(_TABLES).index(name)
    address = builder.load(cgutils.gep_inbounds(builder, addresses, place))
    # Tables move only between calls, so LLVM may keep their addresses in registers.
    address.set_metadata("invariant.load", builder.module.add_metadata([]))
    if _TABLES[name].single:
        row = numba.from_dtype(_TABLES[name].dtype)
        return builder.bitcast(address, context.get_value_type(row))
    return address


def _row_address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    table_type, index_type = signature.args[:2]
    rows = builder.bitcast(arguments[0], ir.PointerType(context.get_data_type(table_type.row)))
    index = context.cast(builder, arguments[1], index_type, types.intp)
    return builder.gep(rows, [index], inbounds=True)


def _type_get(context: Any) -> Any:
    return lambda table, index: table.row if isinstance(table, TableType) else None


def _lower_get(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    address = _row_address(context, builder, signature, arguments)
    return context.unpack_value(builder, signature.args[0].row, address)


def _type_set(context: Any) -> Any:
    return lambda table, index, value: types.none if isinstance(table, TableType) else None


def _lower_set(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    row = signature.args[0].row
    value = context.cast(builder, arguments[2], signature.args[2], row)
    context.pack_value(builder, row, value, _row_address(context, builder, signature, arguments))
    return context.get_dummy_value()


extending.type_callable(attach)(_type_attach)
extending.lower_builtin(attach, types.Integer)(_lower_attach)
for _fetch, _lines in ((prefetch_line, 1), (prefetch, 2), (prefetch_wide, 4), (prefetch_whole, 8)):
    extending.type_callable(_fetch)(lambda context: lambda row: types.none)
    extending.lower_builtin(_fetch, types.Record)(partial(_lower_prefetch, _lines))
extending.type_callable(lowest_bit)(lambda context: lambda word: word)
extending.lower_builtin(lowest_bit, types.int64)(_lower_lowest_bit)
templates.infer_getattr(_StateAttributes)
imputils.lower_getattr_generic(StateType)(_lower_attribute)
extending.type_callable(operator.getitem)(_type_get)
extending.lower_builtin(operator.getitem, TableType, types.Integer)(_lower_get)
extending.type_callable(operator.setitem)(_type_set)
extending.lower_builtin(operator.setitem, TableType, types.Integer, types.Any)(_lower_set)
