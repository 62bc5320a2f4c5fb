"""Get what an address holds."""

import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from threading import Thread
from typing import BinaryIO

from arcbias._core.errors import ArcbiasError, public_address, without_secrets

LEAST_BYTES, IN_SECONDS = 30_000, 30
"""A transfer that is slower than this is given up."""
_CHUNK = 1 << 13
_RETRIES = 3
_PASSING_FAULTS = (408, 429, 500, 502, 503, 504)


class _Transfer:
    """It runs in a thread of its own, as a socket's timeout starts again with every byte."""

    def __init__(self, address: str, target: BinaryIO) -> None:
        self.size = self.total = 0
        self.is_given_up = False
        self.outcome: Future[None] = Future()
        Thread(target=self._run, args=(address, target), daemon=True).start()

    def _run(self, address: str, target: BinaryIO) -> None:
        try:
            self._copy(address, target)
        except Exception as error:
            self.outcome.set_exception(error)
        else:
            self.outcome.set_result(None)

    def _copy(self, address: str, target: BinaryIO) -> None:
        from requests import Session
        from requests.adapters import HTTPAdapter
        from urllib3 import Retry

        retry = Retry(
            _RETRIES, backoff_factor=0.5, status_forcelist=_PASSING_FAULTS, raise_on_status=False
        )
        with Session() as session:
            for scheme in ("http://", "https://"):
                session.mount(scheme, HTTPAdapter(max_retries=retry))
            with session.get(address, stream=True, timeout=2 * IN_SECONDS) as response:
                response.raise_for_status()
                length = response.headers.get("Content-Length", "")
                self.total = int(length) if length.isdecimal() else 0
                for chunk in response.iter_content(_CHUNK):
                    if self.is_given_up:
                        return
                    self.size += target.write(chunk)


def transfer(
    address: str, target: BinaryIO, show: Callable[[float | None, str], None] = lambda *_: None
) -> None:
    from requests import RequestException

    going = _Transfer(address, target)
    try:
        _follow(going, show)
    except (RequestException, TimeoutError) as error:
        cause = without_secrets(_cause(error))
        raise ArcbiasError(f"could not get {public_address(address)}: {cause}") from None
    finally:
        going.is_given_up = True
    show(1, f"{going.size / 1e6:,.1f} MB")


def _follow(going: _Transfer, show: Callable[[float | None, str], None]) -> None:
    since, had = time.monotonic(), 0
    while not wait([going.outcome], timeout=0.2).done:
        share = min(going.size / going.total, 0.99) if going.total else None
        show(share, f"{going.size / 1e6:,.1f} MB")
        if going.size - had >= LEAST_BYTES:
            since, had = time.monotonic(), going.size
        elif time.monotonic() - since > IN_SECONDS:
            raise TimeoutError
    going.outcome.result()


def _cause(error: BaseException) -> str:
    from requests.exceptions import ChunkedEncodingError, HTTPError

    if isinstance(error, TimeoutError):
        return f"too slow: under {LEAST_BYTES / IN_SECONDS:,.0f} bytes a second for {IN_SECONDS} s"
    if isinstance(error, ChunkedEncodingError):
        return "the download was cut short; try again"
    if isinstance(error, HTTPError) and error.response is not None:
        return f"the server says {error.response.status_code} {error.response.reason}"
    while deeper := error.__cause__ or error.__context__:
        error = deeper
    return f"no answer ({error})"
