import gzip
import json
import re
import shutil
import signal
from pathlib import Path

import pandas as pd
import pyarrow.parquet as pq
import pytest
from long_jobs import FAST, same_rows, shards, start, wait_until, write_proteins
from support import EXAMPLES, ROOT, UBIQUITIN

import dihedra
from dihedra import DihedraError, Predictor
from dihedra.card import model_folder
from dihedra.cli import main
from dihedra.models.base import Resources
from dihedra.readers.shards import UNFINISHED
from dihedra.sharding.folder import locked
from dihedra.sharding.setup import Setup

RESULTS = Path("results")
JOB = ["in.fa", "-o", "results/", "--shard-size", 500]


@pytest.fixture
def predict(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    write_proteins(tmp_path / "in.fa", 20)

    def run(*arguments):
        status = main(["predict", "--model", "fast", *map(str, arguments)])
        return status, capsys.readouterr().err

    return run


@pytest.fixture
def computed(monkeypatch):
    """The ids of the records that reach the model."""
    ids, real = [], Predictor.predict_records

    def spy(self, records):
        return real(self, (ids.append(record.id) or record for record in records))

    monkeypatch.setattr(Predictor, "predict_records", spy)
    return ids


def contents():
    return {path.name: path.read_bytes() for path in RESULTS.iterdir()}


def read_with(tool):
    module = pytest.importorskip(tool)
    if tool == "duckdb":
        return module.sql("from 'results/*.parquet'").df()
    table = module.read_parquet("results/")
    return table if tool == "pandas" else table.to_pandas()


@pytest.mark.parametrize("tool", ["pandas", "polars", "duckdb"])
def test_other_tools_read_a_finished_folder_and_no_other(predict, monkeypatch, tool):
    assert predict(*JOB)[0] == predict("in.fa", "-o", "one.parquet")[0] == 0
    assert len(shards(RESULTS)) == len(contents()) == 4
    pd.testing.assert_frame_equal(read_with(tool), pd.read_parquet("one.parquet"))

    def interrupted(*_):
        raise KeyboardInterrupt

    shards(RESULTS)[3].unlink()
    monkeypatch.setattr(Predictor, "predict_records", interrupted)
    assert predict(*JOB)[0] == 130
    with pytest.raises(Exception, match=r"(?i)unfinished|PAR1"):
        read_with(tool)


def test_export_and_load_read_the_folder(predict):
    assert predict(*JOB, "--summary", "beside.tsv")[0] == 0
    predict("in.fa", "-o", "direct.tsv", "--summary", "summary.tsv")
    assert main(["export", "results", "-o", "exported.tsv"]) == 0
    assert Path("exported.tsv").read_text() == Path("direct.tsv").read_text()
    assert Path("beside.tsv").read_text() == Path("summary.tsv").read_text()
    assert [p.id for p in dihedra.load("results/", ["p17", "p2"])] == ["p2", "p17"]


def test_python_and_the_command_share_a_folder(predict, computed):
    dihedra.predict_to_folder("in.fa", "results", "fast", shard_size=500)
    assert len(computed) == 20
    assert predict(*JOB)[0] == 0
    assert len(computed) == 20


def test_only_missing_and_damaged_shards_are_done_again(predict, computed):
    predict(*JOB)
    before = contents()
    shards(RESULTS)[3].write_bytes(before[shards(RESULTS)[3].name][:-100])
    with pytest.raises(DihedraError, match=r"00004.* is damaged"):
        dihedra.load(RESULTS)
    shards(RESULTS)[1].unlink()
    computed.clear()
    # Neither the file's name and layout, the threads nor a shard size makes another job.
    Path("in.gz").write_bytes(gzip.compress(Path("in.fa").read_bytes().lower()))
    assert predict("in.gz", "-o", "results", "--threads", 3)[0] == 0
    assert computed == [f"p{n}" for n in (*range(5, 10), *range(15, 20))]
    assert contents() == before


def test_a_folder_that_lacks_or_mixes_shards_is_not_read(predict):
    predict(*JOB)
    predict("in.fa", "-o", "other/", "--shard-size", 500, "--columns", "rsa")
    shards(RESULTS)[3].unlink()
    with pytest.raises(DihedraError, match="only 3 of its 4 shards"):
        dihedra.load(RESULTS)
    shutil.copy(shards(Path("other"))[3], RESULTS)
    with pytest.raises(DihedraError, match="different jobs"):
        dihedra.load(RESULTS)
    assert "different jobs" in predict(*JOB)[1]


@pytest.mark.parametrize("change", ["residue", "id", "weights", "threshold", "columns"])
def test_a_different_job_is_refused(predict, change):
    predict(*JOB)
    shards(RESULTS)[0].unlink()
    before, text, more = contents(), Path("in.fa").read_text(), []
    if change in ("residue", "id"):
        changed = text[:-1] + "W\n" if change == "residue" else text.replace("p19", "q19")
        Path("in.fa").write_text(changed)
        difference = "a different input"
    elif change == "columns":
        more, difference = ["--columns", "all"], "different columns"
    else:
        card = shutil.copytree(model_folder("fast"), Path("own")) / "card.json"
        fields = json.loads(card.read_text())
        fields |= {"version": "0"} if change == "weights" else {"thresholds": {"disorder": 0.9}}
        card.write_text(json.dumps(fields))
        more, difference = ["--model", "own"], "a different model"
    status, err = predict(*JOB, *more)
    assert status == 1
    assert re.fullmatch(f"dihedra: error: results holds results for {difference}.*\n", err)
    assert contents() == before


def test_profiles_count_by_their_content(tmp_path):
    setup = Setup("fast", Resources(1, profiles=(tmp_path,)))
    identities = []
    for content in ("one", "one", "two"):
        (tmp_path / "a.pssm").write_text(content)
        identities.append(setup.profiles_identity())
    assert identities[0] == identities[1] != identities[2]


def test_identical_sequences_are_computed_once(predict, computed):
    Path("in.fa").write_text(f">a\n{UBIQUITIN}\n>b\nMKV\n>a\n{UBIQUITIN}\n>c\nMKV\n>d\nMKV\n")
    predict(*JOB)
    assert computed == ["a", "b"]
    predict("in.fa", "-o", "one.parquet")
    assert same_rows(RESULTS, "one.parquet")


def test_one_sequence_with_two_profiles_is_computed_twice(tmp_path, computed):
    rows = {"a": "MKVLAAGIVG", "b": "MRILSSGLLG"}
    for name, row in rows.items():
        (tmp_path / f"{name}.a3m").write_text(f">{name}\nMKVLAAGIEG\n>other\n{row}\n")
    dihedra.predict_to_folder(sorted(tmp_path.iterdir()), tmp_path / "results", "m2")
    first, second = dihedra.load(tmp_path / "results")
    assert computed == ["a", "b"]
    assert (first.rsa != second.rsa).any()


def test_structures_keep_their_numbering(predict):
    assert predict(ROOT / "examples" / "1ubi.pdb", "-o", "results/", "-o", "a.parquet")[0] == 0
    assert pq.read_table(RESULTS)["number"].to_pylist() == [str(n) for n in range(1, 77)]
    assert same_rows(RESULTS, "a.parquet")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["-o", "./"], "holds other files, such as in.fa"),
        (["-o", "absent/results/"], "cannot write absent/results/"),
        (["-o", "a/", "-o", "b/"], "only one folder"),
        (["-o", "a/", "--columns", "rsa", "-o", "b.ss2"], "ss2 needs"),
        (["-o", "a.parquet", "--scheduler", "never-contacted"], "need a folder"),
    ],
)
def test_what_cannot_work_is_refused_before_the_input_is_read(predict, arguments, message):
    status, err = predict("never-read.fasta", *arguments)
    assert status == 1
    assert re.fullmatch(f"dihedra: error: .*{message}.*\n", err)
    assert [path.name for path in Path().iterdir()] == ["in.fa"]


def test_one_job_at_a_time(predict):
    with locked(RESULTS):
        assert "another job is writing results" in predict(EXAMPLES, "-o", "results/")[1]


@pytest.mark.skipif(not hasattr(signal, "SIGKILL"), reason="needs POSIX signals")
def test_stopped_jobs_resume_to_the_same_rows(predict):
    write_proteins(Path("in.fa"), 400)
    for stop, status in ((signal.SIGKILL, -9), (signal.SIGINT, 130), (signal.SIGTERM, 130)):
        enough = len(shards(RESULTS)) + 3
        with start(*FAST, *JOB) as job:
            wait_until(lambda enough=enough: len(shards(RESULTS)) >= enough, job)
            job.send_signal(stop)
            assert job.wait() == status
        assert len(shards(RESULTS)) >= enough
        assert (RESULTS / UNFINISHED).exists()
        with pytest.raises(DihedraError, match="is unfinished"):
            dihedra.load(RESULTS)
    assert predict(*JOB)[0] == predict("in.fa", "-o", "one.parquet")[0] == 0
    assert same_rows(RESULTS, "one.parquet")
    assert sorted(RESULTS.iterdir()) == shards(RESULTS)
