import sys
import tempfile
from importlib import import_module
from pathlib import Path

BENCHMARKS = (
    "features",
    "waiting",
    "reader",
    "sentences",
    "search",
    "scoring",
    "walks",
    "exact",
    "parser",
    "scaling",
    "workers",
    "release",
    "optimizer",
    "experiments",
    "comparing",
)
ONLY_BY_NAME = ("learners", "neural", "encodings", "text", "pipeline", "audit", "corpus")


def main(names):
    known = BENCHMARKS + ONLY_BY_NAME
    if strangers := set(names) - set(known):
        sys.exit(f"unknown benchmark {strangers.pop()!r}; choose from: {', '.join(known)}")
    missed = 0
    for name in names:
        print(name, flush=True)
        with tempfile.TemporaryDirectory() as scratch:
            for figure in import_module(f"tests.benchmarks.{name}").run(Path(scratch)):
                verdict = figure.target and f"{figure.target}: {'met' if figure.met else 'MISSED'}"
                print(f"  {figure.what:<58}{figure.measured:>22}   {verdict}".rstrip(), flush=True)
                missed += not figure.met
    sys.exit(1 if missed else 0)


if __name__ == "__main__":
    main(" ".join(sys.argv[1:]).replace(",", " ").split() or BENCHMARKS)
