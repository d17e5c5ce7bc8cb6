import csv
import io
import runpy
import shutil

import numpy as np
import pytest
from Bio.PDB import HSExposureCA, PDBParser
from numpy.testing import assert_allclose, assert_array_equal
from structures import NATIVE, atom_lines, native_backbone
from support import ROOT, UBIQUITIN

import dihedra
from dihedra.cli import main
from dihedra.energy import psee
from dihedra.readers.chains import read_chains, write_chains

# From mkdssp 4.2.2, with P as C.
STATES = "CEEEEEETTSCEEEEECCTTCBHHHHHHHHHHHHCCCGGGEEEEETTEECCTTSBGGGGTCCTTCEEEEEECCSCC"
LINES = NATIVE.read_text().splitlines(keepends=True)


def without(residues):
    """The entry, less the atoms of these residues."""
    return "".join(x for x in LINES if not (x.startswith("ATOM") and int(x[22:26]) in residues))


@pytest.fixture
def measure(capsys):
    def run(*arguments):
        assert main(["measure", *map(str, arguments)]) == 0
        rows = list(csv.DictReader(io.StringIO(capsys.readouterr().out), delimiter="\t"))
        return {name: [row[name] for row in rows] for name in rows[0]}

    return run


def test_ubiquitin(measure):
    table = measure(NATIVE)
    assert list(table)[:5] == ["id", "position", "residue", "chain", "number"]
    assert (set(table["id"]), "".join(table["residue"])) == ({"1ubi_A"}, UBIQUITIN)
    assert "".join(table["ss8"]) == STATES
    numbers = {name: np.array(table[name], float) for name in ("rsa", "psee", "hse_alpha_up")}
    assert_allclose(dihedra.measure(NATIVE)[0].rsa, numbers["rsa"], atol=1e-3)
    assert_allclose(numbers["psee"], psee(UBIQUITIN, numbers["rsa"]), atol=0.01)
    model = PDBParser(QUIET=True).get_structure("", NATIVE)[0]
    HSExposureCA(model, radius=13)
    theirs = [residue.xtra.get("EXP_HSE_A_U", np.nan) for residue in model["A"]]
    assert_array_equal(numbers["hse_alpha_up"], theirs[:76])


@pytest.mark.skipif(not shutil.which("mkdssp"), reason="mkdssp is not installed")
def test_states_and_areas_match_mkdssp():
    figures = runpy.run_path(str(ROOT / "benchmarks" / "dssp.py"))["agreement"]([NATIVE])
    assert figures["residues"] == 76
    assert figures["same_ss8"] >= 0.97
    assert figures["area_pearson"] >= 0.99
    assert figures["area_mae"] < 2


def test_unresolved_residues_keep_their_positions(measure, tmp_path):
    (tmp_path / "gaps.pdb").write_text(without({1, 2, 46, 47}))
    table = measure(tmp_path / "gaps.pdb")
    assert "".join(table["residue"]) == UBIQUITIN
    assert table["number"][44:48] == ["45", "", "", "48"]
    assert table["ss8"][45] == "-"
    assert [table["psi"][44], table["rsa"][45], table["phi"][47]] == ["NaN"] * 3


def test_a_chain_is_measured_alone(measure, tmp_path):
    atoms = [line for line in LINES if line.startswith("ATOM")]
    neighbour = [f"{x[:21]}B{x[22:30]}{float(x[30:38]) + 15:8.3f}{x[38:]}" for x in atoms]
    (tmp_path / "1ubi.pdb").write_text("".join(atoms + neighbour))
    assert measure(tmp_path / "1ubi.pdb", "--chain", "A") == measure(NATIVE)


def test_a_ca_trace_has_only_what_its_atoms_show(tmp_path):
    (tmp_path / "trace.pdb").write_text("".join(x for x in LINES if x[:4] + x[12:16] == "ATOM CA "))
    assert main(["measure", str(tmp_path / "trace.pdb"), "-o", str(tmp_path / "x.parquet")]) == 0
    (result,) = dihedra.load(tmp_path / "x.parquet")
    numbers = {name: values for name, values in result.columns.items() if values.dtype.kind == "f"}
    known = {name for name, values in numbers.items() if np.isfinite(values).any()}
    assert known == {"theta", "tau", "hse_alpha_up", "hse_alpha_down", "contacts_alpha"}
    assert set(result.ss8) == {"-"}


def test_a_bare_backbone_has_states_but_no_areas(measure, tmp_path):
    (tmp_path / "two.pdb").write_text(f"{atom_lines()}END\n" * 2)
    table = measure(tmp_path / "two.pdb", "--all-models")
    assert list(dict.fromkeys(table["id"])) == ["two_A#1", "two_A#2"]
    assert ("".join(table["ss8"]), set(table["asa"])) == (STATES * 2, {"NaN"})


def test_atoms_in_one_place_do_not_end_the_process(measure, tmp_path):
    text = "".join(x[:30] + "   1.000" * 3 + x[54:] for x in LINES if x.startswith("ATOM"))
    (tmp_path / "point.pdb").write_text(text)
    assert set(measure(tmp_path / "point.pdb")["phi"]) == {"NaN"}


def test_a_refusal_names_the_file_and_leaves_no_output(tmp_path, capsys):
    assert main(["measure", str(NATIVE), "--chain", "Z", "-o", str(tmp_path / "out.tsv")]) == 1
    assert capsys.readouterr().err.endswith("1ubi.pdb: no protein chain 'Z', only A\n")
    assert not list(tmp_path.iterdir())


def test_a_dataset_has_the_unresolved_residues_and_trains(tmp_path, train):
    (folder := tmp_path / "pdb").mkdir()
    no_oxygen = without({1, 2, 46, 47}).replace(" O   ILE A  30", " X   ILE A  30")
    (folder / "gaps.pdb").write_text(no_oxygen)
    (folder / "broken.pdb").write_text("ATOM  ")
    first, both = str(tmp_path / "first.parquet"), str(tmp_path / "both.parquet")
    assert main(["dataset", str(folder), "-o", first]) == 0
    assert main(["dataset", str(NATIVE), "--split", "valid", "--add-to", first, "-o", both]) == 0
    gaps, whole = read_chains(both)
    assert (gaps.id, gaps.split, gaps.sequence, gaps.complete) == (
        "gaps_A",
        "train",
        UBIQUITIN,
        True,
    )
    assert [at + 1 for at, state in enumerate(gaps.dssp) if state == "-"] == [1, 2, 46, 47]
    assert (whole.split, whole.dssp) == ("valid", STATES)
    assert_allclose(whole.backbone, native_backbone(), atol=1e-4)
    assert train("-o", tmp_path / "model", "--chains", both, "--epochs", 1) == 0


def test_a_chain_table_survives_being_written_again(training_files, tmp_path):
    with (tmp_path / "again.parquet").open("wb") as file:
        write_chains(file, read_chains(training_files.chains))
    pairs = zip(*map(read_chains, (training_files.chains, tmp_path / "again.parquet")), strict=True)
    for before, after in pairs:
        np.testing.assert_equal(vars(after), vars(before))
