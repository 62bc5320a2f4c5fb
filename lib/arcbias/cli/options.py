"""The options that several commands share."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, BadParameter, Option

from arcbias._core.errors import unknown

ENCODING_HELP = "The encoding of the input files, such as cp1252 or utf-16."


def input_argument(meaning: str, metavar: str) -> Any:
    """A path to read, where `-` is standard input."""
    return Argument(help=meaning, metavar=metavar, parser=_input_path)


def _input_path(text: str) -> Path:
    return Path("/dev/stdin" if text == "-" else text)


def output_option(meaning: str) -> Any:
    """A file to write, where `-` is standard output."""
    return Option(help=meaning, metavar="FILE", parser=_output_path)


def _output_path(text: str) -> Path:
    return Path("/dev/stdout" if text == "-" else text)


def format_option(meaning: str, *names: str) -> Any:
    def checked(name: str) -> str:
        if name.lower() not in names:
            raise BadParameter(str(unknown("format", name, names)))
        return name.lower()

    return Option("--format", help=meaning, metavar="|".join(names), parser=checked)


Paths = Annotated[
    list[Path], input_argument("Files, treebank folders, releases or archives.", "PATH...")
]
SourceName = Annotated[
    str,
    Argument(
        help="A file, a treebank's folder, a release, a Parquet file or a run folder.",
        metavar="SOURCE",
    ),
]
Out = Annotated[Path | None, output_option("The file to write. Default: standard output.")]
Force = Annotated[
    bool, Option("--force", help="Replace the output file even if arcbias did not write it.")
]
Only = Annotated[list[str] | None, Option(help="Take just these treebanks.", metavar="NAME,NAME")]
JobName = Annotated[
    str, Argument(help="A shipped job, a job's TOML file, or a study's Python file.", metavar="JOB")
]
ParserName = Annotated[
    str | None,
    Option(
        help="builtin, maltparser, mst, a parser's Python file, or none to train nothing.",
        metavar="NAME|FILE",
    ),
]
ParserFile = Annotated[
    Path | None,
    Option(help="The Python file of the model's parser, if it is your own.", metavar="FILE"),
]
NoReport = Annotated[bool, Option("--no-report", help="Store the tables, and make no page.")]
Assignments = Annotated[
    list[str] | None,
    Option("--set", help="Override a job key with a TOML value.", metavar="KEY=VALUE"),
]
ClusterName = Annotated[
    str | None,
    Option(
        help="A cluster file, or a running scheduler's address. Default: this machine.",
        metavar="FILE|ADDRESS",
    ),
]
Workers = Annotated[
    int | None,
    Option(help="Worker processes, or SLURM jobs. Default: one per core.", min=1, metavar="N"),
]
CacheFolder = Annotated[
    Path | None,
    Option(
        help="Where downloads and tasks' files are kept. Default: your cache folder.", metavar="DIR"
    ),
]
SystemFile = Annotated[
    Path | None,
    Option(
        help="The Python file of the model's system or encoding, if it is your own.", metavar="FILE"
    ),
]
Preset = Annotated[
    str,
    Option(
        help="ud (labels cut at the colon), malteval (whole labels)"
        " or conll-x (whole labels, no punctuation).",
        metavar="NAME",
    ),
]
ByLine = Annotated[
    bool, Option("--by-line", help="In plain text, take each line as exactly one sentence.")
]
Tokenised = Annotated[
    bool,
    Option("--tokenised", help="The text has a sentence on each line, and spaces between tokens."),
]
Abbreviations = Annotated[
    Path | None,
    Option(help="One on each line. They stay whole, and end no sentence.", metavar="FILE"),
]
Keep = Annotated[
    bool, Option("--keep", help="Keep the input's annotation, and fill the rest to fit it.")
]
Replace = Annotated[bool, Option("--replace", help="Replace the input's annotation.")]
SingleRoot = Annotated[
    bool | None,
    Option(
        "--single-root/--no-single-root",
        help="Give each sentence one root. Default: yes, if the training trees had one.",
    ),
]
ModelName = Annotated[
    Path, Argument(help="A file from `arcbias train`.", metavar="MODEL", readable=False)
]
ModelSettings = Annotated[
    list[str] | None,
    Option("--set", help="A neural model's device, threads or encoder.", metavar="KEY=VALUE"),
]
Seed = Annotated[int, Option(help="The seed of the random choices.", min=0, metavar="N")]
Encoding = Annotated[str, Option(help=ENCODING_HELP, metavar="NAME")]
SkipBroken = Annotated[
    bool, Option("--skip-broken", help="Leave out broken sentences, and count them.")
]


def comma_separated(values: list[str] | None) -> list[str]:
    """The names in an option that may be repeated, and may hold several."""
    return [name.strip() for value in values or [] for name in value.split(",") if name.strip()]


def keys_and_values(assignments: list[str] | None) -> list[tuple[str, str]]:
    for assignment in assignments or []:
        if "=" not in assignment:
            raise BadParameter(f"{assignment!r} is not KEY=VALUE", param_hint="--set")
    parts = (assignment.partition("=") for assignment in assignments or [])
    return [(key.strip(), value.strip()) for key, _, value in parts]


def settings_in(assignments: list[str] | None) -> dict[str, Any]:
    """The keys of `--set`, each with its TOML value. A dot in a key reaches into a table."""
    from arcbias._core.settings import assign

    values: dict[str, Any] = {}
    for key, text in keys_and_values(assignments):
        assign(values, key, text)
    return values


def model_settings(
    assignments: list[str] | None, system: Path | None, parser: Path | None
) -> dict[str, Any]:
    """The keywords with which `arcbias.load` opens a model."""
    return {**settings_in(assignments), "system": system, "parser": parser}


def check_treatment(keep: bool, replace: bool) -> None:
    if keep and replace:
        raise BadParameter("give just one of --keep and --replace")


def treebank_names(only: list[str] | None) -> list[str]:
    names = comma_separated(only)
    if only and not names:
        raise BadParameter("no treebank is named", param_hint="--only")
    return names
