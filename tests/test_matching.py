"""Models onto sequences, and onto each other."""

import shutil
import subprocess

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.transform import Rotation
from structures import NATIVE, atom_lines, models, native_backbone
from support import UBIQUITIN, build_backbone, random_sequence

from dihedra.ranking.candidates import Candidate
from dihedra.ranking.matching import fit
from dihedra.ranking.targets import infer
from dihedra.readers.structures import Trace
from dihedra.superposition import s_scores

HELIX = build_backbone([-60] * 300, [-45] * 300).astype(np.float32)
TAG = "MGSSHHHHHHSSGLVPRGSH"


def trace(sequence, keep=slice(None), renumber=False):
    rows = np.arange(len(sequence))[keep]
    numbers = np.arange(len(rows)) if renumber else rows + 17
    return Trace("A", "".join(sequence[row] for row in rows), numbers, " " * len(rows), HELIX[rows])


def inferred(*traces):
    return [r.sequence for r in infer([Candidate(f"m{n}", t, 1) for n, t in enumerate(traces)])]


@given(
    st.integers(0, 999), st.integers(0, 15), st.integers(30, 70), st.integers(0, 20), st.booleans()
)
def test_any_numbering_and_gaps_find_their_places(seed, start, gap, size, renumber):
    sequence = random_sequence(120, seed)
    keep = np.r_[start:gap, gap + size : 110]
    found = fit(trace(sequence, keep, renumber), sequence)
    assert_array_equal(found.places, keep)
    assert not found.varies


def test_tags_have_no_place():
    found = fit(trace(TAG + UBIQUITIN + "LEHHHHHH"), UBIQUITIN)
    assert found.places.tolist() == [-1] * 20 + list(range(76)) + [-1] * 8
    assert not found.varies


def test_models_with_different_gaps_are_of_one_protein():
    pieces = [trace(UBIQUITIN, keep) for keep in (np.r_[:15, 28:76], np.r_[:45, 60:76])]
    assert inferred(*pieces) == [UBIQUITIN]


@pytest.mark.parametrize(
    "letters",
    [
        UBIQUITIN.replace("AGK", "AGR"),
        UBIQUITIN.replace("AGK", "AGSGSK"),
        UBIQUITIN.replace("FAGK", "F"),
    ],
)
def test_a_variant_fits_but_is_marked(letters):
    assert fit(trace(letters), UBIQUITIN).varies


def test_proteins_that_share_only_a_part_do_not_fit():
    one, other, partner = (random_sequence(size, seed) for seed, size in enumerate([60, 60, 150]))
    assert not fit(trace(TAG + one), TAG + other)
    assert not fit(trace(partner + one), partner + other)
    assert not fit(
        trace(partner[:70] + one[:25] + partner[70:]), partner[:70] + other[:25] + partner[70:]
    )


def test_the_inferred_sequence_has_all_that_the_models_have_but_their_tags():
    pieces = [trace(UBIQUITIN, keep) for keep in (np.r_[5:30, 36:76], np.r_[0:60])]
    assert inferred(*pieces) == inferred(*pieces[::-1]) == [UBIQUITIN]
    assert inferred(trace(TAG + UBIQUITIN), trace(UBIQUITIN + "LEHHHHHH")) == [UBIQUITIN]
    other = random_sequence(76)
    assert inferred(trace(UBIQUITIN), trace(other)) == [UBIQUITIN, other]


@given(st.integers(0, 999))
def test_superposition_finds_the_part_that_has_not_moved(seed):
    native = native_backbone()[:, 1]
    moved = Rotation.random(rng=seed).apply(models()["loose_end"][:, 1]) + seed
    moved[:3] = np.nan
    (scores,) = s_scores(native, moved[None])
    assert np.isnan(scores[:3]).all()
    assert_allclose(scores[3:63], 1, atol=0.01)
    assert scores[68:].max() < 0.2


def test_a_mirror_image_is_not_a_match():
    native = native_backbone()[:, 1]
    assert s_scores(native, -native[None]).mean() < 0.45


@pytest.mark.skipif(not shutil.which("TMscore"), reason="TMscore is not installed")
def test_mean_s_score_is_the_tm_score_at_three_angstroms(tmp_path):
    for backbone in models().values():
        (tmp_path / "model.pdb").write_text(atom_lines(backbone))
        output = subprocess.check_output(["TMscore", tmp_path / "model.pdb", NATIVE, "-d", "3"])
        theirs = float(output.rpartition(b"TM-score    =")[2].split()[0])
        ours = s_scores(native_backbone()[:, 1], backbone[None, :, 1]).mean()
        assert ours == pytest.approx(theirs, abs=0.02)
