"""How compiled code reads and writes a struct's numbers and arrays.

Two departures from Numba's own way take about a fifth off a step. Each access names its region
of memory, so that LLVM knows that writing a weight changes no attribute. And in the library's
methods an index is never negative, so it is not tested for that.
"""

import operator
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import lower_builtin, models, register_model
from numba.np import arrayobj


class FieldArray(types.Array):
    """An array that is an attribute of one of the library's structs, or a row of one."""

    def __init__(self, dtype: Any, ndim: int, layout: str) -> None:
        super().__init__(dtype, ndim, layout, name=f"field({dtype}, {ndim}d)")

    def copy(self, *arguments: Any, **changes: Any) -> Any:
        """Numba asks this for the type of a part."""
        part = super().copy(*arguments, **changes)
        is_row = 0 < part.ndim < self.ndim and part == types.Array(self.dtype, part.ndim, "C")
        return FieldArray(self.dtype, part.ndim, "C") if is_row else part


register_model(FieldArray)(models.ArrayModel)


@lower_builtin("array.ravel", FieldArray)
def _ravel(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    """Numba's own calls a C function, and a loop over `flat` becomes slow gathers."""
    array = context.make_array(signature.args[0])(context, builder, arguments[0])
    flat = context.make_array(signature.return_type)(context, builder)
    arrayobj.populate_array(
        flat, array.data, [array.nitems], [array.itemsize], array.itemsize, meminfo=None
    )
    return flat._getvalue()


def load(context: Any, builder: Any, kind: Any, pointer: Any, region: str) -> Any:
    data = _within(region, builder.load(pointer), builder.module)
    return context.data_model_manager[kind].from_data(builder, data)


def store(context: Any, builder: Any, kind: Any, value: Any, pointer: Any, region: str) -> None:
    data = context.data_model_manager[kind].as_data(builder, value)
    _within(region, builder.store(data, pointer), builder.module)


def _within(region: str, instruction: Any, module: Any) -> Any:
    """Attach LLVM's type-based alias tag."""
    offset = ir.IntType(64)(0)
    node = module.add_metadata([region, module.add_metadata(["structs"]), offset])
    instruction.set_metadata("tbaa", module.add_metadata([node, node, offset]))
    return instruction


def _element(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    """The address of a single element, or None where Numba's own indexing is needed."""
    array_type, index_type = signature.args[:2]
    is_tuple = isinstance(index_type, types.BaseTuple)
    kinds = list(index_type) if is_tuple else [index_type]
    is_single = len(kinds) == array_type.ndim and all(isinstance(k, types.Integer) for k in kinds)
    if not is_single or context.enable_boundscheck:
        return None
    values = cgutils.unpack_tuple(builder, arguments[1]) if is_tuple else [arguments[1]]
    indices = [
        context.cast(builder, *index, types.intp) for index in zip(values, kinds, strict=True)
    ]
    array = context.make_array(array_type)(context, builder, arguments[0])
    return cgutils.get_item_pointer(context, builder, array_type, array, indices, wraparound=False)


@lower_builtin(operator.getitem, FieldArray, types.Integer)
@lower_builtin(operator.getitem, FieldArray, types.BaseTuple)
def _get(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    if (pointer := _element(context, builder, signature, arguments)) is not None:
        return load(context, builder, signature.return_type, pointer, str(signature.return_type))
    if isinstance(signature.args[1], types.BaseTuple):
        return arrayobj.getitem_array_tuple(context, builder, signature, arguments)
    return arrayobj.getitem_arraynd_intp(context, builder, signature, arguments)


@lower_builtin(operator.setitem, FieldArray, types.Any, types.Any)
def _set(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    if (pointer := _element(context, builder, signature, arguments)) is None:
        return arrayobj.setitem_array(context, builder, signature, arguments)
    kind = signature.args[0].dtype
    value = context.cast(builder, arguments[2], signature.args[2], kind)
    return store(context, builder, kind, value, pointer, str(kind))
