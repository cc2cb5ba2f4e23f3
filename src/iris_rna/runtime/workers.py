"""Executors: processes that die alone, this process, and a Dask cluster."""

import os
import signal
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, Executor, Future, ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any

from iris_rna.runtime.errors import IrisError

ONE_THREAD = dict.fromkeys(("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS"), "1")
CONNECT_SECONDS = 15


def _serve(parent: int) -> None:
    """Leave Ctrl-C to the parent, and never outlive it."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


class SeparateProcesses(Executor):
    """A pool of one process per slot: in a shared pool, one killed worker fails every task."""

    def __init__(self, count: int) -> None:
        self._threads, self._lock = ThreadPoolExecutor(count), threading.Lock()
        self._pools: dict[int, Any] = {}
        self._closed = False

    def _run(self, function: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
        from loky import ProcessPoolExecutor

        slot = threading.get_ident()
        try:
            with self._lock:
                if self._closed:
                    raise RuntimeError("the executor was shut down")
                if slot not in self._pools:
                    self._pools[slot] = ProcessPoolExecutor(
                        1, initializer=_serve, initargs=(os.getpid(),), env=ONE_THREAD
                    )
                future = self._pools[slot].submit(function, *args, **kwargs)
            return future.result()
        except BrokenExecutor:
            with self._lock:
                self._pools.pop(slot).shutdown(wait=False, kill_workers=True)
            raise

    def submit(self, function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Future:
        return self._threads.submit(self._run, function, *args, **kwargs)

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        """Tasks that still run are killed."""
        with self._lock:
            self._closed = True
            pools = list(self._pools.values())
        for pool in pools:
            pool.shutdown(wait=wait, kill_workers=True)
        self._threads.shutdown(wait=False, cancel_futures=True)


class ThisProcess(Executor):
    def submit(self, function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Future:
        future: Future = Future()
        try:
            future.set_result(function(*args, **kwargs))
        except Exception as error:
            future.set_exception(error)
        return future


@contextmanager
def dask_executor(address: str) -> Iterator[Executor]:
    try:
        from distributed import Client
    except ImportError:
        raise IrisError(
            '--scheduler needs Dask. Install IRIS with its extra: pip install ".[cluster]"'
        ) from None
    try:
        client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise IrisError(
            f"No Dask scheduler answers at {address} ({error}). Check the address."
        ) from None
    with client:
        yield client.get_executor(pure=False)
