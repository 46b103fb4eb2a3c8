"""GIST (Oliva and Torralba): the energy of 4 scales × 8 orientations of Gabor filters on a 4 × 4 grid."""

from functools import cache

import cv2
import numpy as np

from tiepoint.engine.arrays import Array, Floats, Pixels
from tiepoint.engine.features.keypoints import resized

ORIENTATIONS, GRID = 8, 4
BANDS = (32, 24, 16, 8)  # of each scale, finest first: the frequencies along an axis that hold nearly all of a filter
SIDE = 64  # of the square to which every picture is reduced
BORDER = 8  # mirrored around it, so that filters do not wrap from one edge to the other
SAMPLES = 4  # of each filter's response along the side of a cell
_SPAN = SIDE + 2 * BORDER
_LOGARITHMS = np.log1p(np.arange(256, dtype=np.float32))


def gist(grey: Pixels) -> Floats:
    """512 energies, ordered by grid row, grid column and filter."""
    square = resized(resized(grey, (2 * SIDE, 2 * SIDE)), (SIDE, SIDE))  # in one step, fine detail would alias
    spectrum = cv2.dft(_even_contrast(square), flags=cv2.DFT_COMPLEX_OUTPUT).view(np.complex64).ravel()
    responses = np.abs(np.hstack([_responses(spectrum, scale) for scale in range(len(BANDS))]))
    rows = responses.reshape(GRID, SAMPLES, -1).sum(axis=1).reshape(-1, SAMPLES) @ np.ones(SAMPLES, np.float32)
    energies: Floats = rows.reshape(GRID, -1, GRID).transpose(0, 2, 1).ravel()
    return energies


def _responses(spectrum: Array, scale: int) -> Array:
    """By row, then orientation and column. A filter passes a narrow band, so a small inverse transform is enough."""
    places, gains, waves = _filter_bank(scale)
    across = (spectrum.take(places) * gains).reshape(-1, BANDS[scale]) @ waves.T
    return np.asarray(waves @ across.reshape(BANDS[scale], -1))


def _even_contrast(grey: Array) -> Array:
    """GIST's prefilter: remove slow changes of light, then divide by the local contrast."""
    light = cv2.LUT(cv2.copyMakeBorder(grey, BORDER, BORDER, BORDER, BORDER, cv2.BORDER_REFLECT), _LOGARITHMS)
    light -= light.min()  # exact zeros for a flat picture, where rounding would pass for detail
    detail = light - _surroundings(light)
    evened: Array = detail / (0.2 + np.sqrt(_surroundings(detail * detail)))
    return evened


def _surroundings(values: Array) -> Array:
    return cv2.GaussianBlur(values, (13, 13), 3)


@cache
def _filter_bank(scale: int) -> tuple[Array, Array, Array]:
    """Where each filter's band lies in the spectrum, its gain there, and the waves of the inverse transform."""
    peak, direction = 0.3 * _SPAN / 1.85**scale, np.pi * np.arange(ORIENTATIONS)[:, None] / ORIENTATIONS
    band = np.arange(BANDS[scale]) - BANDS[scale] // 2
    down = np.rint(peak * np.sin(direction)).astype(int) + band[:, None, None]
    across = np.rint(peak * np.cos(direction)).astype(int) + band
    turn = np.angle((across + 1j * down) * np.exp(-1j * direction))
    gains = np.exp(-3.5 * (np.hypot(down, across) / peak - 1) ** 2 - 2 * np.pi * turn**2)
    samples = BORDER - 0.5 + (np.arange(GRID * SAMPLES) + 0.5) * SIDE / (GRID * SAMPLES)
    waves = np.exp(2j * np.pi * np.outer(samples, band) / _SPAN)
    return down % _SPAN * _SPAN + across % _SPAN, gains.astype(np.complex64), waves.astype(np.complex64)
