import gzip

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from profile_samples import hhm_text, pssm_text
from support import UBIQUITIN, random_sequence

from dihedra import DihedraError
from dihedra.readers.profiles import parse_profile, read_profile
from dihedra.residues import AMINO_ACIDS, encode
from dihedra.substitution import BACKGROUND, blosum62, log_odds

ONE_HOT = np.eye(20)[encode("MKW")]
TEXTS = {
    "a.pssm": pssm_text("MKW"),
    "a.hhm": hhm_text("MKW", ONE_HOT),
    "a.a3m": ">query\nMKW\n>other\nMRW\n",
}


@pytest.mark.parametrize("width", [3, 4])
def test_a_matrix_is_read_even_where_its_scores_touch(width):
    scores = np.random.default_rng(0).integers(-14, 14, (len(UBIQUITIN), 20))
    profile = parse_profile(pssm_text(UBIQUITIN, scores, width), "whatever.txt")
    assert profile.sequence == UBIQUITIN
    np.testing.assert_array_equal(profile.scores, scores)


def test_an_hhm_gives_its_frequencies_in_our_order():
    frequencies = np.random.default_rng(0).dirichlet([0.3] * 20, 30)
    frequencies[frequencies < 0.01] = 0
    profile = parse_profile(hhm_text(random_sequence(30), frequencies), "a.hhm")
    assert profile.sequence == random_sequence(30)
    np.testing.assert_allclose(profile.scores, log_odds(frequencies), atol=0.01)


def test_an_alignment_is_counted_in_the_columns_of_its_query():
    text = "#3\t1\n>ss_pred\nCHHC\n>ss_conf\n9999\n>query\nM-K\nW\n>other\nMAaaR.-\n\0"
    expected = ONE_HOT.copy()
    expected[1, AMINO_ACIDS.index("R")] = 1
    profile = parse_profile(text, "a.a3m")
    assert profile.sequence == "MKW"
    np.testing.assert_allclose(profile.scores, log_odds(expected), atol=0.5)
    np.testing.assert_allclose(profile.scores[::2], log_odds(ONE_HOT)[::2], atol=1e-4)


@pytest.mark.parametrize("query", ["M", "MK", "XX"])
def test_a_short_peptide_has_a_profile(query):
    scores = parse_profile(f">query\n{query}\n>other\n{'-' * len(query)}\n", "a.a3m").scores
    np.testing.assert_allclose(scores, log_odds(np.eye(21, 20)[encode(query)]))


def test_copies_of_a_sequence_do_not_outvote_another():
    once = f">q\n{UBIQUITIN}\n>r\n{random_sequence(76)}\n"
    scores = [parse_profile(once + f">c\n{UBIQUITIN}\n" * n, "a.a3m").scores for n in (0, 30)]
    assert np.abs(scores[0] - scores[1]).mean() < 0.1


def test_log_odds_are_half_bits_of_a_distribution():
    scores = log_odds(np.vstack([7 * ONE_HOT, np.zeros(20)]))
    np.testing.assert_allclose((BACKGROUND * 2 ** (scores / 2)).sum(axis=1), 1, atol=1e-4)
    assert not scores[-1].any()
    assert np.corrcoef(scores[:3].ravel(), blosum62("MKW").ravel())[0, 1] > 0.95


@pytest.mark.parametrize("name", TEXTS)
def test_a_profile_saved_on_windows_and_compressed_reads_the_same(name, tmp_path):
    path = tmp_path / f"{name.upper()}.gz"
    path.write_bytes(gzip.compress((TEXTS[name] + "\n").replace("\n", " \r\n").encode("utf-8-sig")))
    sequence, scores = read_profile(path)
    assert sequence == "MKW"
    np.testing.assert_array_equal(scores, parse_profile(TEXTS[name], name).scores)


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.pssm", "\n", "empty"),
        ("a.pssm", "PssmWithParameters ::= {\n", "out_ascii_pssm"),
        ("a.pssm", TEXTS["a.pssm"].partition("    3 W")[0], "cut short"),
        ("a.pssm", TEXTS["a.pssm"].replace("    2 K", "    5 K"), "position 2"),
        ("a.pssm", TEXTS["a.pssm"] * 2, "2 profiles"),
        ("a.hhm", TEXTS["a.hhm"][:-40], "cut short"),
        ("a.hhm", TEXTS["a.hhm"] * 2, "2 profiles"),
        ("a.hhm", TEXTS["a.hhm"].replace("LENG  3", "LENG  4"), "LENG"),
        ("a.a3m", ">query\nMKW\n>short\nMK\n", "'short' is not aligned"),
        ("a.a3m", ">query\nMkW\n>other\nMW\n", "must be the query"),
        ("a.a3m", "#2,1\t1,1\n>101\t102\nMKW\n", "complex"),
        ("a.fasta", ">query\nMKW\n", "not a profile"),
    ],
)
def test_a_faulty_profile_is_refused_with_its_cause(name, text, cause):
    with pytest.raises(DihedraError, match=f"{name}: .*{cause}"):
        parse_profile(text, name)


@pytest.mark.parametrize("name", TEXTS)
@given(start=st.floats(0, 1), length=st.integers(0, 9), junk=st.text("AXJ*-.>9² \n\0é", max_size=4))
def test_damage_gives_a_whole_profile_or_a_clear_error(name, start, length, junk):
    text = TEXTS[name]
    at = int(start * len(text))
    try:
        sequence, scores = parse_profile(text[:at] + junk + text[at + length :], name)
    except DihedraError as error:
        assert name in str(error)  # noqa: PT017
    else:
        assert scores.shape == (len(sequence), 20)
        assert np.isfinite(scores).all()


def test_the_three_formats_agree_on_a_real_family(shared):
    pssm, hhm, a3m = (read_profile(shared / f"profiles/samples/aaeX{name[1:]}") for name in TEXTS)
    assert pssm.sequence == hhm.sequence == a3m.sequence
    # HHblits made the .hhm from the .a3m; PSI-BLAST searched by itself.
    assert np.corrcoef(a3m.scores.ravel(), hhm.scores.ravel())[0, 1] > 0.97
    assert np.corrcoef(a3m.scores.ravel(), pssm.scores.ravel())[0, 1] > 0.8
