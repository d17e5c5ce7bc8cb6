import csv
import gzip
import io
import os
import re
import subprocess
import sys

import numpy as np
import pyarrow.parquet as pq
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from support import EXAMPLES, UBIQUITIN, random_sequence

from dihedra import Predictor
from dihedra.cli import main
from dihedra.columns import COLUMNS, GROUPS, KEYS


@pytest.fixture
def predict(tiny_model, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        status = main(["predict", "--model", str(tiny_model), *map(str, arguments)])
        return status, *capsys.readouterr()

    return run


@pytest.fixture
def command(tiny_model):
    return [sys.executable, "-m", "dihedra", "predict", "--model", str(tiny_model)]


def rows(text, separator="\t"):
    return list(csv.DictReader(io.StringIO(text), delimiter=separator))


def test_the_default_table(predict):
    status, out, err = predict(EXAMPLES)
    assert (status, err) == (0, "")
    assert out.split("\n")[0] == (
        "id\tposition\tresidue\tss3\tp_helix\tp_strand\tp_coil\tss8\tphi\tpsi\ttheta\ttau\t"
        "phi_confidence\tpsi_confidence\trsa\tpsee\tdisorder\tdisordered\tbinding"
    )
    table = rows(out)
    assert len(table) == 76 + 140 + 393
    assert "".join(row["residue"] for row in table[:76]) == UBIQUITIN
    assert [table[76][key] for key in (*KEYS, "phi")] == ["alpha-synuclein", "1", "M", "NaN"]


def test_every_format_holds_the_values_of_the_api(predict, tiny_model, tmp_path):
    outputs = ["-o", "a.csv", "-o", "a.tsv.gz", "-o", "a.parquet"]
    assert predict("-s", UBIQUITIN, "--columns", "all,grids", *outputs) == (0, "", "")
    expected = Predictor(tiny_model).predict(UBIQUITIN)
    table = rows((tmp_path / "a.csv").read_text(), ",")
    assert table == rows(gzip.decompress((tmp_path / "a.tsv.gz").read_bytes()).decode())
    assert list(table[0]) == [*KEYS, *GROUPS["all"]]
    parquet = pq.read_table("a.parquet")
    for name in GROUPS["all"]:
        assert_array_equal(parquet[name].to_numpy(), expected[name])
        cells = [row[name] for row in table]
        if COLUMNS[name].kind == "letter":
            assert_array_equal(cells, expected[name])
        else:
            rounding = 0.51 / 10 ** COLUMNS[name].decimals
            assert_allclose(np.array(cells, float), expected[name], atol=rounding)
    for name in GROUPS["grids"]:
        assert_array_equal(parquet[name].to_pylist(), expected[name])
    assert parquet.schema.metadata[b"dihedra.format_version"] == b"1"
    assert parquet.schema.metadata[b"dihedra.model"] == b"tiny"


def test_titin_keeps_its_rows_across_row_groups(predict):
    titin = random_sequence(35_000)
    assert predict("-s", titin, "--columns", "phi_grid,tau_grid", "-o", "t.parquet")[0] == 0
    table = pq.read_table("t.parquet")
    assert pq.ParquetFile("t.parquet").num_row_groups > 1
    assert "".join(table["residue"].to_pylist()) == titin
    assert table["position"].to_pylist() == list(range(1, 35_001))


@pytest.mark.parametrize(("file_format", "separator"), [("tsv", "\t"), ("csv", ",")])
def test_ids_stay_text(predict, tmp_path, file_format, separator):
    names = ['"a,b"', "../é/<script>", "banana%s", "=SUM(A1)", "@x", "-1"]
    (tmp_path / "in.fa").write_text("".join(f">{name}\nM\n" for name in names), "utf-8")
    _, out, _ = predict("in.fa", "--format", file_format)
    guarded = [*names[:3], *("'" + name for name in names[3:])]
    assert [row["id"] for row in rows(out, separator)] == guarded
    predict("in.fa", "-o", "out.parquet")
    assert pq.read_table("out.parquet")["id"].to_pylist() == names


def test_several_files_share_one_set_of_ids(predict):
    _, out, err = predict(EXAMPLES, EXAMPLES, "--columns", "rsa")
    assert [row["id"] for row in rows(out) if row["position"] == "1"][2::3] == ["p53", "p53_2"]
    assert err.startswith("dihedra: warning: repeated ids")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["absent.fasta"], "absent.fasta: No such file"),
        (["."], "Is a directory"),
        ([EXAMPLES, "-s", "ATGGCCATTGTAATGGGC"], "DNA or RNA"),
        ([EXAMPLES, "--columns", "phy"], "did you mean phi"),
        ([EXAMPLES, "--columns", "phi_grid"], "cannot hold phi_grid"),
        ([EXAMPLES, "--model", "fastest"], "no model 'fastest'"),
        ([EXAMPLES, "-o", "out.xlsx"], "or give --format"),
        ([EXAMPLES, "-o", "absent/out.tsv"], "cannot write .*absent"),
    ],
)
def test_errors_are_one_line_and_leave_no_file(predict, tmp_path, arguments, message):
    status, out, err = predict("-o", "out.tsv", *arguments)
    assert (status, out) == (1, "")
    assert re.fullmatch(f"dihedra: error: .*{message}.*\n", err)
    assert not list(tmp_path.iterdir())


def test_an_input_is_never_overwritten(predict, tmp_path):
    (tmp_path / "in.txt").write_text(UBIQUITIN)
    assert predict("in.txt", "-o", "./in.txt")[0] == 1
    assert (tmp_path / "in.txt").read_text() == UBIQUITIN


def test_an_interrupted_run_keeps_the_earlier_output(predict, tmp_path, monkeypatch):
    def interrupted(*_):
        raise KeyboardInterrupt

    (tmp_path / "out.tsv").write_text("earlier")
    monkeypatch.setattr("dihedra.encoder.runtime.Encoder.embed", interrupted)
    assert predict(EXAMPLES, "-o", "out.tsv")[0] == 130
    assert [path.read_text() for path in tmp_path.iterdir()] == ["earlier"]


def test_compressed_standard_input(command, predict):
    packed = gzip.compress(EXAMPLES.read_bytes())
    result = subprocess.run([*command, "-"], input=packed, capture_output=True, check=True)
    assert result.stdout.decode() == predict(EXAMPLES)[1]


def test_a_closed_pipe_gives_one_line(command):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([*command, "-s", random_sequence(9000)], **pipes) as process:
        process.stdout.read(10)
        process.stdout.close()
        message = b"dihedra: error: the output's pipe was closed before the end\n"
        assert (process.stderr.read(), process.wait()) == (message, 141)


@pytest.mark.skipif(not hasattr(os, "openpty"), reason="needs a pseudo-terminal")
def test_a_terminal_gets_a_progress_bar(command, tmp_path):
    import termios

    screen, terminal = os.openpty()
    termios.tcsetwinsize(terminal, (24, 100))
    subprocess.run([*command, EXAMPLES, "-o", tmp_path / "out.tsv"], stderr=terminal, check=True)
    assert re.search(rb"Predicting: 100%.*<00:00, .* residues/s", os.read(screen, 10_000))


def test_predicting_imports_nothing_heavy(command):
    traced = [command[0], "-X", "importtime", *command[1:], "-s", "MKV"]
    lines = subprocess.run(traced, capture_output=True, text=True, check=True).stderr.splitlines()
    imported = {line.split("|")[-1].strip() for line in lines}
    assert "onnxruntime" in imported
    assert not imported & {"torch", "onnx", "pyarrow", "huggingface_hub", "distributed"}


def test_exporting_does_not_import_pandas(predict):
    predict("-s", UBIQUITIN, "--columns", "all,grids", "-o", "a.parquet")
    traced = [sys.executable, "-X", "importtime", "-m", "dihedra", "export", "a.parquet"]
    log = subprocess.run([*traced, "-o", "b.parquet"], capture_output=True, check=True).stderr
    assert b"pyarrow" in log
    assert b" pandas\n" not in log


@pytest.mark.usefixtures("empty_cache")
def test_models_are_listed_downloaded_and_removed(tiny_model, tiny_encoder, capsys):
    def models(action, *options):
        assert main(["models", action, str(tiny_model), *options]) == 0
        return capsys.readouterr().out

    assert "needs a download" in models("list")
    models("download", "--encoder-dir", str(tiny_encoder[1]))
    assert "ready" in models("list")
    models("remove")
    assert "needs a download" in models("list")


def test_download_fetches_what_a_model_without_an_encoder_may_need(monkeypatch, tmp_path):
    fetched = []
    monkeypatch.setattr(
        "dihedra.encoder.cache.prepare", lambda spec, *_, **__: fetched.append(spec) or tmp_path
    )
    assert main(["models", "download", "fast"]) == main(["models", "download", "m1"]) == 0
    assert [spec.name for spec in fetched] == ["esm2-150m"]
