"""What Tiepoint refuses to read. Each limit lies well above what honest files need."""

from tiepoint.engine.arrays import Size
from tiepoint.engine.errors import UnreadableError

MOST_PIXELS = 400_000_000  # twice the largest phone and studio sensors
MOST_BYTES = 1 << 30  # for formats whose decoder needs the whole file in memory
MOST_NESTING = 8
MOST_PARTS = 1_000_000  # members, pages and frames in one file
MOST_EXPANSION = 200  # documents unpack to some 10 times their size, bombs to 1,000 times and more
FREE_EXPANSION = 64 << 20  # a blank scan also shrinks 1,000 times, and costs little to unpack

TOO_MANY_PIXELS = f"over the limit of {MOST_PIXELS // 10**6} megapixels"
TOO_MANY_BYTES = f"over the limit of {MOST_BYTES >> 30} GiB for its format"
TOO_DEEP = f"over the limit of {MOST_NESTING} nested containers: unpack it and add the folder"
TOO_MANY_PARTS = f"over the limit of {MOST_PARTS:,} members or frames in a file: the rest were not read"
TOO_EXPANSIVE = f"unpacks to over the limit of {MOST_EXPANSION} times the size of the archive"


def check_pixels(size: Size) -> None:
    width, height = size
    if width * height > MOST_PIXELS:
        raise UnreadableError(f"{width:,} × {height:,} pixels is {TOO_MANY_PIXELS}")


def most_unpacked(packed_bytes: int) -> int:
    return max(FREE_EXPANSION, MOST_EXPANSION * packed_bytes)


class Budget:
    """What one file may still cost. All its containers share it, so nesting multiplies nothing."""

    def __init__(self, file_bytes: int) -> None:
        self._bytes = most_unpacked(file_bytes)
        self._parts = MOST_PARTS

    def spend_bytes(self, count: int) -> None:
        if count > self._bytes:
            raise UnreadableError(TOO_EXPANSIVE)
        self._bytes -= count

    def spend_part(self) -> None:
        if not self._parts:
            raise UnreadableError(TOO_MANY_PARTS)
        self._parts -= 1
