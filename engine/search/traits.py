"""Traits of an agreeing area that tell a copy from a pattern, a printed layout or a photographed print."""

import cv2
import numpy as np

from tiepoint.engine.arrays import Array, Doubles, Pixels
from tiepoint.engine.search.alignment import Canvas, Overlay
from tiepoint.engine.search.homography import jacobian
from tiepoint.engine.search.pixels import CELL, share
from tiepoint.engine.search.sides import Side

NEARBY = np.ones((9, 9), np.uint8)  # the pixels whose range is a pixel's contrast
SURROUNDINGS = np.ones((17, 17), np.uint8)  # a window, and the ringing that compression adds around it
FAINT = 0.35  # of the strongest contrast
TONE = 0.08  # of a picture's range: what counts as one tone
EXTREME = 0.12  # of the local range: how near to its ends ink and paper lie
PLAIN = 0.25  # of a window's pixels may be ground or ink, and it still counts as shaded
INK = 0.4  # of the contrast of the strongest strokes
LOST = 0.45  # the correlation below which a stroke is absent from the other picture
LONGEST_PERIOD = 16  # pixels; beyond this a window holds one repeat at most
LEAST_INNER_CELLS = 6
SEAM_PIXELS, SEAM_MARGIN = 144, 6


def repetition(overlay: Overlay) -> float:
    """How well the area agrees at any other shift, as a share of how well it does in place. Near 1 for a grid."""
    mask = _pixel_mask(overlay.agreeing)
    x, y, width, height = cv2.boundingRect(mask)
    padded = np.zeros((2, *(cv2.getOptimalDFTSize(side + LONGEST_PERIOD) for side in (height, width))), np.float32)
    for side, room in zip(overlay.details, padded, strict=True):
        room[:height, :width] = (side[1:-1, 1:-1] * mask)[y : y + height, x : x + width]
    spectrum = cv2.mulSpectrums(cv2.dft(padded[0]), cv2.dft(padded[1]), 0, conjB=True)
    shifts = np.roll(cv2.idft(spectrum, flags=cv2.DFT_REAL_OUTPUT), (2, 2), (0, 1))
    in_place = float(shifts[2, 2])
    shifts[:5, :5] = 0
    return float(shifts.max()) / in_place


def span(places: Doubles, overlap: Doubles) -> float:
    """The share of the overlap that lies between the agreeing places."""
    return cv2.contourArea(cv2.convexHull(places.astype(np.float32))) / cv2.contourArea(overlap.astype(np.float32))


def faintness(overlay: Overlay) -> float:
    """The share of the evidence that lies far from any strong contrast, as among faint stars. Print has none."""
    shares = []
    for grey in overlay.greys:
        contrast = cv2.morphologyEx(grey, cv2.MORPH_GRADIENT, SURROUNDINGS)[3::CELL, 3::CELL][overlay.agreeing]
        faint = contrast < FAINT * np.percentile(contrast, 95)
        shares.append(float(overlay.windows.evidence[overlay.agreeing][faint].sum()) / overlay.evidence)
    return min(shares)


def boldness(overlay: Overlay) -> float:
    """The range of grey around the evidence, on average, in whichever picture has less: about 90 in a photograph."""
    ranges = [cv2.morphologyEx(grey, cv2.MORPH_GRADIENT, NEARBY)[3::CELL, 3::CELL] for grey in overlay.greys]
    return float(np.average(np.minimum(*ranges), weights=overlay.windows.evidence * overlay.agreeing))


def tone_agreement(overlay: Overlay) -> float:
    """How well the broad tones correlate inside the area: about 1 for a copy, less where only outlines are alike."""
    inner = cv2.erode(overlay.agreeing.view(np.uint8), NEARBY[:3, :3]) > 0
    if np.count_nonzero(inner) < LEAST_INNER_CELLS:
        return 0.0
    first, second = (cv2.blur(grey, NEARBY.shape)[3::CELL, 3::CELL][None, inner] for grey in overlay.greys)
    return float(cv2.matchTemplate(first, second, cv2.TM_CCOEFF_NORMED)[0, 0])


def drawnness(overlay: Overlay) -> float:
    """How much the area looks like ink on a plain ground: about 0.4 for a photograph, over 1 for print.

    It adds the share of the commonest tone to the share of pixels at either end of their surroundings' range.
    The lesser of the two pictures' counts, because a harsh copy of a photograph is no drawing.
    """
    mask = _pixel_mask(overlay.agreeing)
    scores = []
    for grey in overlay.greys:
        extreme, contrast = _extreme(grey)
        stark = cv2.sumElems(contrast * (mask & extreme))[0] / max(cv2.sumElems(contrast * mask)[0], 1)
        scores.append(_ground(grey[1:-1, 1:-1], mask)[0] + stark)
    return min(scores)


def shading(overlay: Overlay) -> float:
    """The share of the evidence that lies in graded tones away from any plain ground, as in a photographed object."""
    shares = []
    for grey in overlay.greys:
        tone, width = _ground(grey[1:-1, 1:-1], _pixel_mask(overlay.covered))[1:]
        plain = (np.abs(grey[1:-1, 1:-1] - np.float32(tone)) <= width) | _extreme(grey)[0]
        shaded = cv2.blur(plain.astype(np.float32), (5 * CELL, 5 * CELL))[CELL // 2 :: CELL, CELL // 2 :: CELL] < PLAIN
        shares.append(float(overlay.windows.evidence[overlay.agreeing & shaded].sum()) / overlay.evidence)
    return max(shares)


def blankness(overlay: Overlay) -> float:
    """The share of the whole overlap that is one tone, as the paper of a page is."""
    mask = _pixel_mask(overlay.covered)
    return min(_ground(grey[1:-1, 1:-1], mask)[0] for grey in overlay.greys)


def lost_ink(overlay: Overlay) -> float:
    """The share of strokes that the other picture lacks, for whichever picture loses less.

    A caption only adds ink, whereas two receipts in one layout each have ink of their own.
    """
    inner = cv2.erode(overlay.covered.view(np.uint8), np.ones((3, 3), np.uint8), borderValue=0) > 0
    lost = overlay.windows.correlation < LOST
    shares = []
    for grey in overlay.greys:
        contrast = cv2.morphologyEx(grey, cv2.MORPH_GRADIENT, NEARBY[:5, :5])[3::CELL, 3::CELL]
        ink = inner & (contrast > INK * np.percentile(contrast[overlay.agreeing], 90))
        shares.append(share(lost, ink))
    return min(shares)


def seams(source: Side, host: Side, to_source: Doubles, box: Doubles) -> list[float]:
    """For each side of a box in `source`, how plainly `host` alone has a straight edge at or beyond it.

    A picture that was pasted into another, or photographed on a wall, ends in such edges. A crop has none.
    """
    density = SEAM_PIXELS / max(source.extent)
    margin = 2 * SEAM_MARGIN / density
    canvas = Canvas(np.array([-margin, -margin, *(source.extent + margin)]), density)
    centre = np.linalg.solve(to_source, (*(box[:2] + box[2:]) / 2, 1))
    host_density = np.maximum(np.hypot(*jacobian(to_source, centre[:2] / centre[2])) * density, 1)
    own = source.rendered(canvas.from_units, np.full(2, density), canvas.size)
    other = host.rendered(canvas.from_units @ to_source, host_density, canvas.size)
    left, top, right, bottom = np.rint((box.clip(0, np.tile(source.extent, 2)) + margin) * density).astype(int)
    strengths = []
    for low, high, own_rows, other_rows in (
        (left, right, own[top : bottom + 1], other[top : bottom + 1]),
        (top, bottom, own.T[left : right + 1], other.T[left : right + 1]),
    ):
        known = cv2.dilate(_straight_edges(own_rows), np.ones((1, 5), np.uint8))[0]
        new = _straight_edges(other_rows)[0] - np.maximum(known, 0)
        start = 2 * SEAM_MARGIN - 3
        strengths += [new[start : low + SEAM_MARGIN].max(), new[high - SEAM_MARGIN : 2 - start].max()]
    return [float(strength) for strength in strengths]


def _straight_edges(grey: Pixels) -> Array:
    """For each column, how much its contrast stands out from that of the columns on both sides."""
    profile = np.log(np.abs(np.gradient(grey.astype(np.float32), axis=1)) + 1).mean(axis=0, keepdims=True)
    return np.asarray(cv2.morphologyEx(profile, cv2.MORPH_TOPHAT, np.ones((1, 5), np.uint8)))


def _extreme(grey: Pixels) -> tuple[Array, Pixels]:
    """Which pixels lie at either end of their surroundings' range, and that range."""
    darkest, lightest = cv2.erode(grey, NEARBY)[1:-1, 1:-1], cv2.dilate(grey, NEARBY)[1:-1, 1:-1]
    contrast, grey = lightest - darkest, grey[1:-1, 1:-1]
    near = cv2.convertScaleAbs(contrast, alpha=EXTREME, beta=0.6)
    return np.minimum(grey - darkest, lightest - grey) < near, np.asarray(contrast, np.uint8)


def _ground(grey: Pixels, mask: Pixels) -> tuple[float, float, int]:
    """The commonest tone's share of the pixels, the tone itself, and how many levels a tone spans."""
    counts = cv2.calcHist([grey], [0], mask, [256], [0, 256]).ravel()
    darkest, lightest = np.searchsorted(np.cumsum(counts) / counts.sum(), (0.02, 0.98))
    width = max(1, round(TONE * (lightest - darkest)))
    tones = np.convolve(counts, np.ones(width), "same")
    return float(tones.max() / counts.sum()), float(tones.argmax()), width


def _pixel_mask(cells: Array) -> Pixels:
    return np.asarray(cv2.resize(cells.view(np.uint8), None, fx=CELL, fy=CELL, interpolation=cv2.INTER_NEAREST))
