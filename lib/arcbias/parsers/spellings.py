"""The other spellings of keys, which job files and stored settings have, turned into today's."""

from collections.abc import Mapping
from typing import Any

from arcbias._core.errors import ArcbiasError
from arcbias.parsers.features.parser import SvmSettings
from arcbias.parsers.parser import Parser
from arcbias.parsers.registry import CONTROLS
from arcbias.parsers.source import Keys
from arcbias.parsers.transition import is_true
from arcbias.systems.registry import SHIPPED


def spelt_out(given: Mapping[str, Any]) -> Keys:
    """`allow_root` becomes `root`, and `system = "mst"` becomes `parser = "mst"`."""
    keys = dict(given)
    if "allow_root" in keys:
        is_left = is_true("allow_root", keys.pop("allow_root"))
        if (keys.setdefault("root", "left" if is_left else "none") == "left") != is_left:
            raise ArcbiasError(
                f'root = "{keys["root"]}" and allow_root = {str(is_left).lower()} contradict'
                " each other; give just one of them"
            )
    if keys.get("system") in CONTROLS and "parses" not in keys:
        keys["parser"] = keys.pop("system")
        # Format 1 listed every key for it too, each with its default.
        idle = {name: field.default for name, field in SvmSettings.model_fields.items()}
        idle |= {name: False for system in SHIPPED.values() for name in system.option_names}
        for key in idle.keys() & keys.keys() - Parser.model_fields.keys():
            if keys[key] == idle[key]:
                del keys[key]
    return keys
