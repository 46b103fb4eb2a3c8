import cv2
import numpy as np
import pytest

from tiepoint.engine.features import colour, gist
from tiepoint.engine.features.daisy import daisy


def clouds(side):
    noise = np.random.default_rng(0).standard_normal((side, side))
    noise = sum(cv2.GaussianBlur(noise, (0, 0), sigma) * sigma for sigma in (2, 5, 12))
    return cv2.normalize(noise, None, 0, 255, cv2.NORM_MINMAX).astype(np.uint8)


def test_gist_equals_filtering_the_whole_picture():
    square = clouds(256)[::4, ::4]
    spectrum = np.fft.fft2(gist._even_contrast(square))
    down, across = np.meshgrid(*[np.fft.fftfreq(80)] * 2, indexing="ij")
    energies = []
    for scale in range(4):
        for orientation in range(8):
            turn = np.angle((across + 1j * down) * np.exp(-1j * np.pi * orientation / 8))
            gain = np.exp(-3.5 * (np.hypot(down, across) / (0.3 / 1.85**scale) - 1) ** 2 - 2 * np.pi * turn**2)
            response = np.abs(np.fft.ifft2(spectrum * gain))[8:-8, 8:-8]
            energies.append(response.reshape(4, 16, 4, 16).mean(axis=(1, 3)))
    plain, ours = np.stack(energies, axis=2).ravel(), gist.gist(np.kron(square, np.ones((4, 4), np.uint8)))
    assert np.linalg.norm(ours / ours.sum() - plain / plain.sum()) < 0.06 * np.linalg.norm(plain / plain.sum())


def test_gist_places_stripes_by_cell_scale_and_orientation():
    grey = np.full((256, 256), 128, np.uint8)
    grey[64:128, 192:] = 128 + 100 * np.sin(np.arange(64) / 4 * 2 * np.pi * 0.3 / 1.85)[:, None]
    assert np.unravel_index(gist.gist(grey).argmax(), (4, 4, 4, 8)) == (1, 3, 1, 4)


def test_a_flat_picture_has_no_gist():
    assert not gist.gist(np.full((50, 70), 93, np.uint8)).any()


def test_colours_fall_in_bins_of_their_own():
    rgb = np.zeros((96, 96, 3), np.uint8)
    rgb[:32], rgb[32:] = (200, 30, 30), (250, 250, 250)
    counts = colour.colour_histogram(rgb).reshape(4, 24, 24)
    assert counts[3, 12, 12] == 64 * 96
    assert counts[1, 23, 3] == 32 * 96  # Y 81, Cr 213 and Cb 99


@pytest.mark.parametrize("turns", [1, 2])
def test_daisy_follows_the_angle_of_its_point(turns):
    grey, random = clouds(201), np.random.default_rng(1)
    frames = np.column_stack([random.integers(20, 80, (30, 2)) * 2, np.full(30, 3), random.uniform(0, 6, 30)])
    moved = frames.copy()
    for _ in range(turns):
        moved = np.column_stack([200 - moved[:, 1], moved[:, 0], moved[:, 2], moved[:, 3] + np.pi / 2])
    before, after = daisy(grey, frames), daisy(np.ascontiguousarray(np.rot90(grey, -turns)), moved)
    assert (np.linalg.norm(after[:, None] - before, axis=2).argmin(axis=1) == np.arange(30)).mean() >= 0.9
