"""Has a batch of files read by a worker, at the cost of only the file that kills it."""

import errno
import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from tiepoint.engine.evidence import reasons
from tiepoint.engine.evidence.items import Hashes
from tiepoint.engine.store.readings import NOT_ANALYSED, NewPicture, Part, Reading
from tiepoint.engine.tuning import Profile
from tiepoint.engine.workers import WorkerDiedError, Workers, patience

MOST_HELD_PICTURES = 256  # of one container; more go to the catalog while it is still being read
# These lie in the circumstances and not in a file's bytes, so a rescan tries again.
SYSTEM_REASONS = [os.strerror(code).lower() for code in errno.errorcode]
PASSING_REASONS = (reasons.NEEDS_VIDEO, reasons.OUT_OF_MEMORY, NOT_ANALYSED, *SYSTEM_REASONS)

File = tuple[str | bytes, int]  # a path or the bytes themselves, and their number


@dataclass(frozen=True)
class BatchReader:
    workers: Workers
    profile: Profile
    catalog: Path | None = None  # where the worker looks up what is known; out of reach on a cluster
    unload: Callable[[Sequence[NewPicture]], None] | None = None

    def read(self, files: Sequence[File]) -> list[Reading]:
        readings: list[Reading] = []
        suspect = None
        while (start := len(readings)) < len(files):
            readings.append(Reading())
            try:
                self._collect(files[start:], readings)
            except WorkerDiedError as death:
                if death.hung or suspect == len(readings):
                    readings[-1].parts.append(Part("", reason=str(death)))
                    readings[-1].settled = False
                else:  # a worker may die for another's fault, as when memory runs short, so the file gets a second
                    suspect = len(readings)
                    readings.pop()
        return readings

    def _collect(self, files: Sequence[File], readings: list[Reading]) -> None:
        """Fill in the last of `readings`, and add one for each further file."""
        end = len(readings) - 1 + len(files)
        timed = [(source, patience(n_bytes)) for source, n_bytes in files]
        for item in self.workers.stream(_extract, timed, self.profile, self.catalog):
            reading = readings[-1]
            match item:
                case Hashes():
                    reading.hashes = item
                case NewPicture():
                    reading.pictures.append(item)
                    if self.unload and len(reading.pictures) >= MOST_HELD_PICTURES:
                        self.unload([picture for held in readings for picture in held.pictures])
                        for held in readings:
                            held.pictures.clear()
                case Part():
                    reading.parts.append(item)
                    if item.reason and item.reason.startswith(PASSING_REASONS):
                        reading.settled = False
                case None if len(readings) < end:
                    readings.append(Reading())


def _extract(
    files: Sequence[tuple[str | bytes, float]], profile: Profile, catalog: Path | None
) -> Iterator[Hashes | NewPicture | Part | None]:
    from tiepoint.engine.indexing.extraction import extract  # only the worker pays for decoders and kernels

    return extract(files, profile, catalog)
