"""Compiles the kernel's functions into one module, with the types that they are annotated with.

Plain `njit` compiles a function again for each constant that it is called with, and optimises it again within each
of its callers, which takes minutes for a call graph this deep. Here each is compiled once, and all are optimised once.
The functions themselves stay plain Python, and run as such under NUMBA_DISABLE_JIT=1.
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
    return _register(function, inline=False)


def inlined(function: F) -> F:
    """For small steps on the hot path only: each use lengthens the compile."""
    return _register(function, inline=True)


def entry_point(function: F) -> F:
    """It may call one kernel function, once."""
    return cached_jit(function, error_model="numpy")


def _numba_type(hint: Any, otherwise: Any = None) -> Any:
    if get_origin(hint) is tuple:
        return types.Tuple([_numba_type(part) for part in get_args(hint)])
    if Record in getattr(hint, "__mro__", ()):
        return numba.from_dtype(dtype_of(hint))
    return _SCALARS.get(hint, otherwise)


def _register(function: F, inline: bool) -> F:
    def signature(template: Any, arguments: Any, keywords: Any) -> Any:
        *parameters, result = get_type_hints(function).values()
        return typing.signature(
            _numba_type(result),
            *(_numba_type(*pair) for pair in zip(parameters, arguments, strict=True)),
        )

    def call(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return context.call_internal(
            builder, _compile(context, function, signature, inline), signature, arguments
        )

    template = type(
        function.__name__, (templates.AbstractTemplate,), {"key": function, "generic": signature}
    )
    templates.infer_global(function, types.Function(template))
    extending.lower_builtin(function, types.VarArg(types.Any))(call)
    return function


def _compile(context: Any, function: Any, signature: Any, inline: bool) -> Any:
    """Adds a function to the module of the entry point that is being compiled, unless it is there."""
    global _depth
    library = context.active_code_library
    done = _modules.setdefault(library, {})
    if (function, signature) not in done:
        flags = compiler.Flags()
        flags.no_compile = flags.no_cpython_wrapper = flags.no_cfunc_wrapper = flags.nrt = True
        flags.error_model, flags.forceinline = "numpy", inline
        _depth += 1
        try:
            contexts = context.typing_context, context
            result = compiler.compile_extra(
                *contexts, function, signature.args, signature.return_type, flags, {}, library
            )
        finally:
            _depth -= 1
        if _depth == 0:
            # Knowing every caller, LLVM can drop what it has inlined, and pass values in registers.
            for callee in done.values():
                library.get_function(callee.llvm_func_name).linkage = "internal"
        done[function, signature] = result.fndesc
    return done[function, signature]
