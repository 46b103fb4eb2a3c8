"""Child processes that run generators, so that a crash, a hang or a glut of memory costs one task.

A process pool returns a result only at the end. Here each item comes back as it is made, so the parent knows which
file killed a worker, a long document is timed by the page, and an archive's pictures never pile up in memory.
"""

import faulthandler
import gc
import os
import pickle
import subprocess
import sys
import threading
import traceback
from collections.abc import Callable, Generator, Iterator
from contextlib import suppress
from typing import IO, Any, Self, TypeVar, cast

from tiepoint.engine.errors import StoppedError, UnreadableError

Item = TypeVar("Item")

MOST_MEMORY = 8 << 30  # bytes a worker; several times what a 200 MP photograph needs
SILENT_SECONDS = 120  # allowed between two pictures of a file
SLOWEST_READING = 10e6  # bytes a second; hashing a large file is silent too, so it earns more time
COLLECT_EVERY = 20_000  # new objects; importing numba makes so many that Python's default costs 0.1 s
KEPT_BLOCK = 30 << 20  # bytes
WATCHDOG_EXIT = 1  # the status with which faulthandler ends a process
# The workers are the parallelism, and more threads in each would only fight over the cores.
ONE_THREAD = dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS", "OPENCV_FOR_THREADS_NUM"),
    "1",
)


class WorkerDiedError(UnreadableError):
    """A worker ended in the middle of a task."""

    def __init__(self, status: int) -> None:
        self.hung = status == WATCHDOG_EXIT
        super().__init__("the decoder stopped responding" if self.hung else "the decoder crashed or ran out of memory")


class Workers:
    """Starts a process when none is idle, and keeps it for the next task. Any thread may use it."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._everyone: set[subprocess.Popen[bytes]] = set()
        self._idle: list[subprocess.Popen[bytes]] = []
        self._closed = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def stream(self, task: Callable[..., Iterator[Item]], *arguments: object) -> Generator[Item, None, None]:
        """Yield what `task(*arguments)` yields in a worker, and raise what it raises."""
        process = self._borrow()
        requests, replies = cast(IO[bytes], process.stdin), cast(IO[bytes], process.stdout)
        try:
            _send(requests, (task, arguments))
            while not isinstance(reply := pickle.load(replies), BaseException):
                yield reply
        except (EOFError, OSError, pickle.UnpicklingError):
            status = process.wait()
            self._dismiss(process)
            raise (StoppedError() if self._closed else WorkerDiedError(status)) from None
        except BaseException:
            self._dismiss(process)
            raise
        if isinstance(reply, StopIteration):
            self._release(process)
        else:
            self._dismiss(process)
            raise reply

    def close(self) -> None:
        """End every worker at once. Tasks under way raise `StoppedError`."""
        with self._lock:
            self._closed = True
            idle, self._idle = self._idle, []
            for process in self._everyone:
                process.kill()
        for process in idle:
            self._dismiss(process)

    def _borrow(self) -> subprocess.Popen[bytes]:
        with self._lock:
            if self._closed:
                raise StoppedError
            self._idle = [process for process in self._idle if process.poll() is None]
            process = self._idle.pop() if self._idle else _start()
            self._everyone.add(process)
            return process

    def _release(self, process: subprocess.Popen[bytes]) -> None:
        with self._lock:
            if not self._closed:
                self._idle.append(process)
                return
        self._dismiss(process)

    def _dismiss(self, process: subprocess.Popen[bytes]) -> None:
        process.kill()
        with suppress(OSError), process:  # closes the pipes, one of which may hold what can no longer be sent
            pass
        with self._lock:
            self._everyone.discard(process)


def patience(n_bytes: int) -> float:
    """The seconds for which the decoder of a file may stay silent."""
    return SILENT_SECONDS + n_bytes / SLOWEST_READING


def watched(items: Iterator[Item], seconds: float) -> Iterator[Item]:
    """In a worker: end the process when the next item takes too long, even inside a library that holds the GIL."""
    while True:
        faulthandler.dump_traceback_later(seconds, exit=True, file=sys.__stderr__ or 2)
        try:
            item = next(items)
        except StopIteration:
            return
        finally:
            faulthandler.cancel_dump_traceback_later()
        yield item


def _start() -> subprocess.Popen[bytes]:
    return subprocess.Popen(
        # -P keeps the current folder, which may be evidence, off the path of imports.
        [sys.executable, "-P", "-c", f"import {__name__} as workers; workers.serve()"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        env=os.environ | ONE_THREAD | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
        start_new_session=True,  # Ctrl+C is for the parent to act on
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    )


def serve() -> None:
    """The life of a worker. It ends with its pipes, so it cannot outlive a parent that was killed."""
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # what a decoder prints must not reach the replies
    tune_memory()
    _limit_resources()
    while sys.stdin.buffer.peek(1):  # type: ignore[union-attr]
        try:
            task, arguments = pickle.load(sys.stdin.buffer)
            for item in task(*arguments):
                _send(replies, item)
            _send(replies, StopIteration())
        except Exception as error:
            error.add_note(traceback.format_exc())
            _send(replies, error)


def tune_memory() -> None:
    """For a process that is Tiepoint's own."""
    gc.set_threshold(COLLECT_EVERY)
    # Having freed so large a block, glibc keeps smaller ones, and need not fault their pages in again.
    bytes(KEPT_BLOCK)


def _limit_resources() -> None:
    if sys.platform == "linux":
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # a core dump would put pictures outside the case
        allowed, ceiling = resource.getrlimit(resource.RLIMIT_DATA)
        if allowed == resource.RLIM_INFINITY or allowed > MOST_MEMORY:
            resource.setrlimit(resource.RLIMIT_DATA, (MOST_MEMORY, ceiling))


def _send(pipe: IO[bytes], message: Any) -> None:
    pipe.write(pickle.dumps(message, pickle.HIGHEST_PROTOCOL))
    pipe.flush()
