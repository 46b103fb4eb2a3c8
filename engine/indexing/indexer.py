"""Scans a source, has its waiting files read on every core, and writes what comes back."""

import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import ExitStack
from dataclasses import asdict
from itertools import islice

from tiepoint.engine.indexing.batches import BatchReader, File
from tiepoint.engine.indexing.scanning import require_available, scan
from tiepoint.engine.progress import REPORT_EVERY, Meter
from tiepoint.engine.results import OnProgress
from tiepoint.engine.store import files, pictures, sources
from tiepoint.engine.store.audit import Action
from tiepoint.engine.store.catalog import Catalog
from tiepoint.engine.store.files import Waiting
from tiepoint.engine.store.lookups import CATALOG_NAME
from tiepoint.engine.store.readings import NewPicture, Reading
from tiepoint.engine.store.segments import Shelver
from tiepoint.engine.workers import Workers

# A batch is about a third of a second's work: the parent seldom wakes, and a stop loses little.
BATCH_FILES = 32
BYTES_LIKE_A_FILE = 300_000  # hashing and decoding this much costs what analysing one picture does
MOST_EFFORT = 100  # a huge file is as likely to be dismissed by its first bytes as to be read to its end
SHELVE_EVERY = 4096  # pictures; a search made while indexing builds the tables of the rest in memory


class Indexer:
    """One run of indexing, over any number of sources."""

    def __init__(
        self,
        catalog: Catalog,
        shelver: Shelver,
        jobs: int,
        scheduler: str | None,
        progress: OnProgress | None,
        stopped: Callable[[], bool],
    ) -> None:
        self._catalog, self._shelver, self._progress, self._stopped = catalog, shelver, progress, stopped
        self._jobs, self._scheduler = jobs, scheduler
        self._unshelved = 0
        self._shelving: Future[None] | None = None

    def run(self, source_ids: Sequence[int]) -> None:
        """Every source is listed before any is read, so that progress and coverage are those of the whole."""
        catalog = self._catalog
        for source_id in source_ids:
            require_available(catalog, source_id)
        with ExitStack() as self._running:
            self._background = self._running.enter_context(ThreadPoolExecutor(1))
            self._read_batch = self._start_readers()
            for source_id in source_ids:
                catalog.log(Action.SCAN_STARTED, source=source_id, root=sources.root(catalog.read(), source_id))
                scan(catalog, source_id, self._progress, self._stopped)
            efforts = {source: [_effort(file) for file in files.waiting(catalog, source)] for source in source_ids}
            n_files, effort = sum(map(len, efforts.values())), sum(map(sum, efforts.values()))
            meter = Meter(self._progress if n_files else None, "Reading files", n_files, effort=effort)
            for source_id in source_ids:
                self._read_waiting(source_id, sum(efforts[source_id]), meter)
                self._finish(source_id)
        if not self._stopped():
            Meter(self._progress, "Building the index", None)
            self._shelver.shelve()

    def _start_readers(self) -> Callable[[Sequence[File]], list[Reading]]:
        """What is entered last is left first, so that on a stop no thread is left waiting for a worker."""
        workers = Workers()
        local = BatchReader(workers, self._catalog.profile, self._catalog.folder / CATALOG_NAME, self._unload)
        read, cluster = local.read, None
        if self._scheduler:
            from tiepoint.engine.indexing.cluster import Cluster

            cluster = Cluster(self._scheduler, local, self._jobs)
            read, self._jobs = cluster.read, cluster.capacity
        self._executor = ThreadPoolExecutor(self._jobs)
        self._running.callback(self._executor.shutdown, cancel_futures=True)
        self._running.enter_context(workers)
        if cluster:
            self._running.callback(cluster.close)
        return read

    def _finish(self, source_id: int) -> None:
        catalog = self._catalog
        with self._shelver.lock, catalog.write() as db:
            stopped = self._stopped()
            if not (stopped or sources.is_sealed(db, source_id)):
                pictures.prune(db)
            counts, inventory = sources.seal(db, source_id, whole=not stopped)
            catalog.log(Action.SCAN_FINISHED, source=source_id, stopped=stopped, inventory=inventory, **asdict(counts))

    def _read_waiting(self, source_id: int, effort: float, meter: Meter) -> None:
        folder = os.fspath(sources.root(self._catalog.read(), source_id)).rstrip(os.sep) + os.sep
        batches = self._batches(files.waiting(self._catalog, source_id), effort)
        under_way: dict[Future[list[Reading]], list[Waiting]] = {}
        while not self._stopped():
            for batch in islice(batches, 2 * self._jobs - len(under_way)):
                paths = [(folder + os.fsdecode(file.path).replace("/", os.sep), file.n_bytes) for file in batch]
                under_way[self._executor.submit(self._read_batch, paths)] = batch
            if not under_way:
                return
            finished = wait(under_way, REPORT_EVERY, FIRST_COMPLETED).done
            done = [pair for future in finished for pair in zip(under_way.pop(future), future.result(), strict=True)]
            if done:
                self._record(source_id, done)
            meter.advance(len(done), sum(_effort(file) for file, _ in done))

    def _batches(self, waiting: Iterator[Waiting], effort_left: float) -> Iterator[list[Waiting]]:
        """They shrink towards the end, so that the workers finish together."""
        batch, effort = [], 0.0
        for file in waiting:
            batch.append(file)
            effort += _effort(file)
            if effort >= min(BATCH_FILES, effort_left / (4 * self._jobs)):
                yield batch
                batch, effort, effort_left = [], 0.0, effort_left - effort
        if batch:
            yield batch

    def _record(self, source_id: int, done: Sequence[tuple[Waiting, Reading]]) -> None:
        if not all(reading.settled for _, reading in done):
            require_available(self._catalog, source_id)  # files stay waiting when their drive is pulled out
        with self._catalog.write() as db:
            files.record(db, source_id, done)
        self._unshelved += sum(len(reading.pictures) for _, reading in done)
        if self._unshelved >= SHELVE_EVERY and (self._shelving is None or self._shelving.done()):
            if self._shelving:
                self._shelving.result()
            self._unshelved, self._shelving = 0, self._background.submit(self._shelver.shelve)

    def _unload(self, held: Sequence[NewPicture]) -> None:
        with self._catalog.write() as db:
            pictures.add(db, held)
            self._unshelved += len(held)


def _effort(file: Waiting) -> float:
    return min(1 + file.n_bytes / BYTES_LIKE_A_FILE, MOST_EFFORT)
