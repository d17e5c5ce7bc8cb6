import numpy as np
from hypothesis import example, given
from hypothesis import strategies as st

from dihedra import windows
from dihedra.encoder.spec import MAX_WINDOW
from dihedra.models.windowed import WINDOW_OVERLAP


@given(st.integers(1, 100_000))
@example(1)
@example(MAX_WINDOW)
@example(MAX_WINDOW + 1)
@example(2 * MAX_WINDOW - WINDOW_OVERLAP)
def test_windows_fit_the_encoder_and_fade_smoothly_into_a_whole(length):
    spans = windows.split(length, MAX_WINDOW, WINDOW_OVERLAP)
    assert (len(spans) == 1) == (length <= MAX_WINDOW)
    total = np.zeros(length)
    for span in spans:
        assert 0 < span.stop - span.start <= MAX_WINDOW
        weights = np.zeros(length)
        weights[span] = windows.fade(span, length, WINDOW_OVERLAP)
        assert np.abs(np.diff(weights)).max(initial=0) < 0.01
        total += weights
    assert np.allclose(total, 1)
