"""Compiles the methods that a kernel calls no further than LLVM's intermediate code.

They run only as part of a kernel. Numba would optimize each in full and make machine code of it,
together with all that it calls, at every level of the calls. One light pass per level keeps the
code small, and the kernel gets the full treatment.
"""

from types import SimpleNamespace
from typing import Any

from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler


class _Unfinished(JITCodeLibrary):
    """Shortens three private steps of Numba's."""

    @property
    def codegen(self) -> Any:
        """Numba would tell the machine code of its Python objects. We have neither."""
        return SimpleNamespace(set_env=lambda name, env: None)

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout

    def _optimize_final_module(self) -> None:
        passes, builder = self._codegen._module_pass_manager(opt=1, loop_vectorize=False)
        passes.run(self._final_module, builder)

    def _finalize_final_module(self) -> None:
        self._finalize_dynamic_globals()
        self._finalized = True


class InlinedCompiler(Compiler):
    """A `pipeline_class` for functions that Python never calls, and that use no Python object."""

    def compile_extra(self, function: Any) -> Any:
        self.state.library = _Unfinished(self.state.targetctx.codegen(), function.__qualname__)
        return super().compile_extra(function)
