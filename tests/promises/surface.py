"""What a user's program can name, a line for each thing. Run this module to print it."""

import inspect
from typing import get_args

from pydantic import BaseModel
from typer.main import get_command

import arcbias
from arcbias.applications.negation.rules import NegationRules
from arcbias.applications.patterns import Pattern
from arcbias.applications.simplification.rules import SimplificationRules
from arcbias.cli import app
from arcbias.runtime.clusters.settings import Cluster
from arcbias.runtime.job import shipped_jobs
from arcbias.runtime.query import recipes
from arcbias.studies.registry import STUDIES
from arcbias.transitions.algorithm import Algorithm
from arcbias.transitions.registry import SYSTEMS

_SHARED = {"algorithm": Algorithm, "pattern": Pattern}
"""Tables that stand under many keys, and are listed once."""


def surface():
    yield from _python()
    yield from _commands()
    for kind, names in {"job": shipped_jobs(), "recipe": recipes(), "system": SYSTEMS}.items():
        yield from (f"{kind} {name}" for name in names)
    files = {f"study {name}": kind.keys for name, kind in STUDIES.items()}
    files |= {f"cluster {kind.__name__.lower()}": kind for kind in get_args(Cluster)}
    files |= {"negation": NegationRules, "simplify": SimplificationRules}
    for name, keys in (files | _SHARED).items():
        yield from (f"{name}: {key}" for key in _keys(keys))


def _python():
    for name in arcbias.__all__:
        yield f"arcbias.{name}"
        if inspect.isfunction(function := getattr(arcbias, name)):
            for place, each in enumerate(inspect.signature(function).parameters.values()):
                where = "" if each.kind is each.KEYWORD_ONLY else f"{place} "
                yield f"arcbias.{name}: {where}{each.replace(annotation=each.empty)}"


def _commands():
    for name, command in get_command(app).commands.items():
        arguments = [each for each in command.params if each.param_type_name == "argument"]
        yield from (f"arcbias {name}: {place} {each.name}" for place, each in enumerate(arguments))
        for option in (each for each in command.params if each not in arguments):
            yield from (f"arcbias {name}: {flag}" for flag in option.opts + option.secondary_opts)


def _keys(table):
    for name, field in table.model_fields.items():
        yield (key := field.alias or name)
        for inner in _tables_in(field.annotation):
            yield from (f"{key}.{each}" for each in _keys(inner))


def _tables_in(kind):
    for inner in get_args(kind):
        yield from _tables_in(inner)
    if inspect.isclass(kind) and issubclass(kind, BaseModel) and kind not in _SHARED.values():
        yield kind


if __name__ == "__main__":
    print(*sorted(set(surface())), sep="\n")
