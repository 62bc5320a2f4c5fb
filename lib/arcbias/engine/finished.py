"""Open the file of a model that a job names among its algorithms."""

from functools import lru_cache

from arcbias._core.errors import ArcbiasError
from arcbias._core.user_code import UserFile
from arcbias.parsers.parser import Parser
from arcbias.pipeline.files import ModelFile
from arcbias.pipeline.loading import model_in
from arcbias.runtime.inputs import SourceFile


@lru_cache(128)
def parser_and_material(
    file: SourceFile, code: UserFile | None
) -> tuple[Parser, set[tuple[object, ...]]]:
    """Its settings, and each treebank and split that it learnt from or chose its epoch by."""
    key = "system" if code and code.value("PARSER") is None else "parser"
    try:
        model = model_in(ModelFile.of(file.path.read_bytes()), **{key: code and code.path})  # type: ignore[arg-type]
    except ArcbiasError as error:
        advice = str(error).partition(" Name its file with")
        hint = ' Name its file with the key code, as in { model = "FILE", code = "FILE.py" }'
        raise ArcbiasError(f"{file.path}: {advice[0]}{hint * bool(advice[1])}") from None
    return model.parser, {(each.treebank, each.split) for each in model.material}
