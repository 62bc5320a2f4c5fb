"""Have Numba optimise a kernel and make machine code of it once, with all the steps that it calls.

By itself, it does both for a step, though that code is never run. It does both again for each step
that calls that one, and lastly for the kernel.
"""

from collections.abc import Callable
from types import SimpleNamespace
from typing import Any, ClassVar

from numba import njit, types
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler, Flags
from numba.core.registry import cpu_target
from numba.extending import models, register_model


class _KernelCode(JITCodeLibrary):  # type: ignore[misc]
    def _optimize_functions(self, module: Any) -> None:
        """The passes over the whole module include these."""
        module.data_layout = self._codegen._data_layout

    def add_ir_module(self, module: Any) -> None:
        """The wrapper that Python calls spends its time in Python's own functions."""
        for function in module.functions:
            if function.name.startswith("_ZN7cpython"):
                function.attributes.add("noinline")
                function.attributes.add("optnone")
        super().add_ir_module(module)


class _StepCode(_KernelCode):
    @property
    def codegen(self) -> Any:
        """A step has no Python objects, so it needs no environment."""
        return SimpleNamespace(set_env=lambda *_: None)

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True

    def get_pointer_to_function(self, name: str) -> int:
        self._ensure_finalized()
        return 0


class _Flags(Flags):  # type: ignore[misc]
    def values(self) -> dict[str, Any]:
        """Numba asks for these twice for each meaning that an operator might have."""
        return {**_DEFAULT_FLAGS, **self._values}


_DEFAULT_FLAGS = Flags().values()


class KernelCompiler(Compiler):  # type: ignore[misc]
    code: ClassVar[type[_KernelCode]] = _KernelCode

    def __init__(self, typing: Any, target: Any, _: None, *others: Any) -> None:
        code = self.code(target.codegen(), "arcbias")
        code.enable_object_caching()
        super().__init__(typing, target, code, *others)
        self.state.flags = _Flags(self.state.flags)


class _StepCompiler(KernelCompiler):
    code = _StepCode


class _Step(types.Dispatcher):  # type: ignore[misc]
    def __init__(self, compiled: Any) -> None:
        super().__init__(compiled)
        self._kept_alive = compiled

    def get_call_type(self, context: Any, arguments: Any, keys: Any) -> Any:
        """Numba's own compiles a function anew for each constant that it is given."""
        return super().get_call_type(context, tuple(map(types.unliteral, arguments)), keys)


register_model(_Step)(models.OpaqueModel)


def register_step(function: Callable[..., Any], is_inlined: bool) -> None:
    """With `register_jitable`, it would be compiled anew for each kind of caller."""
    # Without its runtime, Numba counts no references, which costs more than a step's own work.
    options = {"_nrt": False, "no_cpython_wrapper": True, "no_cfunc_wrapper": True}
    compiled = njit(function, pipeline_class=_StepCompiler, forceinline=is_inlined, **options)
    cpu_target.typing_context.insert_global(function, _Step(compiled))
