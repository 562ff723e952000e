"""Compiles the kernel's functions into one module, with the types that they are annotated with.

Plain `njit` compiles a function again for each constant that it is called with, and optimises it
again within each of its callers, which takes minutes for a call graph this deep. Here each is
compiled once, and all are optimised once. The functions themselves stay plain Python, and run as
such under NUMBA_DISABLE_JIT=1.
"""

from collections.abc import Callable
from typing import Any, TypeVar, get_args, get_origin, get_type_hints
from weakref import WeakKeyDictionary

import numba
from numba import extending, types
from numba.core import compiler, typing
from numba.core.typing import templates

from twin.kernel.caching import cached_jit
from twin.kernel.storage import Bits, Record, dtype_of

F = TypeVar("F", bound=Callable[..., Any])
COMPILED = not numba.config.DISABLE_JIT
_SCALARS = {
    int: types.int64,
    float: types.float64,
    bool: types.boolean,
    Bits: types.uint64,
    type(None): types.none,
}
_modules: WeakKeyDictionary[Any, dict[Any, Any]] = WeakKeyDictionary()
_depth = 0


def compiled(function: F) -> F:
    """Marks a function of the kernel. Arguments go by position, and are cast to their hints."""
    return _register(function, inline=False)


def inlined(function: F) -> F:
    """As `compiled`, for a small step or one with a single caller: each use is a copy."""
    return _register(function, inline=True)


def entry_point(function: F) -> F:
    """Marks what Python calls. It may call one kernel function, once."""
    return cached_jit(function, error_model="numpy")


def _numba_type(hint: Any, otherwise: Any = None) -> Any:
    if get_origin(hint) is tuple:
        return types.Tuple([_numba_type(part) for part in get_args(hint)])
    if Record in getattr(hint, "__mro__", ()):
        return numba.from_dtype(dtype_of(hint))
    return _SCALARS.get(hint, otherwise)


def _register(function: F, inline: bool) -> F:
    """Tells Numba how to type a call to the function, and how to compile one."""

    def signature(template: Any, arguments: Any, keywords: Any) -> Any:
        *hints, result = get_type_hints(function).values()
        parameters = [
            _numba_type(hint, given) for hint, given in zip(hints, arguments, strict=True)
        ]
        return typing.signature(_numba_type(result), *parameters)

    def call(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        callee = _compile(context, function, signature, inline)
        return context.call_internal(builder, callee, signature, arguments)

    members = {"key": function, "generic": signature}
    template = type(function.__name__, (templates.AbstractTemplate,), members)
    templates.infer_global(function, types.Function(template))
    extending.lower_builtin(function, types.VarArg(types.Any))(call)
    return function


def _flags(inline: bool) -> Any:
    flags = compiler.Flags()
    flags.no_compile = True
    flags.no_cpython_wrapper = True
    flags.no_cfunc_wrapper = True
    flags.nrt = True
    flags.error_model = "numpy"
    flags.forceinline = inline
    return flags


def _compile(context: Any, function: Any, signature: Any, inline: bool) -> Any:
    """Adds a function to the module of the entry point being compiled, unless it is there."""
    global _depth
    library = context.active_code_library
    done = _modules.setdefault(library, {})
    if (function, signature) in done:
        return done[function, signature]
    _depth += 1
    try:
        result = compiler.compile_extra(
            context.typing_context,
            context,
            function,
            signature.args,
            signature.return_type,
            _flags(inline),
            {},
            library,
        )
    finally:
        _depth -= 1
    if _depth == 0:
        # Knowing every caller, LLVM can drop what it has inlined, and pass values in registers.
        for callee in done.values():
            library.get_function(callee.llvm_func_name).linkage = "internal"
    done[function, signature] = result.fndesc
    return result.fndesc
