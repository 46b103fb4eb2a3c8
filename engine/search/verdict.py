"""Names the relation that an examination shows."""

import cv2
import numpy as np

from tiepoint.engine.proof import Relation
from tiepoint.engine.search.examination import Examination
from tiepoint.engine.search.geometry import Fit, project
from tiepoint.engine.search.sides import Side


def relation(query: Side, stored: Side, fit: Fit, seen: Examination | None) -> Relation:
    if seen is None or seen.best.evidence < 40:
        return Relation.SAME_SCENE if len(fit.ties) >= 8 else Relation.SIMILAR
    back = project(np.linalg.inv(seen.best.homography), seen.overlap)
    inside = max(cv2.contourArea(np.float32(a)) / s.extent.prod() for a, s in ((seen.overlap, stored), (back, query)))
    return (
        Relation.COPY
        if inside > 0.9 and seen.best.agreeing.sum() > 0.4 * seen.best.covered.sum()
        else Relation.SHARED_REGION
    )
