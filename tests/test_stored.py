"""What users stored with release 0.1.0 still opens. That release wrote the files in `stored/`."""

import numpy as np
import pytest
from support import ROOT

import dihedra

STORED = ROOT / "tests" / "stored"


@pytest.mark.filterwarnings("ignore:.*has no thresholds")
def test_a_version_1_model_gives_what_it_gave(standard):
    (then,) = dihedra.load(STORED / "results_v1.parquet")
    now = dihedra.Predictor(STORED / "model_v1").predict(then.sequence)
    assert now.columns.keys() == then.columns.keys()
    for name in ("rsa", "disorder", "p_helix", "phi_grid", "tau_grid", "ramachandran", "profile"):
        np.testing.assert_allclose(now[name], then[name], atol=0.03)


def test_a_version_1_model_says_that_it_cannot_use_a_gpu():
    with pytest.raises(dihedra.DihedraError, match="only on the processor"):
        dihedra.Predictor(STORED / "model_v1", device="cuda")
