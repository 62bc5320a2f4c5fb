"""Dask imports this into each worker that arcbias starts."""

import signal
import ssl
import tempfile

from distributed import Worker

from arcbias.runtime.clusters.tls import Socket


def dask_setup(worker: Worker) -> None:
    # Ctrl-C reaches every process of the terminal, and it is the client that ends the workers.
    signal.signal(signal.SIGINT, lambda number, frame: None)
    # This folder is removed even if the worker is killed.
    tempfile.tempdir = worker.local_directory
    # A SLURM job's worker has made its own settings for TLS.
    ssl.SSLContext.sslsocket_class = Socket
