"""What a dry run says."""

from pathlib import Path

from dask.utils import format_time

from arcbias._core.costs import GIB
from arcbias._core.errors import counted
from arcbias._core.terminal import paragraph, text_table
from arcbias.engine.execution import Preview
from arcbias.runtime.estimate import Estimate


def describe_preview(preview: Preview, out: Path) -> str:
    parts = [text_table(preview.outline), text_table(preview.tasks)]
    if preview.estimate:
        parts.append(_describe_estimate(preview.estimate))
    if not preview.is_complete:
        parts.append("More tasks follow, which depend on the results of these and are not counted.")
    return "\n\n".join([*parts, f"Dry run: nothing was written to {out}"])


def _describe_estimate(estimate: Estimate) -> str:
    time = (
        f"Estimated time: {format_time(estimate.seconds)} on {counted(estimate.cores, 'core')}"
        f" ({format_time(estimate.cpu_seconds)} of CPU), without the wait for workers or the report"
    )
    memory = (
        f"Estimated memory: {estimate.memory / GIB:.1f} GiB for the worker with the largest task,"
        f" {estimate.largest}"
    )
    return f"{paragraph(time)}\n{paragraph(memory)}"
