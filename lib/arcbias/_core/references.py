"""Have compiled code pass a named tuple by its address.

Numba passes a tuple of arrays as seven numbers or more for each array, in every call. For a tuple
of forty, copying those is most of the code that there is to compile.
"""

import zlib
from typing import Any

from numba import types
from numba.core import cgutils
from numba.core.imputils import impl_ret_borrowed
from numba.core.typing.templates import AttributeTemplate
from numba.extending import (
    NativeValue,
    infer_getattr,
    lower_getattr_generic,
    models,
    register_model,
    typeof_impl,
    unbox,
)


class Reference(types.Type):  # type: ignore[misc]
    def __init__(self, whole: Any) -> None:
        self.whole = whole
        super().__init__(f"{whole.instance_class.__name__}{zlib.crc32(whole.name.encode()):x}")

    @property
    def key(self) -> Any:
        return self.whole


def pass_by_reference(holder: type) -> None:
    """Numba remembers the type of a tuple of arrays, but not of one with first-class functions."""
    of_any_tuple, known = typeof_impl.dispatch(tuple), list[Reference]()

    def type_of(value: Any, context: Any) -> Reference:
        if known:
            return known[0]
        found = Reference(of_any_tuple(value, context))
        if _has_functions(found.whole):
            known.append(found)
        return found

    typeof_impl.register(holder)(type_of)


def _has_functions(kind: Any) -> bool:
    members = getattr(kind, "types", ())
    return isinstance(kind, types.FunctionType) or any(map(_has_functions, members))


class _Model(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: Reference) -> None:
        super().__init__(manager, kind, manager[kind.whole].get_value_type().as_pointer())


class _Members(AttributeTemplate):  # type: ignore[misc]
    key = Reference

    def generic_resolve(self, kind: Reference, name: str) -> Any:
        return dict(zip(kind.whole.fields, kind.whole.types, strict=True)).get(name)


def _member(context: Any, builder: Any, kind: Reference, address: Any, name: str) -> Any:
    place = kind.whole.fields.index(name)
    member = builder.load(cgutils.gep_inbounds(builder, address, 0, place))
    # No store can change a tuple, so a loop need not read the member again.
    member.set_metadata("invariant.load", builder.module.add_metadata([]))
    return impl_ret_borrowed(context, builder, kind.whole[place], member)


def _unboxed(kind: Reference, value: Any, tools: Any) -> Any:
    """The tuple lies on the stack of the wrapper that Python calls, which outlives the kernel."""
    whole = tools.unbox(kind.whole, value)
    address = cgutils.alloca_once_value(tools.builder, whole.value)

    def release() -> None:
        if whole.cleanup:
            whole.cleanup()
        if tools.context.enable_nrt:
            tools.context.nrt.decref(tools.builder, kind.whole, tools.builder.load(address))

    return NativeValue(address, is_error=whole.is_error, cleanup=release)


register_model(Reference)(_Model)
infer_getattr(_Members)
lower_getattr_generic(Reference)(_member)
unbox(Reference)(_unboxed)
