"""Names the relation that an examination shows. Every rule that can call two pictures copies is here."""

import math

import numpy as np

from tiepoint.engine.proof import Relation
from tiepoint.engine.search import traits
from tiepoint.engine.search.examination import CONVINCING_TIES, Examination
from tiepoint.engine.search.homography import inverse

# Evidence is counted in cells of rich detail that agree; unrelated photographs seldom gather 25.
ENOUGH_WHOLE, ENOUGH_PART = 18.0, 45.0
CONTAINED = 0.78  # of one picture lies within the other; a margin or a caption bar may hang over
MIDDLE, MOSTLY, NEARLY_ALL = 0.2, 0.5, 0.85  # shares of the comparable detail that agree
SPAN = 0.65  # of the overlap: scattered agreement that reaches this far is a whole picture with something on it
CRISP = 0.8  # the correlation of pixels that only compression has changed
CHANCE_TIES = 4
SURE_TIES = 8  # chance does not tie this many points
IRREGULAR, PATTERN, PERIODIC = 0.12, 0.6, 0.9  # the repetition of a scatter, of a weave, and of a perfect grid
UPRIGHT, HANDHELD = 0.4, 4.0  # degrees
PARALLAX, SLIDING = 0.25, 0.7  # near misses for each tie point: more than an edit leaves, and far more
SEAM = 0.24
WOBBLE, SLANT = 0.08, 3.5
WHOLE, CORNER = 0.97, 0.5  # shares of a frame that lie within the other
MAYBE_DRAWN, DRAWN, PAPER = 0.64, 0.95, 0.5
SHADED, SPECKLED = 0.15, 0.15  # shares of the evidence
LOST_INK, LOST_EDGES = 0.015, 0.1  # shares of strokes; compression alone takes some of a pale photograph's
PALE = 80  # grey levels
BOLD = (60, 190)  # grey levels: more than a blend leaves, and more than a photograph has
EXACT_TONES = 0.985
TRUE_TONES = (0.88, 1.0)  # the least agreement of tones that is believed at those two
SAME_PLACE, STAMP = 0.15, 0.06  # a watermark's play, as a share of a side, and its size, as a share of the area


def relation(seen: Examination) -> Relation:
    if not _beyond_chance(seen) or not _same_exposure(seen):
        return by_points_alone(len(seen.fit.ties))
    if _only_artwork_agrees(seen) or _watermark(seen):
        return Relation.COMMON_ELEMENT
    if _whole(seen):
        return Relation.COPY
    return Relation.COMMON_ELEMENT if _lettering(seen) else Relation.SHARED_REGION


def by_points_alone(ties: int) -> Relation:
    return Relation.SAME_SCENE if ties >= CONVINCING_TIES else Relation.SIMILAR


def could_be_furniture(seen: Examination) -> bool:
    """Whether a verified region is of the kind that is a common element, should many pictures carry it."""
    return _on_the_rim(seen) or (
        not _pale_photograph(seen) and (traits.drawnness(seen.overlay) > MAYBE_DRAWN or seen.correlation < 0.7)
    )


def nearly(seen: Examination) -> bool:
    """Whether an unverified area has the tones of a copy, and is no drawing."""
    return traits.tone_agreement(seen.overlay) > EXACT_TONES and traits.drawnness(seen.overlay) < DRAWN


def _whole(seen: Examination) -> bool:
    """Whether one picture lies within the other. Captions and stickers may hide much, but not all of its middle."""
    if max(seen.within) < CONTAINED:
        return False
    centre = seen.overlap.mean(axis=0)
    if seen.agreement((seen.overlap + centre) / 2) < MIDDLE and seen.overlay.share < NEARLY_ALL:
        return False
    return seen.overlay.share >= MOSTLY or traits.span(seen.places[1], seen.overlap) >= SPAN


def _beyond_chance(seen: Examination) -> bool:
    ties = len(seen.fit.ties)
    evidence = seen.overlay.evidence + min(2 * max(0, ties - CHANCE_TIES), seen.overlay.evidence)
    if max(seen.within) > WHOLE and seen.overlay.share > 0.7 and seen.correlation > 0.72:
        # All of one picture agrees. A small one has little evidence to give, and no room to choose a part.
        return evidence >= ENOUGH_WHOLE and traits.repetition(seen.overlay) < (
            PERIODIC if ties >= SURE_TIES else PATTERN
        )
    soft = seen.correlation <= CRISP and seen.tilt >= UPRIGHT  # as one face or facade is in two photographs
    if evidence < (1.6 if soft else 1) * ENOUGH_PART:
        return False
    if soft and seen.overlay.evidence < 2 * ENOUGH_PART and traits.tone_agreement(seen.overlay) < EXACT_TONES:
        return False
    return traits.repetition(seen.overlay) < min(PATTERN + 0.015 * ties, PERIODIC)


def _same_exposure(seen: Examination) -> bool:
    """Whether one exposure lies behind both pictures, rather than two shots of one thing.

    Editing maps pixels by an exactly affine transform, whereas a camera that turns or moves adds perspective
    and parallax. A photographed print has perspective too, but it ends in straight edges.
    """
    evidence, share = seen.overlay.evidence, seen.overlay.share
    wobble = WOBBLE + 1.2 / math.sqrt(evidence)  # a small area gives a less certain transform
    if seen.tilt < UPRIGHT / 2 and seen.perspective < (5 if seen.layered > PARALLAX else 2.5) * wobble:
        # No hand holds a camera so level, though a rail does. A banner that lies almost alike bends the fit a little.
        return seen.parallax - seen.layered < SLIDING
    if seen.parallax > PARALLAX:
        return False
    if seen.perspective < wobble:
        # Frames that overlap askew at a corner, and agree right up to their edges, come from a camera that swung.
        at_a_corner = seen.tilt >= UPRIGHT and max(seen.within) <= CORNER
        return not (at_a_corner and (share >= MOSTLY or (seen.tilt < HANDHELD and _on_the_rim(seen))))
    if max(seen.within) > WHOLE and (
        (share > 0.9 and seen.correlation > 0.85) or (share > 0.7 and seen.perspective > SLANT)
    ):
        return True
    return evidence >= ENOUGH_PART and share > 0.2 and _seam(seen) > SEAM + 0.7 * max(0, 0.65 - share)


def _seam(seen: Examination) -> float:
    homography = seen.overlay.homography
    roles = (seen.query, seen.stored, inverse(homography)), (seen.stored, seen.query, homography)
    return max(
        float(np.median(traits.seams(*role, np.concatenate([places.min(axis=0), places.max(axis=0)]))))
        for role, places in zip(roles, seen.places, strict=True)
    )


def _only_artwork_agrees(seen: Examination) -> bool:
    """Text and drawings are made again and again, so a part in common is a layout or a logo, and no copy."""
    drawnness = traits.drawnness(seen.overlay)
    if drawnness < MAYBE_DRAWN:
        return False
    if _on_the_rim(seen):
        return seen.overlay.share < 0.9 or traits.lost_ink(seen.overlay) > LOST_INK
    if (drawnness > DRAWN or traits.blankness(seen.overlay) > PAPER) and not _photographed_on_plain_ground(seen):
        return max(seen.within) < 0.5 or traits.lost_ink(seen.overlay) > (
            LOST_EDGES if _pale_photograph(seen) else LOST_INK
        )
    return False


def _pale_photograph(seen: Examination) -> bool:
    """A white object on a white ground is as blank as a page, but has too little contrast for ink."""
    return traits.boldness(seen.overlay) < PALE and nearly(seen)


def _lettering(seen: Examination) -> bool:
    """The same letters on two photographs agree in their bold outlines, but the tones that show between them do not."""
    if seen.overlay.share >= MOSTLY:
        return False
    boldness = traits.boldness(seen.overlay)
    return boldness > BOLD[0] and traits.tone_agreement(seen.overlay) < float(np.interp(boldness, BOLD, TRUE_TONES))


def _watermark(seen: Examination) -> bool:
    """A small area at one place on the rim of both pictures, and no more of either. It may be too faint for ink."""
    if seen.overlay.share >= NEARLY_ALL or not _on_the_rim(seen):
        return False
    query, stored = (places / side.extent for places, side in zip(seen.places, (seen.query, seen.stored), strict=True))
    gap = np.abs(query.mean(axis=0) - stored.mean(axis=0)).max()
    return bool(gap < SAME_PLACE and max(np.ptp(places, axis=0).prod() for places in (query, stored)) < STAMP)


def _photographed_on_plain_ground(seen: Examination) -> bool:
    """An object has shading. Stars and stained cells come in every brightness and, unlike print, in no order."""
    overlay = seen.overlay
    return traits.shading(overlay) >= SHADED or (
        traits.faintness(overlay) > SPECKLED and traits.repetition(overlay) < IRREGULAR
    )


def _on_the_rim(seen: Examination) -> bool:
    return bool(min(seen.query.on_rim(seen.places[0]).mean(), seen.stored.on_rim(seen.places[1]).mean()) > 0.9)
