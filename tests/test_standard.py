"""The shipped model, against what is known of familiar proteins."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from support import EXAMPLES, UBIQUITIN

from dihedra import Predictor, windows
from dihedra.encoder.spec import MAX_WINDOW
from dihedra.models.windowed import WINDOW_OVERLAP


@pytest.fixture(scope="module")
def proteins(standard):
    return {p.id: p for p in standard.predict_file(EXAMPLES)}


def test_ubiquitin_has_its_helix_strands_and_core(proteins):
    p = proteins["ubiquitin"]
    assert "".join(p.ss3[23:32]) == "H" * 9
    assert "".join(p.ss3[2:6]) == "".join(p.ss3[65:69]) == "EEEE"
    assert p.phi[24:31] == pytest.approx(-63, abs=10)
    assert p.psi[24:31] == pytest.approx(-42, abs=10)
    assert p.phi[46] > 0  # Gly47 is left-handed
    assert p.rsa[[2, 4, 25, 29, 55, 66]].max() < 0.2
    assert not p.disordered[2:70].any()


def test_p53_is_disordered_outside_its_core(proteins):
    p = proteins["p53"]
    core, ends = np.r_[105:280], np.r_[0:90, 365:393]
    assert p.disordered[core].mean() < 0.1
    assert p.disordered[ends].mean() > 0.8
    assert p.psee[core].mean() < p.psee[ends].mean() - 0.2
    assert p.binding[15:28].mean() > p.binding[core].mean()


def test_threads_and_company_change_no_bit(proteins):
    for threads in (1, 3):
        alone = Predictor(threads=threads).predict(UBIQUITIN)
        for name, values in alone.columns.items():
            assert_array_equal(values, proteins["ubiquitin"][name])


def test_scores_do_not_jump_where_windows_meet(standard):
    # Chain ends score as disordered, so a window's edge would show in a run of folded domains.
    p = standard.predict(UBIQUITIN * 15)
    first, second = windows.split(len(p), MAX_WINDOW, WINDOW_OVERLAP)
    for edge in second.start, first.stop:
        near = np.arange(edge - 5, edge + 5)
        for column in p.disorder, p.rsa:
            assert column[near] == pytest.approx(column[near - len(UBIQUITIN)], abs=0.1)
