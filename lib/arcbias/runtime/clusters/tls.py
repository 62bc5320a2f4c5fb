"""TLS in which one broken connection does not break the next.

With a recent OpenSSL, such as conda's, Python leaves a connection's "broken pipe" in the thread's
queue of errors, and then raises it for whichever connection the thread reads next. Dask serves all
its connections from one thread, and its workers come and go.
"""

import ssl
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from distributed import Security


def _forgetting_errors(method: Callable[..., Any]) -> Callable[..., Any]:
    def call(socket: ssl.SSLSocket, *arguments: Any, **keywords: Any) -> Any:
        try:
            return method(socket, *arguments, **keywords)
        except OSError as error:
            if not isinstance(error, ssl.SSLError):
                # Python has no call that only empties the queue. This one does so as it fails.
                with suppress(ssl.SSLError):
                    ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT).set_ciphers("none at all")
            raise

    return call


class Socket(ssl.SSLSocket):
    read = _forgetting_errors(ssl.SSLSocket.read)
    send = _forgetting_errors(ssl.SSLSocket.send)
    do_handshake = _forgetting_errors(ssl.SSLSocket.do_handshake)


class Tls(Security):
    """Dask's settings for TLS, with sockets of that kind."""

    def __init__(self, **settings: Any) -> None:
        Security.__init__(self, **settings)

    def get_connection_args(self, role: str) -> dict[str, Any]:
        return _with_own_sockets(Security.get_connection_args(self, role))

    def get_listen_args(self, role: str) -> dict[str, Any]:
        return _with_own_sockets(Security.get_listen_args(self, role))


def _with_own_sockets(arguments: dict[str, Any]) -> dict[str, Any]:
    if context := arguments["ssl_context"]:
        context.sslsocket_class = Socket
    return arguments
