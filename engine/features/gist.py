"""GIST (Oliva and Torralba): the energy of 4 scales × 8 orientations of Gabor filters on a 4 × 4 grid."""

from functools import cache

import cv2
import numpy as np

from tiepoint.engine.arrays import Array, Floats, Pixels

SCALES, ORIENTATIONS, GRID = 4, 8, 4
SIDE = 64  # of the square to which every picture is reduced
BORDER = 8  # mirrored around it, so that filters do not wrap from one edge to the other
SAMPLES = 4  # of each filter's response along the side of a cell
_SPAN = SIDE + 2 * BORDER
_BAND = 32  # frequencies along each axis that hold nearly all of the widest filter


def gist(grey: Pixels) -> Floats:
    """512 energies, ordered by grid row, grid column and filter."""
    square = cv2.resize(grey, (4 * SIDE, 4 * SIDE), interpolation=cv2.INTER_LINEAR)
    square = cv2.resize(square, (SIDE, SIDE), interpolation=cv2.INTER_AREA)
    spectrum = cv2.dft(_even_contrast(square), flags=cv2.DFT_COMPLEX_OUTPUT).view(np.complex64).ravel()
    places, gains, waves = _filter_bank()
    # A filter passes only a narrow band, so a small inverse transform of that band gives its response's magnitude.
    across = (spectrum.take(places) * gains).reshape(-1, _BAND) @ waves.T
    responses = np.abs(waves @ across.reshape(_BAND, -1))
    rows = responses.reshape(GRID, SAMPLES, -1).sum(axis=1).reshape(-1, SAMPLES) @ np.ones(SAMPLES, np.float32)
    energies: Floats = rows.reshape(GRID, -1, GRID).transpose(0, 2, 1).ravel()
    return energies


def _even_contrast(grey: Array) -> Array:
    """GIST's prefilter: remove slow changes of light, then divide by the local contrast."""
    light = np.log1p(cv2.copyMakeBorder(grey, BORDER, BORDER, BORDER, BORDER, cv2.BORDER_REFLECT), dtype=np.float32)
    light -= light.min()  # exact zeros for a flat picture, where rounding would pass for detail
    detail = light - cv2.GaussianBlur(light, (0, 0), 3)
    evened: Array = detail / (0.2 + np.sqrt(cv2.GaussianBlur(detail * detail, (0, 0), 3)))
    return evened


@cache
def _filter_bank() -> tuple[Array, Array, Array]:
    """Where each filter's band lies in the spectrum, its gain there, and the waves of the inverse transform."""
    scale, orientation = np.divmod(np.arange(SCALES * ORIENTATIONS)[:, None], ORIENTATIONS)
    peak, direction = 0.3 * _SPAN / 1.85**scale, np.pi * orientation / ORIENTATIONS
    band = np.arange(_BAND) - _BAND // 2
    down = np.rint(peak * np.sin(direction)).astype(int) + band[:, None, None]
    across = np.rint(peak * np.cos(direction)).astype(int) + band
    turn = np.angle((across + 1j * down) * np.exp(-1j * direction))
    gains = np.exp(-3.5 * (np.hypot(down, across) / peak - 1) ** 2 - 2 * np.pi * turn**2)
    samples = BORDER - 0.5 + (np.arange(GRID * SAMPLES) + 0.5) * SIDE / (GRID * SAMPLES)
    waves = np.exp(2j * np.pi * np.outer(samples, band) / _SPAN)
    return down % _SPAN * _SPAN + across % _SPAN, gains.astype(np.complex64), waves.astype(np.complex64)
