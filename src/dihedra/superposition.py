"""Superpose CA traces so that as much as possible fits, as TM-score does."""

import numpy as np

from dihedra.geometry import Floats

S_SCORE_SCALE = 3.0


def s_scores(trace: Floats, others: Floats, pieces: int = 16, rounds: int = 12) -> Floats:
    """1 / (1 + (d / 3 Å)²) for each residue of `trace` (L, 3) on each of `others` (n, L, 3).

    Shape (n, L), and NaN where either lacks the residue. The search for the best mean starts from
    the whole chain, then its halves, and so on down to `pieces` pieces.
    """
    shared = np.isfinite(trace[:, 0] + others[..., 0])
    moving, fixed = (_centred(points, shared) for points in (trace, others))
    # Both a weighted fit and the distances after it are linear in these 15 numbers a residue.
    products = (fixed[..., :, None] * moving[..., None, :]).reshape(*shared.shape, 9)
    moments = np.concatenate([products, moving, fixed], axis=2)
    squares = (moving**2 + fixed**2).sum(axis=2)[:, None]
    weights = (_seeds(len(trace), pieces) + 1e-6) * shared[:, None]
    for _ in range(rounds):
        means = weights @ moments / np.maximum(weights.sum(axis=2, keepdims=True), 1e-300)
        rotation, shift = _fit(means)
        back = np.einsum("...ij,...i->...j", rotation, shift)
        factors = np.concatenate([-rotation.reshape(*means.shape[:2], 9), back, -shift], axis=2)
        distances = squares + (shift**2).sum(axis=2, keepdims=True) + 2 * factors @ moments.mT
        scores = shared[:, None] / (1 + distances.clip(0) / S_SCORE_SCALE**2)
        weights = scores**2
    best = scores[np.arange(len(others)), scores.sum(axis=2).argmax(axis=1)]
    return np.where(shared, best, np.nan)


def _centred(points: Floats, shared: Floats) -> Floats:
    points = np.where(shared[..., None], points, 0).astype(np.float64)
    centre = points.sum(axis=1) / np.maximum(shared.sum(axis=1, keepdims=True), 1)
    return np.asarray(points - centre[:, None])


def _seeds(length: int, pieces: int) -> Floats:
    counts = 2 ** np.arange(pieces.bit_length())
    return np.vstack([np.arange(length) * n // length == np.arange(n)[:, None] for n in counts])


def _fit(means: Floats) -> tuple[Floats, Floats]:
    """Kabsch's rotation and shift, from weighted means of the moments."""
    moving, fixed = means[..., 9:12], means[..., 12:]
    products = means[..., :9].reshape(*means.shape[:-1], 3, 3)
    left, _, right = np.linalg.svd(products - fixed[..., :, None] * moving[..., None, :])
    left[..., 2] *= np.linalg.det(left @ right)[..., None]
    rotation = left @ right
    return rotation, fixed - np.einsum("...ij,...j->...i", rotation, moving)
