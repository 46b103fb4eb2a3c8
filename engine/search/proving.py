"""Proves or rejects one pair of pictures: pairs of points, then geometry, then pixels, for each region they share."""

from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from tiepoint.engine.arrays import Doubles, Floats
from tiepoint.engine.proof import Proof, Region, Relation
from tiepoint.engine.search import verdict
from tiepoint.engine.search.examination import CONVINCING_TIES, Examination, examine
from tiepoint.engine.search.geometry import Fit, fit, tied, upright_fits
from tiepoint.engine.search.homography import inverse, project
from tiepoint.engine.search.pairs import MIRRORED, NEGATIVE, Pairs, match
from tiepoint.engine.search.sides import Side
from tiepoint.engine.search.voting import vote

MOST_ATTEMPTS = 8
FIRST_VOTE, LATER_VOTE = 5.0, 14.0  # worth fitting; any two photographs have a few votes of about 8
CLEAR_VOTE, CLEAR_TIES = 12.0, 6  # what a hasty proof asks; one letter of a font gives less
EVIDENCE_A_TIE = 4.0  # makes pixel evidence comparable with tie points
RING = 3.0  # sigmas: the radius that a keypoint is drawn with
RANKS = list(Relation)


@dataclass(frozen=True, eq=False)
class Trial:
    """One transform, and what came of testing it."""

    relation: Relation
    fit: Fit
    seen: Examination | None

    @property
    def strength(self) -> float:
        return len(self.fit.ties) + (self.seen.overlay.evidence / EVIDENCE_A_TIE if self.seen else 0)


def prove(query: Side, stored: Side) -> Proof:
    return proof_from(query, stored, trials(query, stored, whole=True))


def hasty_trial(query: Side, stored: Side) -> Trial | None:
    """The best trial, for when pairs are many: it wants a clear start, and stops at a proof or a weak failure."""
    made: list[Trial] = []
    for attempt in _by_votes(query, stored, match(query.points, stored.points), hasty=True):
        made += attempt
        if any(each.relation.verified for each in attempt) or len(attempt[0].fit.ties) < CONVINCING_TIES:
            break
    return min(made, key=_precedence, default=None)


def trials(query: Side, stored: Side, hint: Pairs | None = None, *, whole: bool = False) -> list[Trial]:
    """The verified trials, or else the best other one; strongest first.

    `hint` is the consensus that brought the pair up. `whole` also lays one frame on the other if the points fail.
    """
    pairs = match(query.points, stored.points)
    made = [each for attempt in _by_votes(query, stored, pairs) for each in attempt]
    last_resorts = []
    if hint and not any(len(tied(hint, each.fit.homography, each.fit.variant).ties) > len(hint) / 2 for each in made):
        last_resorts.append(fit(hint, np.ones(len(hint), np.bool_)))
    if whole:
        last_resorts += _frame_fits(query, stored, pairs)
    for resort in last_resorts:
        if not any(each.relation.verified for each in made):
            made.append(_trial(query, stored, pairs, resort))
    made.sort(key=_precedence)
    verified = [each for each in made if each.relation.verified]
    return verified or sorted(made, key=lambda each: -each.strength)[:1]


def proof_from(query: Side, stored: Side, made: list[Trial]) -> Proof:
    shown = [each for each in made if each.relation.verified or len(each.fit.ties) >= 3]
    regions = tuple(_region(query, stored, each) for each in shown)
    return Proof(made[0].relation if shown else Relation.SIMILAR, sum(each.strength for each in made), regions)


def _precedence(trial: Trial) -> tuple[int, float]:
    return RANKS.index(trial.relation), -trial.strength


def _by_votes(query: Side, stored: Side, pairs: Pairs, *, hasty: bool = False) -> Iterator[list[Trial]]:
    """Try the best consensus, set aside what it explains, and go on while the rest is worth it."""
    first_vote = CLEAR_VOTE if hasty else FIRST_VOTE
    for attempt in range(MOST_ATTEMPTS):
        _, scores, consensus = vote(pairs)
        if scores.sum() < (LATER_VOTE if attempt else first_vote):
            return
        fitted = fit(pairs, consensus)
        if hasty and len(fitted.ties) < CLEAR_TIES:
            return
        made = [_trial(query, stored, pairs, fitted)]
        if not made[0].relation.verified:
            # A banner and a picture that lie almost alike vote together, and their compromise suits neither.
            made += [_trial(query, stored, pairs, each) for each in upright_fits(pairs, consensus, made[0].fit)]
        yield made
        if made[0].relation is Relation.COPY and made[0].seen and min(made[0].seen.within) > 0.5:
            return
        if attempt and not any(each.seen for each in made):
            return
        for each in made:
            consensus |= each.seen.holds(pairs.stored) & each.seen.holds_query(pairs.query) if each.seen else False
        pairs = pairs[~consensus]


def _trial(query: Side, stored: Side, pairs: Pairs, fitted: Fit) -> Trial:
    seen = examine(query, stored, pairs, fitted)
    if seen is None:
        return Trial(verdict.by_points_alone(len(fitted.ties)), fitted, None)
    return Trial(verdict.relation(seen), seen.fit, seen)


def _frame_fits(query: Side, stored: Side, pairs: Pairs) -> list[Fit]:
    across, down = stored.extent / query.extent
    return [
        tied(pairs, np.array([[across, 0, 0], [0, down, 0], [0, 0, 1]]), 0),
        tied(pairs, np.array([[-across, 0, stored.extent[0]], [0, down, 0], [0, 0, 1]]), MIRRORED),
    ]


def _region(query: Side, stored: Side, trial: Trial) -> Region:
    ties, seen = trial.fit.ties, trial.seen
    by_pixels = seen and trial.relation not in (Relation.SAME_SCENE, Relation.SIMILAR)
    outline = cv2.convexHull((seen.places[1] if seen and by_pixels else ties.stored[:, :2]).astype(np.float32))[:, 0]
    if seen and trial.relation is Relation.COPY:
        outline = seen.overlap
    homography = stored.to_full_size @ trial.fit.homography @ inverse(query.to_full_size)
    match_outline = project(stored.to_full_size, outline)
    return Region(
        homography / homography[2, 2],
        keypoints_of(ties.query, query.to_full_size),
        keypoints_of(ties.stored, stored.to_full_size),
        project(inverse(homography), match_outline).astype(np.float32),
        match_outline.astype(np.float32),
        seen.agreement(outline) if seen else 0.0,
        mirrored=bool(trial.fit.variant & MIRRORED),
        negative=bool(trial.fit.variant & NEGATIVE),
    )


def keypoints_of(frames: Floats, to_full_size: Doubles) -> Floats:
    radii = RING * to_full_size[0, 0] * np.hypot(frames[:, 2], frames[:, 3])
    angles = np.arctan2(frames[:, 3], frames[:, 2])
    return np.column_stack([project(to_full_size, frames[:, :2]), radii, angles]).astype(np.float32)
