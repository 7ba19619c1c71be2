"""Compiles the methods that a kernel calls no further than LLVM's intermediate code.

They run only as part of a kernel. Numba would optimize each in full and make machine code of it,
together with all that it calls, at every level of the calls. A few cheap passes per level keep
the code small and leave its loops alone, and the kernel gets the full treatment.
"""

from types import SimpleNamespace
from typing import Any

from llvmlite import binding
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler

# Numba's passes for what our methods never hold: closures, `with`, array expressions and the like.
_NEEDLESS = {
    *("WithLifting", "InlineClosureLikes", "MakeFunctionToJitFunction", "InlineInlinables"),
    *("FindLiterallyCalls", "LiteralUnroll", "LiteralPropagationSubPipelinePass"),
    *("InlineOverloads", "NopythonRewrites", "DumpParforDiagnostics"),
}


class _Unfinished(JITCodeLibrary):
    """Shortens three private steps of Numba's."""

    @property
    def codegen(self) -> Any:
        """Numba would tell the machine code of its Python objects. We have neither."""
        return SimpleNamespace(set_env=lambda name, env: None)

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout

    def _optimize_final_module(self) -> None:
        passes = binding.create_new_module_pass_manager()
        passes.add_always_inliner_pass()
        passes.add_global_dead_code_eliminate_pass()
        passes.add_sroa_pass()
        passes.add_instruction_combine_pass()
        passes.add_simplify_cfg_pass()
        passes.add_aggressive_dce_pass()
        passes.run(self._final_module, self._codegen._pass_builder())

    def _finalize_final_module(self) -> None:
        self._finalize_dynamic_globals()
        self._finalized = True


class InlinedCompiler(Compiler):
    """A `pipeline_class` for functions that Python never calls, and that use no Python object."""

    def define_pipelines(self) -> Any:
        (pipeline,) = super().define_pipelines()
        pipeline.passes = [each for each in pipeline.passes if each[0].__name__ not in _NEEDLESS]
        pipeline.finalize()
        return [pipeline]

    def compile_extra(self, function: Any) -> Any:
        self.state.library = _Unfinished(self.state.targetctx.codegen(), function.__qualname__)
        return super().compile_extra(function)
