"""Handing a named tuple of arrays from one compiled step to the next as a single address.

Numba would pass every array's address, shape and strides in each call: hundreds of arguments,
which take most of the time of compiling. Its own `structref` needs reference counting.
"""

from collections.abc import Callable
from typing import Any, cast

from llvmlite import ir
from numba.core import cgutils, types
from numba.core.typing.templates import AttributeTemplate
from numba.extending import infer_getattr, intrinsic, lower_getattr_generic, models, register_model


class Reference(types.Type):
    def __init__(self, target: Any) -> None:
        self.target = target
        super().__init__(f"Reference({target.instance_class.__name__})")

    @property
    def key(self) -> Any:
        return self.target


register_model(Reference)(models.OpaqueModel)


@infer_getattr
class _Fields(AttributeTemplate):
    key = Reference

    def generic_resolve(self, reference: Reference, name: str) -> Any:  # type: ignore[override]
        return reference.target[reference.target.fields.index(name)]


def _field(context: Any, builder: Any, reference: Reference, address: Any, name: str) -> Any:
    whole = builder.bitcast(address, context.get_value_type(reference.target).as_pointer())
    place = reference.target.fields.index(name)
    return _load(builder, cgutils.gep_inbounds(builder, whole, 0, place))


lower_getattr_generic(Reference)(_field)


def _load(builder: Any, address: Any) -> Any:
    """Each number is marked as never changing, so that loops over the arrays are vectorised."""
    kind = address.type.pointee
    if not isinstance(kind, ir.Aggregate):
        value = builder.load(address)
        value.set_metadata("invariant.load", builder.module.add_metadata([]))
        return value
    value = kind(ir.Undefined)
    for place in range(len(kind)):
        part = _load(builder, cgutils.gep_inbounds(builder, address, 0, place))
        value = builder.insert_value(value, part, place)
    return value


def _by_reference(typing: Any, target: Any) -> Any:
    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        address = builder.bitcast(cgutils.alloca_once_value(builder, values[0]), cgutils.voidptr_t)
        # An empty instruction that hides where the address came from: no load can move above it.
        hide = ir.FunctionType(address.type, [address.type])
        return builder.asm(hide, "", "=r,0,~{memory}", [address], side_effect=True)

    return Reference(target)(target), lower


by_reference = cast(Callable[[Any], Any], intrinsic(_by_reference))
"""The result has the tuple's fields, for as long as the calling step runs."""
