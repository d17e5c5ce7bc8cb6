"""The shipped m1, m2 and dispredict2, and where their profiles come from."""

import json
import shutil
import subprocess

import numpy as np
import pytest
from profile_samples import pssm_text
from support import UBIQUITIN, random_sequence

from dihedra import DihedraError, DihedraWarning, Predictor
from dihedra.card import model_folder
from dihedra.cli import main
from dihedra.grid import PSI
from dihedra.papers import KINDS, psiblast
from dihedra.papers.features import PSEE, circular_spread, disorder_features
from dihedra.papers.grids import M2
from dihedra.papers.model import WEIGHTS, read_method
from dihedra.papers.perceptron import windows
from dihedra.readers.sequences import Record
from dihedra.residues import AMINO_ACIDS
from dihedra.substitution import blosum62, log_odds

SYNUCLEIN_TAIL = "KKDQLGKNEEGAPQEGILEDMPVDPDNEAYEMPSEEGYQDYEPEA"
OTHER = random_sequence(50)


def predict(model, sequence, profile=None, **options):
    record = Record("p", sequence, profile=blosum62(sequence) if profile is None else profile)
    return next(Predictor(model, **options).predict_records([record]))


@pytest.fixture
def folder(tmp_path, empty_cache):
    (tmp_path / "profiles").mkdir()
    (tmp_path / "profiles" / "ubiquitin.pssm").write_text(pssm_text(UBIQUITIN))
    (tmp_path / "profiles" / "other.a3m").write_text(f">other\n{OTHER}\n")
    return tmp_path / "profiles"


@pytest.fixture(scope="module")
def database(tmp_path_factory):
    """Relatives of ubiquitin, half of them with tryptophan at position 30."""
    if not shutil.which("psiblast"):
        pytest.skip("NCBI BLAST+ is not installed")
    rng = np.random.default_rng(0)
    family = np.where(
        rng.random((30, 76)) < 0.3, rng.choice([*AMINO_ACIDS], (30, 76)), [*UBIQUITIN]
    )
    family[::2, 29] = "W"
    folder = tmp_path_factory.mktemp("blast") / "my databases"
    folder.mkdir()
    text = "".join(f">s{at}\n{''.join(letters)}\n" for at, letters in enumerate(family))
    command = ["makeblastdb", "-dbtype", "prot", "-title", "family", "-out", "family"]
    subprocess.run(command, input=text, text=True, cwd=folder.parent, check=True)
    for file in folder.parent.glob("family.*"):
        shutil.move(file, folder)
    return folder / "family"


@pytest.mark.parametrize("model", ["m1", "m2"])
def test_ubiquitin_has_its_helix_and_its_first_strand(model, standard):
    p = predict(model, UBIQUITIN, log_odds(standard.predict(UBIQUITIN).profile))
    assert abs(np.median(p.psi[23:32]) + 42) < 15
    assert np.median(p.psi[2:6]) > 100
    for name, bins in ("phi", 72), ("psi", 72), ("theta", 36), ("tau", 72):
        assert p[f"{name}_grid"].shape == (76, bins)
        np.testing.assert_allclose(p[f"{name}_grid"].sum(axis=1), 1, atol=1e-5)


def test_on_a_real_matrix_m2_agrees_with_spider2(shared):
    (p,) = Predictor("m2").predict_file(shared / "profiles/samples/1a1xA.pssm")
    theirs = np.loadtxt(shared / "profiles/samples/1a1xA.spd3", str, skiprows=1)
    assert (p.ss3 == theirs[:, 2]).mean() > 0.75
    assert np.corrcoef(p.asa, theirs[:, 3].astype(float))[0, 1] > 0.8
    assert np.nanmedian(PSI.error(p.psi, theirs[:, 5].astype(float))) < 15


def test_dispredict2_tells_a_disordered_tail_from_a_fold(standard):
    sequence = UBIQUITIN + SYNUCLEIN_TAIL
    p = predict("dispredict2", sequence, log_odds(standard.predict(sequence).profile))
    assert p.disordered[5:65].mean() < 0.3 < 0.8 < p.disordered[85:].mean()
    np.testing.assert_array_equal(p.disordered, p.disorder >= 0.5)


@pytest.mark.parametrize("model", KINDS)
@pytest.mark.parametrize("sequence", ["M", "XX", "MKUXBOW" * 160], ids=len)
def test_any_sequence_is_predicted(model, sequence):
    p = predict(model, sequence)
    values = p.disorder if model == "dispredict2" else p.tau_grid
    assert len(values) == len(sequence)
    assert ((values >= 0) & (values <= 1)).all()


@pytest.mark.parametrize(("model", "column"), [("m1", "rsa"), ("m2", "ss8"), (KINDS[2], "phi")])
def test_a_column_that_a_model_lacks_is_refused(model, column):
    with pytest.raises(DihedraError, match=f"has no {column}, only"):
        Predictor(model, columns=column)


def test_each_column_can_be_asked_for_alone():
    for name, values in predict("m2", OTHER).columns.items():
        np.testing.assert_array_equal(predict("m2", OTHER, columns=name)[name], values)


def test_windows_are_centred_with_zeros_past_the_ends():
    rows = windows(np.array([[1.0, 2], [3, 4], [5, 6]]), 3)
    assert rows.tolist() == [[0, 0, 1, 2, 3, 4], [1, 2, 3, 4, 5, 6], [3, 4, 5, 6, 0, 0]]


def test_circular_spread_is_scipys():
    from scipy.stats import circvar

    bins = np.random.default_rng(0).integers(-9, 20, 200) % 72
    grid = np.bincount(bins, minlength=72)[None] / len(bins)
    assert circular_spread(grid)[0] == pytest.approx(circvar(bins, high=72))


def test_the_features_are_the_authors(shared):
    m2 = read_method(model_folder("m2"), M2)
    lines = (shared / "psee/dispredict2_outputs.jsonl").read_text().splitlines()
    chains = [chain for chain in map(json.loads, lines) if "features57" in chain]
    assert len(chains) >= 2
    for chain in chains:
        sequence, profile = chain["sequence"], np.array(chain["pssm"], np.float32)
        ours = disorder_features(sequence, profile, m2(sequence, profile))
        theirs = np.array(chain["features57"])
        alanine = np.array(list(sequence)) == "A"
        assert not theirs[alanine, 1].any()  # a fault of their program
        theirs[alanine, 1] = 2 * 1.28 / 4.19 - 1
        np.testing.assert_allclose(ours[:, :8], theirs[:, :8], atol=0.011)
        exact = np.r_[8:28, 34:55, 56]
        np.testing.assert_allclose(ours[:, exact], theirs[:, exact], atol=6e-4)
        # Their predictors of exposure were others.
        assert np.corrcoef(ours[:, PSEE], theirs[:, PSEE])[0, 1] > 0.8


def test_a_profile_as_input_or_beside_its_fasta_needs_no_download(folder, empty_cache, capsys):
    fasta = folder.parent / "proteins.fasta"
    fasta.write_text(f">other\n{OTHER.lower()}\n>ubiquitin\n{UBIQUITIN}\n")
    assert main(["predict", "--model=m2", *map(str, sorted(folder.iterdir()))]) == 0
    direct = capsys.readouterr()
    assert main(["predict", "--model=m2", str(fasta), f"--profile={folder}"]) == 0
    assert capsys.readouterr() == direct
    assert len(direct.out.splitlines()) == 1 + len(OTHER + UBIQUITIN)
    assert not direct.err
    assert not empty_cache.exists()


def test_a_profile_is_found_by_its_sequence(folder):
    found = Predictor("m1", profiles=[folder]).predict(UBIQUITIN, "sp|P0CG48|UBC_HUMAN")
    np.testing.assert_array_equal(found.phi_grid, predict("m1", UBIQUITIN).phi_grid)


@pytest.mark.parametrize(
    ("given", "name", "sequence", "cause"),
    [
        ("ubiquitin.pssm", "p", "A" + UBIQUITIN[1:], "at position 1 it has M, and the sequence A"),
        ("ubiquitin.pssm", "p", UBIQUITIN[:70], "76 residues, and the sequence 70"),
        ("", "ubiquitin", OTHER, "ubiquitin.pssm is not the profile of ubiquitin"),
        ("", "p", UBIQUITIN[:70], "none of the profiles"),
    ],
)
def test_a_profile_must_match_its_sequence(folder, given, name, sequence, cause):
    with pytest.raises(DihedraError, match=cause):
        Predictor("m1", profiles=[folder / given]).predict(sequence, name)


def test_two_profiles_of_a_sequence_are_told_apart_only_by_name(folder):
    (folder / "sp_second.pssm").write_text(pssm_text(UBIQUITIN, -blosum62(UBIQUITIN)))
    predictor = Predictor("m1", profiles=[folder])
    expected = predict("m1", UBIQUITIN, -blosum62(UBIQUITIN))
    np.testing.assert_array_equal(predictor.predict(UBIQUITIN, "sp|second").tau, expected.tau)
    with pytest.raises(DihedraError, match="more than one profile"):
        predictor.predict(UBIQUITIN)


def test_a_model_that_reads_no_profile_refuses_one(folder, capsys):
    for arguments in [str(folder / "ubiquitin.pssm")], ["-s", UBIQUITIN, f"--profile={folder}"]:
        assert main(["predict", *arguments]) == 1
        assert "m1, m2" in capsys.readouterr().err


def test_with_no_profile_it_is_estimated_and_the_user_told(standard):
    with pytest.warns(DihedraWarning, match="estimated by standard"):
        estimated = Predictor("m2", threads=standard.threads).predict(UBIQUITIN)
    expected = predict("m2", UBIQUITIN, log_odds(standard.predict(UBIQUITIN).profile))
    np.testing.assert_allclose(estimated.psi_grid, expected.psi_grid, atol=1e-4)


def test_psiblast_learns_from_the_database(database):
    sequence = UBIQUITIN[:-2] + "UX"
    profile = psiblast.search(Record("p", sequence), database)
    tryptophan = AMINO_ACIDS.index("W")
    assert profile[29, tryptophan] > 5 > 0 > blosum62(sequence)[29, tryptophan]
    predictor = Predictor("m1", database=database, threads=2)
    with pytest.warns(DihedraWarning, match="no homologue"):
        found, alone = predictor.predict_many([UBIQUITIN, OTHER])
    np.testing.assert_allclose(alone.phi_grid, predict("m1", OTHER).phi_grid, atol=1e-6)
    assert np.abs(found.phi_grid - predict("m1", UBIQUITIN).phi_grid).max() > 0.01


def test_a_search_that_cannot_run_is_refused_at_once(database, monkeypatch):
    with pytest.raises(DihedraError, match="makeblastdb"):
        Predictor("m1", database=database.with_name("absent"))
    monkeypatch.setenv("PATH", "")
    with pytest.raises(DihedraError, match="needs NCBI BLAST"):
        Predictor("m1", database=database)


def test_damaged_weights_are_named(tmp_path):
    copy = shutil.copytree(model_folder("m1"), tmp_path / "copy")
    (copy / WEIGHTS).write_bytes((copy / WEIGHTS).read_bytes()[:999])
    with pytest.raises(DihedraError, match="damaged"):
        Predictor(copy)
