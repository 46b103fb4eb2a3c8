"""The headers of a JPEG XL codestream (ISO/IEC 18181-1), of which the decoder tells nothing."""

import re
from typing import NamedTuple

from tiepoint.engine.arrays import Size

_CODESTREAM = re.compile(rb"(?:\A|jxl[cp].{0,12}?)\xff\x0a(.{9,8192})", re.DOTALL)
_ASPECTS = {1: (1, 1), 2: (12, 10), 3: (4, 3), 4: (3, 2), 5: (16, 9), 6: (5, 4), 7: (2, 1)}
_ALPHA, _SPOT_COLOUR, _BLACK, _COLOUR_FILTER = 0, 2, 4, 5  # kinds of extra channel


class Header(NamedTuple):
    size: Size
    has_black: bool = False  # CMYK
    is_xyb: bool = True  # coded in the format's own colour space, as lossy pictures are
    has_profile: bool = False


class _Bits:
    def __init__(self, data: bytes) -> None:
        self._rest = int.from_bytes(data, "little")

    def take(self, count: int) -> int:
        self._rest, value = divmod(self._rest, 1 << count)
        return int(value)

    def number(self, *forms: tuple[int, int]) -> int:
        """Two bits choose one of four forms, each an offset and the bits that are added to it."""
        offset, count = forms[self.take(2)]
        return offset + self.take(count)


def read_header(data: bytes) -> Header:
    if not (codestream := _CODESTREAM.search(data)):
        raise ValueError("its header cannot be read")
    bits = _Bits(codestream[1])
    size = _size(bits)
    if bits.take(1):  # all is default
        return Header(size)
    if bits.take(1):
        _skip_presentation(bits)
    _skip_depth(bits)
    bits.take(1)  # whether 16-bit buffers suffice
    channels = [_extra_channel(bits) for _ in range(bits.number((0, 0), (1, 0), (2, 4), (1, 12)))]
    is_xyb, has_profile = bits.take(1), not bits.take(1) and bits.take(1)
    return Header(size, _BLACK in channels, bool(is_xyb), bool(has_profile))


def _size(bits: _Bits, *, preview: bool = False) -> Size:
    def length() -> int:
        if not preview:
            return 8 * (bits.take(5) + 1) if in_eighths else bits.number((1, 9), (1, 13), (1, 18), (1, 30))
        if in_eighths:
            return 8 * bits.number((16, 0), (32, 0), (1, 5), (33, 9))
        return bits.number((1, 6), (65, 8), (321, 10), (1345, 12))

    in_eighths = bits.take(1)
    height = length()
    aspect = _ASPECTS.get(bits.take(3))
    return height * aspect[0] // aspect[1] if aspect else length(), height


def _skip_presentation(bits: _Bits) -> None:
    """The orientation, the size to show, the preview, and an animation's clock and loops."""
    bits.take(3)
    for preview in (False, True):
        if bits.take(1):
            _size(bits, preview=preview)
    if bits.take(1):
        bits.number((100, 0), (1000, 0), (1, 10), (1, 30))
        bits.number((1, 0), (1001, 0), (1, 8), (1, 10))
        bits.number((0, 0), (0, 3), (0, 16), (0, 32))
        bits.take(1)


def _skip_depth(bits: _Bits) -> None:
    is_float = bits.take(1)
    bits.number((0, 0), (0, 0), (0, 0), (1, 6))
    bits.take(4 * is_float)


def _extra_channel(bits: _Bits) -> int:
    """Gives its kind."""
    if bits.take(1):
        return _ALPHA
    kind = bits.number((0, 0), (1, 0), (2, 4), (18, 6))
    _skip_depth(bits)
    bits.number((0, 0), (3, 0), (4, 0), (1, 3))  # its subsampling
    bits.take(8 * bits.number((0, 0), (0, 4), (16, 5), (48, 10)))  # its name
    if kind == _COLOUR_FILTER:
        bits.number((1, 0), (0, 2), (3, 4), (19, 8))
    bits.take({_ALPHA: 1, _SPOT_COLOUR: 64}.get(kind, 0))
    return kind
