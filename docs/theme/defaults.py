"""A signature shows the value of a default, and not the name of a private constant."""

import pkgutil

import griffe


class Defaults(griffe.Extension):
    def on_function(self, *, func: griffe.Function, **_: object) -> None:
        for parameter in func.parameters:
            if isinstance(parameter.default, griffe.ExprName) and parameter.default.name.isupper():
                value = pkgutil.resolve_name(f"{func.module.path}:{parameter.default.name}")
                parameter.default = repr(value) if isinstance(value, str | int | float) else "..."
