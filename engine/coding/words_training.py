"""Learns the vocabulary of the proof route from photographs and from copies that it makes of them."""

from collections.abc import Iterable

import cv2
import numpy as np
from scipy.linalg import eigh
from sklearn.cluster import KMeans
from sklearn.neighbors import KDTree

from tiepoint.engine.arrays import Array, Doubles, Floats, Pixels
from tiepoint.engine.coding.points import HALF_BITS
from tiepoint.engine.coding.words import CENTROIDS, WORD_AXES, Vocabulary
from tiepoint.engine.features.sift import MIRROR, LocalFeatures, local_features

AXES = 32  # even ones, and as many odd
KMEANS_SAMPLE = 150_000
KMEANS_ROUNDS = 4
NOISE_FLOOR = 0.1  # of the mean noise variance, so that no axis is trusted for being quiet in training


def train_vocabulary(pictures: Iterable[LocalFeatures], seed: int) -> Vocabulary:
    random = np.random.default_rng(seed)
    samples = [(picture.descriptors, _descriptor_changes(picture, random)) for picture in pictures]
    descriptors, changes = (np.concatenate(part) for part in zip(*samples, strict=True))
    return fit_vocabulary(descriptors, changes, seed)


def fit_vocabulary(descriptors: Floats, changes: Floats, seed: int) -> Vocabulary:
    """`changes` are differences between descriptors of one point in two copies of a picture."""
    random = np.random.default_rng(seed)
    mean = descriptors.mean(axis=0)
    mean = (mean + mean[MIRROR]) / 2
    even, odd = (_steadiest_axes(descriptors - mean, changes, parity) for parity in (1, -1))
    # Deal the best axes to the two halves of a word, so that each gets its share of both parities.
    places = np.arange(2 * AXES)
    places[: 2 * WORD_AXES] = np.concatenate(
        [places[: 2 * WORD_AXES][np.arange(2 * WORD_AXES) % 4 == k] for k in (0, 3, 1, 2)]
    )
    projection = np.stack([even, odd], axis=2).reshape(len(mean), -1)[:, places].astype(np.float32)
    parities = np.tile(np.array([1, -1], np.float32), AXES)[places]
    planes = np.zeros((2 * AXES, 2 * HALF_BITS), np.float32)
    planes[parities > 0, :HALF_BITS], planes[parities < 0, HALF_BITS:] = _spread_planes(random), _spread_planes(random)
    sample = descriptors[random.permutation(len(descriptors))[:KMEANS_SAMPLE]]
    vectors = Vocabulary(mean, projection, np.empty(0, np.float32), planes).project(sample)
    halves = (slice(0, WORD_AXES), slice(WORD_AXES, 2 * WORD_AXES))
    centroids = np.stack([_mirrored_centroids(vectors[:, half], parities[half], seed).T for half in halves])
    return Vocabulary(mean, projection, np.ascontiguousarray(centroids), planes)


def _steadiest_axes(centred: Floats, changes: Floats, parity: int) -> Doubles:
    """The axes of one parity along which points differ most from each other and least between copies."""
    firsts = np.flatnonzero(np.arange(len(MIRROR)) < MIRROR)
    basis = (np.eye(len(MIRROR))[:, firsts] + parity * np.eye(len(MIRROR))[:, MIRROR[firsts]]) / np.sqrt(2)
    signal, noise = (basis.T @ (rows.T @ rows / len(rows)) @ basis for rows in (centred, changes))
    noise += NOISE_FLOOR * np.trace(noise) / len(noise) * np.eye(len(noise))
    return np.asarray(basis @ eigh(signal, noise)[1][:, : -AXES - 1 : -1])


def _spread_planes(random: np.random.Generator) -> Doubles:
    return np.asarray(np.linalg.qr(random.standard_normal((HALF_BITS, AXES)))[0].T)


def _mirrored_centroids(vectors: Floats, parities: Floats, seed: int) -> Floats:
    """k-means in which each vector may be mirrored, followed by the centroids' mirror images."""
    mirror = vectors[:, np.argmin(parities)] < 0
    start: str | Array = "k-means++"
    for _ in range(KMEANS_ROUNDS):
        vectors = np.where(mirror[:, None], vectors * parities, vectors)
        means = KMeans(CENTROIDS, init=start, n_init=1, max_iter=10, random_state=seed).fit(vectors)
        mirror = means.transform(vectors * parities).min(axis=1) < means.transform(vectors).min(axis=1)
        start = means.cluster_centers_
    return np.concatenate([means.cluster_centers_, means.cluster_centers_ * parities]).astype(np.float32)


def _descriptor_changes(original: LocalFeatures, random: np.random.Generator) -> Floats:
    copy, transform = _worn_copy(original.grey, random)
    found = local_features(copy, 2 * len(original.frames))
    if len(found.frames) == 0:
        return found.descriptors
    linear = transform[:, :2]
    sigmas = original.frames[:, 2] * np.sqrt(np.linalg.det(linear))
    expected = np.column_stack([original.frames[:, :2] @ linear.T + transform[:, 2], 2 * sigmas])
    distances, nearest = KDTree(found.frames[:, :3] * (1, 1, 2)).query(expected)
    turns = (
        found.frames[nearest[:, 0], 3]
        - original.frames[:, 3]
        - np.arctan2(*(linear[1] * (1, 1) - linear[0, ::-1] * (1, -1)))
    )
    same = (distances[:, 0] < 0.8 * sigmas) & (np.cos(turns) > 0.9) & (found.dark[nearest[:, 0]] == original.dark)
    return np.asarray(original.descriptors[same] - found.descriptors[nearest[same, 0]])


def _worn_copy(grey: Pixels, random: np.random.Generator) -> tuple[Pixels, Doubles]:
    """A turned, stretched, blurred, toned and compressed copy, and the affine transform that leads to it."""
    height, width = grey.shape
    stretch = np.diag([*random.uniform(0.7, 1.15, 2), 1])
    transform = cv2.getRotationMatrix2D((width / 2, height / 2), random.uniform(0, 360), 1) @ stretch
    copy = cv2.warpAffine(grey, transform, (width, height), borderMode=cv2.BORDER_REPLICATE)
    copy = cv2.GaussianBlur(copy, (0, 0), random.uniform(0.3, 1.8))
    toned = 255 * (copy / 255) ** (2 ** random.uniform(-0.8, 0.8)) + random.normal(0, random.uniform(0, 6), copy.shape)
    quality = [cv2.IMWRITE_JPEG_QUALITY, int(random.integers(15, 90))]
    jpeg = cv2.imencode(".jpg", np.clip(toned, 0, 255).astype(np.uint8), quality)[1]
    return np.asarray(cv2.imdecode(jpeg, cv2.IMREAD_GRAYSCALE)), transform
