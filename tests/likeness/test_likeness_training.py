import cv2
import numpy as np
import pytest

from tiepoint.engine.coding import likeness_training
from tiepoint.engine.coding.likeness_books import shipped_books
from tiepoint.engine.coding.likeness_vectors import unit
from tiepoint.engine.coding.psc import halves
from tiepoint.engine.errors import SettingError


def test_training_makes_every_part_that_ships(tmp_path):
    noise = np.random.default_rng(0).integers(256, size=(27, 48, 48, 3), dtype=np.uint8)
    pictures = (cv2.resize(each, (200, 200), interpolation=cv2.INTER_CUBIC) for each in noise)
    likeness_training.train(pictures, tmp_path / "books.npz", seed=1)
    with np.load(tmp_path / "books.npz") as trained:
        assert all(np.isfinite(array).all() for array in trained.values())
        layout = {name: (array.shape, array.dtype) for name, array in trained.items()}
    assert layout == {name: (array.shape, array.dtype) for name, array in shipped_books().arrays.items()}


def test_blank_pictures_are_refused(tmp_path):
    with pytest.raises(SettingError, match="too little detail"):
        likeness_training.train([np.zeros((40, 40, 3), np.uint8)] * 3, tmp_path / "books.npz", seed=1)


def test_learned_atoms_follow_the_seed_and_beat_k_means(monkeypatch):
    features = unit(np.random.default_rng(0).random((600, 32), np.float32) ** 4)

    def objective(codebook):
        solutions = codebook.solve(features)
        return ((halves(features) - solutions @ codebook.atoms) ** 2).sum() + codebook.penalty * solutions[0].sum()

    learned, again, other = (likeness_training.learn_codebook(features, 0.2, seed) for seed in (1, 1, 2))
    monkeypatch.setattr(likeness_training, "ROUNDS", 0)
    assert objective(learned) < 0.95 * objective(likeness_training.learn_codebook(features, 0.2, 1))
    assert np.array_equal(learned.atoms, again.atoms)
    assert not np.array_equal(learned.atoms, other.atoms)
