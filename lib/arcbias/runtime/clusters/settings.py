"""Cluster files: TOML that says where a run's workers are."""

import re
from pathlib import Path
from typing import Annotated, Any, Literal, Self, TypeGuard

from pydantic import AfterValidator, BeforeValidator, Field, StrictInt, model_validator

from arcbias._core.costs import GIB, MIB
from arcbias._core.errors import ArcbiasError, unknown
from arcbias._core.settings import Settings, read_toml

IDLE_WORKER = 450 * MIB
"""What a worker takes with its libraries and kernels loaded, and a small task under way."""
_MEMORY_PER_WORKER = 2 * GIB
_MOST_JOBS = 1000
_ADDRESS = re.compile(r"(?:(?:tcp|tls)://)?(?:[\w.-]+|\[[0-9a-fA-F:]+\]):\d{1,5}")


def _in_bytes(text: Any) -> int:
    """As in SLURM, `8G` and `8GB` mean 8 GiB."""
    if not (match := re.fullmatch(r"(\d+(?:\.\d+)?) *([MGT])(?:i?B)?", str(text).strip(), re.I)):
        raise ArcbiasError(f'should be a size with its unit, such as "8GiB", not {text!r}')
    if (size := float(match[1]) * MIB * 1024 ** "MGT".index(match[2].upper())) < GIB:
        raise ArcbiasError(f"should be at least 1GiB, not {text!r}")
    return int(size)


def _own_cores() -> int:
    from dask.system import CPU_COUNT

    return int(CPU_COUNT)


def _few_enough(workers: int) -> int:
    """Each is a process of some 450 MiB, and more than one for each core gains nothing."""
    if workers > 16 and workers > (most := max(16, 4 * _own_cores())):
        raise ArcbiasError(f"should be at most {most} on this machine, not {workers}")
    return workers


def _wall_time(value: Any) -> str:
    """TOML takes `04:00:00` without quotes for a time of day, which reads the same."""
    if not re.fullmatch(r"(?:\d+-)?\d+(?::\d+){0,2}", text := str(value).strip()):
        raise ArcbiasError(f'should be a time as SLURM writes it, such as "04:00:00", not {text!r}')
    return text


def _one_line(text: str) -> str:
    if not text.isprintable():
        raise ArcbiasError(f"should be one line of text, not {text!r}")
    return text


def _lines(value: Any) -> Any:
    return value.splitlines() if isinstance(value, str) else value


def _scheduler_address(text: str) -> str:
    if not _ADDRESS.fullmatch(text):
        raise ArcbiasError(f"should be like tls://host:8786, not {text!r}")
    return text


Positive = Annotated[StrictInt, Field(ge=1)]
Memory = Annotated[int, BeforeValidator(_in_bytes)]
Line = Annotated[str, AfterValidator(_one_line)]


class Local(Settings):
    """Single-threaded worker processes on this machine."""

    kind: Literal["local"] = "local"
    workers: Annotated[Positive, AfterValidator(_few_enough)] | None = None
    """By default, one for each core. The limit is 16, or four for each core if that is more."""
    memory: Memory | None = None
    """For all workers together, such as `"8G"`, in powers of 1,024. By default, the machine's."""

    @property
    def all_memory(self) -> int:
        from distributed.system import MEMORY_LIMIT

        return self.memory or MEMORY_LIMIT

    @property
    def memory_for_tasks(self) -> int:
        return max(1, self.all_memory - self.slots * IDLE_WORKER)

    @property
    def slots(self) -> int:
        """The tasks that can run at once: one for each core, as far as the memory goes."""
        return self.workers or max(1, min(_own_cores(), self.all_memory // _MEMORY_PER_WORKER))

    @property
    def cores(self) -> int:
        """The threads that its tasks may keep busy together."""
        return max(self.workers or 1, _own_cores())


class Slurm(Settings):
    """One worker in each job: with more, dask-jobqueue does not replace a job that has ended."""

    kind: Literal["slurm"] = "slurm"
    workers: Annotated[Positive, Field(le=_MOST_JOBS)] = 16
    """The most SLURM jobs at once, up to 1,000."""
    cores: Positive = 1
    """For each job, which runs one task on each."""
    gpus: Annotated[StrictInt, Field(ge=0)] = 0
    """For each job. A training takes a card and a core, so there can be no more than `cores`."""
    memory: Memory = 16 * GIB
    """For each job, such as `"16G"`, which is the default."""
    walltime: Annotated[str, BeforeValidator(_wall_time)] = "04:00:00"
    """Each job's time limit."""
    partition: Line | None = None
    """The set of nodes that the jobs queue for."""
    account: Line | None = None
    """The account that they are charged to."""
    prologue: Annotated[list[str], BeforeValidator(_lines)] = Field(default_factory=list)
    """Shell lines that each job runs first, such as `module load java`."""
    directives: list[Line] = Field(default_factory=list)
    """Further options for `sbatch`, such as `"--qos=long"`."""
    python: Line | None = None
    """The interpreter on the nodes. By default, the one that runs arcbias."""
    host: Line | None = None
    """The address at which the nodes reach the machine on which you start the run."""
    interface: Line | None = None
    """Or the network interface by which they do, such as `"ib0"`."""

    @property
    def slots(self) -> int:
        return self.workers * self.cores

    @property
    def memory_for_tasks(self) -> int:
        """Of one job."""
        return self.memory - IDLE_WORKER

    @model_validator(mode="after")
    def _leaves_no_card_idle(self) -> Self:
        if self.gpus > self.cores:
            raise ArcbiasError(
                f"gpus = {self.gpus} would leave a card idle: a training takes one card and one"
                f" core, and a job has cores = {self.cores}. For more cards, ask for more workers"
            )
        return self


class Running(Settings):
    """A scheduler that someone else has started."""

    kind: Literal["running"] = "running"
    address: Annotated[str, AfterValidator(_scheduler_address)]
    """The scheduler's, such as `"tls://HOST:8786"`."""
    tls_ca_file: Path | None = None
    """The authority's certificate. Paths start from the cluster file's folder."""
    tls_cert: Path | None = None
    """Your certificate. Without these three keys, Dask's configuration applies."""
    tls_key: Path | None = None
    """Your private key."""


Cluster = Local | Slurm | Running
_KINDS: dict[str, type[Cluster]] = {"local": Local, "slurm": Slurm, "running": Running}


def is_this_thread(cluster: Cluster) -> TypeGuard[Local]:
    """Whether it is one local worker, which needs no process of its own."""
    return isinstance(cluster, Local) and cluster.slots == 1


def cluster_named(name: str | None, workers: int | None = None) -> Cluster:
    """The cluster of `--cluster FILE|ADDRESS` and `--workers`."""
    override = {} if workers is None else {"workers": workers}
    if name is None:
        return Local.checked(override)
    file = Path(name).expanduser()
    if file.is_file():
        values = read_toml(file)
    elif _ADDRESS.fullmatch(name):
        values = {"kind": "running", "address": name}
    else:
        raise ArcbiasError(
            f"--cluster {name}: no such file, and not a scheduler's address like tls://host:8786"
        )
    try:
        if (kind := str(values.get("kind", "")).lower()) not in _KINDS:
            raise unknown("kind", kind, _KINDS) if kind else _no_kind()
        if kind == "running" and workers:
            raise ArcbiasError("a running scheduler has its own workers; leave out --workers")
        for key in values.keys() & {"tls_ca_file", "tls_cert", "tls_key"}:
            values[key] = file.parent / Path(str(values[key])).expanduser()
        return _KINDS[kind].checked({**values, "kind": kind, **override})
    except ArcbiasError as error:
        raise ArcbiasError(f"{name}: {error}") from None


def _no_kind() -> ArcbiasError:
    return ArcbiasError(f"kind: must be given; choose from: {', '.join(_KINDS)}")
