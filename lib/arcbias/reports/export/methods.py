"""The paragraph on a run's method as LaTeX, and the works that it cites."""

from collections.abc import Sequence
from importlib.resources import files

from arcbias.drawing.latex import prose
from arcbias.engine.methods import CITATION, cite, on_the_data, on_the_parsers
from arcbias.engine.stored_run import StoredRun
from arcbias.studies.registry import WITHOUT_A_JOB


def methods_and_references(run: StoredRun, own: Sequence[str] | None) -> tuple[str, str]:
    """`own` are the study's sentences. The BibTeX is for just what is cited."""
    version, study = run.manifest["versions"]["arcbias"], run.job["study"]
    sentences = [f"We ran the study {study} of arcbias {version}{cite('arcbias')}."]
    if study in WITHOUT_A_JOB:
        sentences += own or ()
    else:
        own = list(on_the_parsers(run)) if own is None else own
        sentences += [*on_the_data(run), *own, f"The random seed was {run.job['seed']}."]
    bibliography = files(__package__).joinpath("references.bib").read_text("utf-8").strip()
    entries = {
        each.partition("{")[2].partition(",")[0]: each for each in bibliography.split("\n\n")
    }
    cited: set[str] = set()

    def as_latex(sentence: str) -> str:
        parts = CITATION.split(sentence)
        cited.update(key for keys in parts[1::2] for key in keys.split(","))
        return "".join(
            rf"~\cite{{{part}}}" if place % 2 else " " * part.startswith(" ") + prose(part)
            for place, part in enumerate(parts)
        )

    text = "\n".join(map(as_latex, sentences))
    references = "\n\n".join(entry for key, entry in entries.items() if key in cited)
    return (
        f"\\begin{{sloppypar}}\n{text}\n\\end{{sloppypar}}\n",
        references.replace("VERSION", version) + "\n",
    )
