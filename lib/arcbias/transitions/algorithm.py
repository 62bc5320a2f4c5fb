"""An algorithm: a transition system with its options and features, under a name."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import Field, StrictBool, field_validator, model_validator

from arcbias.errors import ArcbiasError, unknown
from arcbias.settings import Settings, read_toml
from arcbias.transitions.features import ATTRIBUTES, Feature, parse_feature, tidy
from arcbias.transitions.registry import SYSTEMS, system_named
from arcbias.transitions.state import Rules

DEFAULT_FEATURES = "default"
"""Among an algorithm's features, this stands for all of its system's."""

OPTIONS = {"allow_root": True, "allow_reduce": False, "allow_shift": False}
"""With the value that each has in a system that lacks it."""
FILE_SUFFIX = ".toml"
MST = "mst"
"""The one `system` with no transitions. It is a parser of its own, and the others' control."""
CONTROL = "control"
_MST_KEYS = {"name", "system", "group", "root", "allow_root", "tags"}

Group = Literal["projective", "non-projective", "control"]
RootPosition = Literal["left", "right", "none"]
Scheme = Literal["none", "baseline", "head", "path", "head+path"]
CoveredRoots = Literal["none", "left", "right", "head"]


class Algorithm(Settings):
    """What a job compares. A system's name alone stands for that system with its defaults."""

    name: str = Field(min_length=1)
    system: str
    group: Group = "projective"
    """The algorithms that it is compared with. By default, those that build the same trees."""
    root: RootPosition = "left"
    allow_root: StrictBool = True
    """It is on just when the root is on the left, so either of the two can be given."""
    allow_reduce: StrictBool = False
    allow_shift: StrictBool = False
    pseudo_projective: Scheme = "none"
    covered_roots: CoveredRoots = "none"
    root_label: str | None = None
    """For the words that are left with no head. By default, the parser's choice."""
    c: Annotated[float, Field(gt=0, le=100, strict=True)] = 0.1
    """The SVM's cost of an error."""
    tags: Literal["upos", "xpos"] = "upos"
    """The column that the default features take tags from."""
    features: list[str] = Field([DEFAULT_FEATURES], min_length=1, max_length=1000)

    @classmethod
    def named(cls, name: str) -> Self:
        """A system with its defaults, or the settings in a TOML file."""
        if name.lower().endswith(FILE_SUFFIX):
            return cls.from_file(Path(name).expanduser())
        if name not in (*SYSTEMS, MST):
            hint = f", or give the path of a {FILE_SUFFIX} file"
            raise ArcbiasError(f"{unknown('algorithm', name, [*SYSTEMS, MST])}{hint}")
        return cls.checked({"name": name, "system": name})

    @classmethod
    def from_file(cls, file: Path) -> Self:
        if not file.is_file():
            raise ArcbiasError(f"{file}: no such file")
        values = read_toml(file)
        try:
            return cls.checked({"name": file.stem, **values})
        except ArcbiasError as error:
            raise ArcbiasError(f"{file}: {error}") from None

    def changed(self, /, **changes: Any) -> Self:
        """With other settings. Another system brings its own group and options."""
        values = dict(self)
        if changes.get("system", self.system) != self.system:
            values = {key: values[key] for key in values.keys() - {"group", "root", *OPTIONS}}
        elif changes.keys() & {"root", "allow_root"}:
            del values["root"], values["allow_root"]
        return self.checked(values | changes)

    @property
    def has_transitions(self) -> bool:
        return self.system != MST

    @property
    def has_root_option(self) -> bool:
        return not self.has_transitions or "allow_root" in SYSTEMS[self.system].options

    @property
    def rules(self) -> Rules:
        """What a kernel needs in order to follow it."""
        options = self.allow_shift, self.allow_reduce, self.allow_root
        return Rules(list(SYSTEMS).index(self.system), *options, self.root == "right")

    def feature_texts(self) -> list[str]:
        """Its features, with the defaults written out."""
        defaults = SYSTEMS[self.system].features.replace("upos", self.tags).split()
        return [
            each
            for text in map(tidy, self.features)
            for each in (defaults if text == DEFAULT_FEATURES else [text])
        ]

    def feature_model(self) -> list[Feature]:
        """Its features, each once."""
        origins = SYSTEMS[self.system].origins
        return list(dict.fromkeys(parse_feature(text, origins) for text in self.feature_texts()))

    def columns(self) -> tuple[str, ...]:
        """The input columns that its features read."""
        if not self.has_transitions:
            return "form", self.tags
        read = {atom.column for feature in self.feature_model() for atom in feature}
        return tuple(name for name in ATTRIBUTES if name in read)

    @property
    def fingerprint(self) -> dict[str, Any]:
        """Every setting, with the default features written out."""
        features = self.feature_texts() if self.has_transitions else []
        return self.model_dump(mode="json") | {"features": features}

    def anonymous(self) -> Self:
        """Without the name and group, which change nothing that it computes."""
        preset = self.named(self.system)
        return self.model_copy(update={"name": preset.name, "group": preset.group})

    @model_validator(mode="before")
    @classmethod
    def _fill_in(cls, values: Any) -> Any:
        if isinstance(values, str):
            return dict(cls.named(values))
        if not isinstance(values, Mapping) or not isinstance(values.get("system"), str):
            return values
        implied = {
            "group": _group_of(values["system"]),
            "root": "none" if values.get("allow_root") is False else "left",
            "allow_root": values.get("root", "left") == "left",
        }
        return {**implied, **values}

    @field_validator("root_label")
    @classmethod
    def _fits_a_cell(cls, label: str | None) -> str | None:
        if label is not None and (not label or label != label.strip() or not label.isprintable()):
            raise ArcbiasError(f'should be a label such as "root", not {label!r}')
        return label

    @model_validator(mode="after")
    def _hold_together(self) -> Self:
        if self.allow_root != (self.root == "left"):
            raise ArcbiasError(
                f'root = "{self.root}" and allow_root = {str(self.allow_root).lower()} contradict'
                " each other; give just one of them"
            )
        if self.has_transitions == (self.group == CONTROL):
            raise ArcbiasError(f'the group "{CONTROL}" is for {MST}, which can be in no other')
        if not self.has_transitions:
            if others := sorted(self.model_dump(exclude_defaults=True).keys() - _MST_KEYS):
                raise ArcbiasError(f"{MST} has no option {others[0]}; only root and tags")
            return self
        for option, neutral in OPTIONS.items():
            if getattr(self, option) != neutral and option not in SYSTEMS[self.system].options:
                owners = ", ".join(name for name in SYSTEMS if option in SYSTEMS[name].options)
                fixed = ", so its root is on the left" if option == "allow_root" else ""
                raise ArcbiasError(f"{self.system} has no option {option}{fixed}; only {owners}")
        if self.root == "right" and self.covered_roots != "none":
            raise ArcbiasError('covered_roots has no effect with root = "right"; leave it out')
        self.feature_model()
        return self


def _group_of(system: str) -> str:
    if system == MST:
        return CONTROL
    return "projective" if system_named(system).projective else "non-projective"
