"""Run jobs in processes that stay alive between them. Most jobs take less time than importing their libraries."""

import atexit
import gc
import os
import pickle
import signal
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection, Pipe
from queue import Empty, LifoQueue

import psutil

PYTHON = sys.executable
ONE_THREAD = dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1"
)
# A worker that has grown past this ends with its job, which gives the memory back.
MOST_KEPT_MB = 800


class Worker:
    def __init__(self) -> None:
        self._connection, theirs = Pipe()
        with theirs:
            command = [PYTHON, "-P", "-m", __name__, str(theirs.fileno())]
            self._process = subprocess.Popen(command, pass_fds=[theirs.fileno()], env=os.environ | ONE_THREAD)

    def run(self, task: Callable[[], None]) -> tuple[int, bool]:
        """The task's exit status, and whether the worker takes another."""
        try:
            self._connection.send(task)
            return 0, self._connection.recv()
        except EOFError, OSError:
            return self._process.wait() or 1, False

    def stop(self) -> None:
        self._connection.close()
        self._process.wait()

    @property
    def is_alive(self) -> bool:
        return self._process.poll() is None


class Workers:
    """There are as many as Snakemake runs jobs at once. A job that fails takes only its own worker with it."""

    def __init__(self) -> None:
        self._idle = LifoQueue[Worker]()
        atexit.register(self.stop)

    def run(self, task: Callable[[], None]) -> int:
        """Returns its exit status."""
        status, is_kept = (worker := self._free_worker()).run(task)
        if is_kept:
            self._idle.put(worker)
        else:
            worker.stop()
        return status

    def _free_worker(self) -> Worker:
        with suppress(Empty):
            while not (worker := self._idle.get_nowait()).is_alive:
                worker.stop()
            return worker
        return Worker()

    def stop(self) -> None:
        while not self._idle.empty():
            self._idle.get().stop()


def _serve(connection: Connection) -> None:
    """Until the other end closes, as it does however Snakemake ends. Ctrl-C is a job's to report."""
    gc.set_threshold(20_000)  # Imports and figures make many objects, and few of them are garbage.
    during_jobs = signal.getsignal(signal.SIGINT)
    with suppress(EOFError, ConnectionError, KeyboardInterrupt):
        while True:
            signal.signal(signal.SIGINT, signal.SIG_IGN)
            pickled = connection.recv_bytes()
            signal.signal(signal.SIGINT, during_jobs)
            pickle.loads(pickled)()
            connection.send(psutil.Process().memory_info().rss < MOST_KEPT_MB * 1e6)
    os._exit(0)  # Every file is closed, and taking the libraries down would take as long as a small job.


if __name__ == "__main__":
    _serve(Connection(int(sys.argv[1])))
