"""Has batches read on a Dask cluster. Its workers run the same reader as this machine does, on bytes sent to them."""

import threading
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from tiepoint.engine.coding.codebooks import codebook_hash
from tiepoint.engine.errors import SettingError, TiepointError
from tiepoint.engine.evidence import formats
from tiepoint.engine.indexing.batches import BatchReader, File
from tiepoint.engine.store.readings import Reading
from tiepoint.engine.tuning import Profile
from tiepoint.engine.workers import Workers

MOST_SENT_BYTES = 64 << 20  # a larger file, such as a film or an archive, is read where it lies
CONNECT_SECONDS = 10
THIS_MACHINE = {"localhost", "127.0.0.1", "::1"}


class Cluster:
    """What need not or cannot travel is read by `local`, in at most `local_jobs` workers."""

    def __init__(self, address: str, local: BatchReader, local_jobs: int) -> None:
        self._client = _connect(address)
        self._local, self._local_turns = local, threading.Semaphore(local_jobs)
        # Twice the cluster's threads, so that one batch travels while another is read.
        self.capacity = max(2 * sum(self._client.nthreads().values()), local_jobs)

    def read(self, files: Sequence[File]) -> list[Reading]:
        sent = {place: data for place, file in enumerate(files) if (data := _to_send(file))}
        readings = dict(zip(sent, self._send([*sent.values()]), strict=False)) if sent else {}
        if kept := [place for place in range(len(files)) if place not in readings]:
            with self._local_turns:
                readings |= zip(kept, self._local.read([files[place] for place in kept]), strict=True)
        return [readings[place] for place in range(len(files))]

    def close(self) -> None:
        self._client.close()

    def _send(self, contents: Sequence[bytes]) -> Sequence[Reading]:
        """Gives nothing for a batch to which Dask has lost several workers, so that it is read here."""
        from distributed import KilledWorker

        try:
            task = self._client.submit(_read_remotely, contents, self._local.profile, _makings(), pure=False)
            return list(task.result())
        except KilledWorker:
            return []
        except Exception as error:  # a lost scheduler shows as several kinds, and a worker may raise any
            raise TiepointError(f"The cluster failed, and the work so far is kept. {error}") from error


def check_address(address: str) -> None:
    parts = urlsplit(address if "://" in address else f"tcp://{address}")
    if parts.scheme != "tls" and parts.hostname not in THIS_MACHINE:
        raise SettingError(f"Evidence is sent to another machine only over TLS, so {address} must start with tls://.")


def _connect(address: str) -> Any:
    check_address(address)
    try:
        from distributed import Client
    except ImportError:
        raise TiepointError("Indexing on a cluster needs the cluster extra: install tiepoint[cluster].") from None
    try:
        client: Any = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)  # type: ignore[no-untyped-call]
    except (OSError, TypeError, ValueError) as error:  # the second is Dask's answer to TLS without certificates
        raise TiepointError(f"The scheduler at {address} cannot be used: {error}") from error
    if not client.nthreads():
        client.close()
        raise TiepointError(f"The scheduler at {address} has no workers. Start some, then try again.")
    return client


def _to_send(file: File) -> bytes | None:
    """A file's bytes, unless it is large, or unreadable, or neither a picture nor a container."""
    source, n_bytes = file
    if isinstance(source, bytes) or n_bytes > MOST_SENT_BYTES:
        return None
    with suppress(OSError):  # the local reader will meet the same error, and word it
        if Path(source).is_file():
            with Path(source).open("rb") as stream:
                head = stream.read(formats.HEAD_BYTES)
                return head + stream.read() if formats.sniff(head) else None
    return None


@cache
def _makings() -> tuple[str, str]:
    """All that must be equal for two machines to make the same codes."""
    return version("tiepoint"), codebook_hash()


@cache
def _workers() -> Workers:
    return Workers()


def _read_remotely(contents: Sequence[bytes], profile: Profile, makings: tuple[str, str]) -> list[Reading]:
    if makings != _makings():
        raise TiepointError(f"A worker of the cluster has another Tiepoint than this one. Install {makings[0]} on all.")
    return BatchReader(_workers(), profile).read([(data, len(data)) for data in contents])
