import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st
from made_up import AWKWARD_IDS, ORIGIN, made_up
from numpy.testing import assert_array_equal
from support import EXAMPLES

import dihedra
from dihedra.cli import main
from dihedra.writers import FORMATS, FileNames

PROTEINS = [made_up(name, 30 + 9 * seed, seed) for seed, name in enumerate(AWKWARD_IDS)]


@pytest.fixture
def export(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    # Small, so that proteins straddle row groups and batches.
    monkeypatch.setattr("dihedra.writers.parquet.ROW_GROUP_BYTES", 100_000)
    monkeypatch.setattr("dihedra.readers.results.ROWS_OF_LISTS_AT_ONCE", 7)
    dihedra.save(PROTEINS, "all.parquet")
    dihedra.save(PROTEINS, "few.parquet", columns="rsa")
    return lambda *arguments: (main(["export", *arguments]), *capsys.readouterr())


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {str(path.relative_to(folder)): path.read_bytes() for path in files}


def test_results_load_as_they_were_saved(export):
    for before, after in zip(PROTEINS, dihedra.load("all.parquet"), strict=True):
        assert (after.id, after.sequence, after.origin) == (before.id, before.sequence, ORIGIN)
        assert list(after.columns) == list(before.columns)
        for name, values in before.columns.items():
            assert_array_equal(after[name], values, strict=True)
    assert [p.id for p in dihedra.load("all.parquet", ["con", "P1"])] == ["sp|P1|A_B", "con"]


def test_exporting_gives_what_predicting_gives(tiny_model, tmp_path, monkeypatch):
    slow = ("svg", "pdf", "png")
    suffixes = [f.suffixes[0] for f in FORMATS.values() if f.suffixes and f.name not in slow]
    outputs = [f"--output=out{suffix}" for suffix in suffixes]
    outputs += ["--columns=all,grids", "--summary=summary.csv", "--region-table=regions.tsv"]
    for command, *source in (
        ["predict", str(EXAMPLES), "--model", str(tiny_model)],
        ["export", "../predict/out.parquet"],
    ):
        (tmp_path / command).mkdir()
        monkeypatch.chdir(tmp_path / command)
        assert main([command, *source, *outputs]) == 0
    predicted = contents(tmp_path / "predict")
    assert {"out.ss2/p53.ss2", "out.html", "summary.csv"} <= set(predicted)
    assert predicted == contents(tmp_path / "export")


def test_ids_choose_proteins(export, tmp_path):
    assert export("all.parquet", "--id", "P1", "-o", "one.ss2")[0] == 0
    assert (tmp_path / "one.ss2").read_text().count("\n") == 2 + 30
    (tmp_path / "ids.txt").write_text("id\ncon\n")
    _, out, _ = export("few.parquet", "--id-file", "ids.txt", "--id", "CON", "--summary", "-")
    assert [line.split()[:2] for line in out.splitlines()[1:]] == [["CON", "57"], ["con", "66"]]


def test_own_regions_get_a_table_by_default(export, tmp_path):
    (tmp_path / "own.tsv").write_text("P1\t2\t5\t=core\n")
    _, out, _ = export("all.parquet", "--regions", "own.tsv", "--id", "P1")
    p = PROTEINS[0]
    figures = [
        f(p[c][1:5]) for c in ("disorder", "psee") for f in (np.mean, lambda x: x.std(ddof=1))
    ]
    *labels, score = out.splitlines()[-1].split("\t")[:7]
    assert (labels, score) == ([p.id, "2", "5", "4", "user", "'=core"], "NaN")
    assert list(map(float, out.split()[-4:])) == pytest.approx(figures, abs=5.1e-4)


def test_a_folder_has_safe_names_and_keeps_other_files(export, tmp_path):
    (tmp_path / "out").mkdir()
    (tmp_path / "out" / "notes.txt").write_text("mine")
    assert export("all.parquet", "--format", "ss2", "-o", "out")[0] == 0
    stems = ["sp_P1_A_B", "_._e___script__b_", "_1__2___3__x__", "_CON", "_con_2"]
    assert {path.name for path in (tmp_path / "out").iterdir()} == {
        "notes.txt",
        *(f"{stem}.ss2" for stem in stems),
    }
    assert export("all.parquet", "--id", "P1", "--format", "xplor", "-o", "new/")[0] == 0
    assert list(contents(tmp_path / "new")) == ["sp_P1_A_B.tbl"]


@given(st.lists(st.text() | st.text("aA_2./", max_size=4)))
def test_file_names_are_safe_and_distinct(names):
    stems = list(map(FileNames(), names))
    assert all(re.fullmatch(r"\w[\w.-]{0,120}", stem, re.ASCII) for stem in stems)
    assert len({stem.lower() for stem in stems}) == len(names)


def test_a_caid_entry(tiny_model, tmp_path):
    options = ["--model", str(tiny_model), "--format", "caid-entry", "-o", str(tmp_path / "entry")]
    assert main(["predict", str(EXAMPLES), *options]) == 0
    files = contents(tmp_path / "entry")
    assert len(files) == 1 + 4 * 3
    assert files["disorder/p53.caid"].startswith(b">p53\n1\tM\t")
    timings = rb"# Running dihedra, started .+\nsequence,milliseconds\n([\w-]+,\d+\n){3}"
    assert re.fullmatch(timings, files["timings.csv"])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["few.parquet", "-o", "a.tbl"], "xplor needs phi_grid, psi_grid, .*--columns .*grids"),
        (["few.parquet", "-o", "a.caid"], "caid needs one of disorder"),
        (["few.parquet", "-o", "a.gff3"], "regions need the column disorder"),
        (["few.parquet", "--columns", "psee"], "no psee, only rsa"),
        (["all.parquet", "--id", "P2"], "no protein 'P2'"),
        (["all.parquet", "-o", "all.parquet"], "is an input"),
        (["all.parquet", "--regions", "own.ss2", "--region-table", "own.ss2"], "is an input"),
        (
            ["all.parquet", "--id-file", "own.ss2", "--format", "ss2", "-o", "own.ss2"],
            "is an input",
        ),
        (["all.parquet", "-o", "own.ss2"], "is a file, but"),
        (["all.parquet", "--format", "ss2", "-o", "-"], "name a folder"),
        (["all.parquet", "--summary", "./out.tsv"], "two different outputs"),
        (["all.parquet", "--regions", "own.ss2"], "no output shows --regions"),
        (["own.ss2"], "not results"),
        (["absent.parquet"], "No such file"),
    ],
)
def test_errors_are_one_line_and_change_nothing(export, tmp_path, arguments, message):
    (tmp_path / "own.ss2").write_text("P1 1 2\n")
    before = contents(tmp_path)
    status, _, err = export("-o", "out.tsv", *arguments)
    assert status == 1
    assert re.fullmatch(f"dihedra: error: .*{message}.*\n", err)
    assert (contents(tmp_path), len(list(tmp_path.iterdir()))) == (before, 3)


def test_an_input_inside_an_output_folder_survives(export, tmp_path):
    (tmp_path / "_CON.ss2").write_text("CON\n")
    before = contents(tmp_path)
    arguments = ["--id-file", "_CON.ss2", "--id", "P1", "--format", "ss2", "-o", "."]
    assert "is an input" in export("all.parquet", *arguments)[2]
    assert contents(tmp_path) == before


def test_no_output_appears_if_another_cannot_finish(tmp_path, monkeypatch):
    def full_disk(*_):
        raise OSError("No space left on device")

    monkeypatch.setattr("dihedra.report.proteins.write_json", full_disk)
    with pytest.raises(OSError, match="No space"):
        dihedra.save(PROTEINS, *(tmp_path / name for name in ("a.ss2", "a.html", "a.tsv")))
    assert not list(tmp_path.iterdir())


def test_results_that_pandas_saved_again_are_read(export):
    frame = pd.read_parquet("all.parquet").astype({"id": "category", "rsa": float})
    frame[frame.id == "CON"].to_parquet("again.parquet")
    with pytest.warns(dihedra.DihedraWarning, match="no thresholds"):
        (p,) = dihedra.load("again.parquet")
    assert_array_equal(p.ramachandran(5), PROTEINS[3].ramachandran(5))
    frame[frame.position != 7][["id", "position", "residue", "rsa"]].to_parquet("cut.parquet")
    assert "keep whole proteins" in export("cut.parquet")[2]


def test_the_format_version_is_heeded(export):
    table = pq.read_table("all.parquet")
    first = {"dihedra.format_version": "1", "dihedra.model_version": "8b3a5cec0554"}
    pq.write_table(table.replace_schema_metadata(first), "first.parquet")
    assert next(dihedra.load("first.parquet")).origin.thresholds["binding"] == 0.275
    pq.write_table(table.replace_schema_metadata({"dihedra.format_version": "2"}), "new.parquet")
    assert "newer dihedra" in export("new.parquet")[2]


def test_one_file_records_one_model(tmp_path):
    other = replace(PROTEINS[1], origin=replace(ORIGIN, model="other"))
    with pytest.raises(dihedra.DihedraError, match="another model"):
        dihedra.save([PROTEINS[0], other], tmp_path / "a.parquet")
