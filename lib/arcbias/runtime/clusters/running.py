"""Use a scheduler that is already running."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

from distributed import Client, Security
from distributed.comm.addressing import get_address_host

from arcbias._core.errors import ArcbiasError
from arcbias.runtime.clusters.budget import Budget
from arcbias.runtime.clusters.connection import Connection, is_loopback
from arcbias.runtime.clusters.settings import Running
from arcbias.runtime.clusters.tls import Tls

_SECONDS_TO_CONNECT = 10

log = logging.getLogger(__name__)


@contextmanager
def connect(settings: Running) -> Iterator[Connection]:
    address = _with_scheme(settings)
    if address.startswith("tcp://") and not is_loopback(get_address_host(address)):
        log.warning("%s has no TLS: whoever reaches it can run code as its owner", address)
    try:
        client = Client(
            address, timeout=_SECONDS_TO_CONNECT, security=_security(settings), set_as_default=False
        )
    except (OSError, RuntimeError, TypeError, ValueError) as error:
        needs = (
            "; TLS needs tls_ca_file, tls_cert and tls_key" if "ssl" in str(error).lower() else ""
        )
        raise ArcbiasError(f"no scheduler answers at {address}: {error}{needs}") from None
    with client:
        if not client.nthreads():
            log.info("Waiting for the scheduler at %s to get a worker", address)
        yield Connection(client, Budget(), partial(_supervise, client, address))


def _with_scheme(settings: Running) -> str:
    address = settings.address
    if "://" in address:
        return address
    if settings.tls_ca_file or settings.tls_cert:
        return f"tls://{address}"
    if not is_loopback(get_address_host(address)):
        raise ArcbiasError(
            f"{address} is on another machine, and without TLS your data and code would travel in"
            f" the open. Write tls://{address} or, if you trust the network, tcp://{address}"
        )
    return f"tcp://{address}"


def _supervise(client: Client, address: str) -> None:
    if client.status != "running":
        raise ArcbiasError(f"lost the scheduler at {address}")


def _security(settings: Running) -> Security:
    """What the file does not give comes from Dask's own configuration."""
    files = {
        "tls_ca_file": settings.tls_ca_file,
        "tls_client_cert": settings.tls_cert,
        "tls_client_key": settings.tls_key,
    }
    return Tls(**{key: str(file) for key, file in files.items() if file})
