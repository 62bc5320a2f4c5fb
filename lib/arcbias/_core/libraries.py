"""The libraries that are installed: their versions, and what they offer to arcbias."""

from functools import cache
from importlib.metadata import PackageNotFoundError, entry_points, version

from arcbias._core.errors import ArcbiasError, cause_of


@cache
def installed_version(name: str) -> str | None:
    try:
        return version(name)
    except PackageNotFoundError:
        return None


def installed_names(group: str) -> list[str]:
    """Those of a group of entry points."""
    return sorted(entry_points(group=group).names)


def installed(group: str, name: str) -> object:
    try:
        return entry_points(group=group)[name].load()
    except Exception as error:
        what = group.removeprefix("arcbias.").removesuffix("s")
        raise ArcbiasError(
            f"the installed {what} {name} does not load: {cause_of(error)}"
        ) from None
