"""The plain sentence, and the time left."""

from dataclasses import replace

import numpy as np
import pytest

from tiepoint.engine import progress
from tiepoint.engine.proof import Proof, Region, Relation
from tiepoint.engine.wording import sentence


def proof(linear, width=100, n_points=87, **flags):
    homography = np.eye(3)
    homography[:2, :2] = linear
    points, outline = np.zeros((n_points, 4), np.float32), np.float32([[0, 0], [width, 0], [width, 50], [0, 50]])
    return Proof(Relation.COPY, 1.0, (Region(homography, points, points, outline, outline, 1.0, **flags),))


def turn(degrees):
    cos, sin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    return np.array([[cos, -sin], [sin, cos]])


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        (
            proof(0.48 * turn(12) @ np.diag([-1, 1]), width=31, mirrored=True),
            "Mirrored, turned 12° clockwise, at 48% of the size; covers 31% of the query; 87 tie points",
        ),
        (proof(turn(-90)), "Turned 90° anticlockwise, at the same scale; covers the whole query; 87 tie points"),
        (
            proof(np.diag([4, 1]), n_points=0, negative=True),
            "In negative, stretched or slanted, at 200% of the size; covers the whole query; aligned as a whole",
        ),
        (Proof(Relation.IDENTICAL), "The same bytes"),
        (
            replace(proof(turn(40), n_points=5), relation=Relation.SIMILAR),
            "Looks alike; a fit of 5 points may be chance, and proves nothing",
        ),
        (Proof(Relation.SIMILAR), "Looks alike; no tie points"),
    ],
)
def test_sentence(given, expected):
    assert sentence(given, (100, 50)) == expected


def test_time_left_follows_effort_and_leaves_out_the_start(monkeypatch):
    clock, told = iter([100, 130, 132]), []
    with monkeypatch.context() as patch:
        patch.setattr(progress.time, "monotonic", lambda: next(clock))
        meter = progress.Meter(told.append, "Reading files", 10, effort=100)
        meter.advance(1, 10)
        meter.advance(5, 10)
    assert [(now.done, now.seconds_left) for now in told] == [(0, None), (1, None), (6, 16)]
