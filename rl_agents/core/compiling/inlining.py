"""Compiles the methods that a kernel calls no further than LLVM's intermediate code.

They run only as part of a kernel. Numba would make machine code of each, together with all that it
calls, at every level of the calls. They are still optimized level by level: without that a first
`learn` compiles sooner, but a step on the cliff takes up to a tenth longer.
"""

from types import SimpleNamespace
from typing import Any

from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler


class _Unfinished(JITCodeLibrary):
    """Leaves out a private step of Numba's."""

    @property
    def codegen(self) -> Any:
        """Numba would tell the machine code of its Python objects. We have neither."""
        return SimpleNamespace(set_env=lambda name, env: None)

    def _finalize_final_module(self) -> None:
        self._finalize_dynamic_globals()
        self._finalized = True


class InlinedCompiler(Compiler):
    """A `pipeline_class` for functions that Python never calls, and that use no Python object."""

    def compile_extra(self, function: Any) -> Any:
        self.state.library = _Unfinished(self.state.targetctx.codegen(), function.__qualname__)
        return super().compile_extra(function)
