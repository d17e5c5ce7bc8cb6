import csv
import dataclasses
import io
import json
import runpy
import shutil
import tarfile

import numpy as np
import pyarrow.parquet as pq
import pytest
from Bio.PDB import MMCIFParser, PDBParser
from numpy.testing import assert_allclose
from scipy import stats
from scipy.spatial.transform import Rotation
from structures import NATIVE, atom_lines, models, native_backbone, write_models
from support import ROOT, UBIQUITIN, build_backbone, random_sequence
from test_structures import as_cif

import dihedra
from dihedra import DihedraError, DihedraWarning, Predictor, processes
from dihedra.cli import main
from dihedra.evaluation.decoys import read_decoys
from dihedra.geometry import backbone_angles
from dihedra.grid import ANGLES
from dihedra.ranking.estimate import WEIGHTS
from dihedra.ranking.result import SCORES
from dihedra.ranking.terms import GRIDS

ORDER = list(models())
OTHER = atom_lines(sequence=random_sequence(76))


@pytest.fixture
def folder(tmp_path):
    return write_models(tmp_path / "ubiquitin")


@pytest.fixture(scope="module")
def tiny(tiny_model):
    return Predictor(tiny_model, threads=1)


@pytest.fixture
def run(tiny_model, capsys):
    def command(*arguments, status=0):
        assert main([*map(str, arguments), "--model", str(tiny_model), "--threads", "1"]) == status
        return capsys.readouterr()

    return command


def rank_texts(predictor, folder, texts, **options):
    for name, text in texts.items():
        (folder / name).write_text(text)
    ranking = dihedra.rank([folder / name for name in texts], model=predictor, **options)
    by_name = {model.model: model for model in ranking}
    return [by_name[str(folder / name)] for name in texts]


def numbers(model):
    return [getattr(model, name) for name in SCORES]


def rows(text):
    return list(csv.DictReader(io.StringIO(text), delimiter="\t"))


def test_standard_orders_ubiquitins_and_finds_where_one_is_wrong(standard, folder):
    ranking = dihedra.rank(folder, model=standard)
    assert [(m.rank, m.model) for m in ranking] == [
        (rank, str(folder / f"{name}.pdb")) for rank, name in enumerate(ORDER, 1)
    ]
    assert ranking[0].score > 0.75 > 0.4 > ranking[-1].score
    loss = ranking[0].residue_scores - ranking[1].residue_scores
    assert loss[63:72].mean() > 2 * loss[10:60].mean()


def test_cutting_a_good_model_short_lowers_its_scores(standard, tmp_path):
    cuts = [76, 70, 60, 38, 10]
    texts = {f"{size}.pdb": atom_lines(keep=slice(size)) for size in cuts}
    texts["gap.pdb"] = atom_lines(keep=np.r_[:30, 36:76])
    *shorter, gap = rank_texts(standard, tmp_path, texts)
    assert (np.diff(list(map(numbers, shorter)), axis=0) < 0).all()
    assert np.less(numbers(gap), numbers(shorter[0])).all()
    assert [model.coverage for model in shorter] == [size / 76 for size in cuts]


def test_pe_scores_follow_their_definition(tiny, tmp_path):
    (model,) = rank_texts(tiny, tmp_path, {"a": atom_lines(keep=slice(50))}, sequence=UBIQUITIN)
    prediction, angles = tiny.predict(UBIQUITIN), backbone_angles(native_backbone()[:50])
    for angle in ANGLES:
        chance, total = np.array(tiny.card.backgrounds[angle.name]), 0
        for at in range(angle.residues_before, 76 - angle.residues_after):
            odds = prediction[f"{angle.name}_grid"][at] / chance.clip(0.001)
            logs = np.log(odds.clip(0.05))
            known = at < 50 - angle.residues_after
            total += (
                logs[int((angles[angle.name][at] - angle.start) // 5)] if known else logs @ chance
            )
        assert getattr(model, f"pe_{angle.name}") == pytest.approx(total / 76, abs=1e-4)


def test_numbering_place_tags_and_partners_change_nothing(tiny, tmp_path):
    turned = Rotation.random(rng=0).apply(native_backbone().reshape(-1, 3)).reshape(-1, 4, 3)
    tag = build_backbone([-120] * 6, [130] * 6) - 50
    texts = {
        "clean": atom_lines(),
        "moved": atom_lines(turned, numbers=range(-20, 300, 3)),
        "tagged": atom_lines(np.vstack([tag, native_backbone()]), "HHHHHH" + UBIQUITIN),
        "complex": OTHER + atom_lines(chain="B"),
        "cif": as_cif(atom_lines()),
    }
    with pytest.warns(DihedraWarning, match="several protein chains.*complex$"):
        clean, *others = rank_texts(tiny, tmp_path, texts, sequence=UBIQUITIN)
    for model in others:
        assert_allclose(numbers(model), numbers(clean), atol=0.02)
    assert (others[0].numbers[1], others[1].numbers[0], others[2].chain) == ("-17", "7", "B")


def test_different_proteins_are_ranked_apart_and_predicted_once(tiny, folder, monkeypatch):
    (folder / "other.pdb").write_text(OTHER)
    asked, predict = [], tiny.predict_records
    spy = lambda records: predict(r for r in records if not asked.append(r.sequence))  # noqa: E731
    monkeypatch.setattr(tiny, "predict_records", spy)
    with pytest.warns(DihedraWarning, match=r"2 different proteins.*crystal \(4\), other \(1\)"):
        ranking = dihedra.rank(folder, model=tiny)
    assert asked == [UBIQUITIN, random_sequence(76)]
    assert [model.rank for model in ranking] == [1, 2, 3, 4, 1]
    assert ranking.columns[-1] == "target"


def test_what_cannot_be_ranked_is_named_and_skipped(tiny, folder):
    (folder / "other.pdb").write_text(OTHER)
    (folder / "cut.pdb").write_text(atom_lines()[: 1000 + 65])
    with pytest.warns(DihedraWarning, match="skipped .*(cut|other).pdb: "):
        ranking = dihedra.rank(folder, UBIQUITIN, model=tiny)
    assert (len(ranking), len(ranking.skipped)) == (4, 2)
    with pytest.raises(DihedraError, match=r"other\.pdb: not a model of the given sequence"):
        dihedra.rank(folder / "other.pdb", UBIQUITIN, model=tiny)
    with pytest.raises(DihedraError, match="nowhere: No such file"):
        dihedra.rank([folder, "nowhere"], model=tiny)


def test_a_ca_trace_and_a_single_residue_get_scores(tiny, tmp_path):
    trace = "".join(line for line in io.StringIO(atom_lines()) if " CA " in line)
    texts = {"whole": atom_lines(), "trace": trace, "one": atom_lines(keep=slice(1))}
    whole, *partial = rank_texts(tiny, tmp_path, texts, consensus=True)
    assert np.isfinite([[*numbers(model), model.consensus] for model in partial]).all()
    assert partial[0].pe_tau == whole.pe_tau


def test_consensus_favours_the_majority_and_leaves_score_alone(tiny, tmp_path):
    shapes = ["unfolded", "crystal", "crystal", "loose_end"]
    texts = {f"{at}.pdb": atom_lines(models()[name]) for at, name in enumerate(shapes)}
    alone, together = (rank_texts(tiny, tmp_path, texts, consensus=c) for c in (False, True))
    assert list(map(numbers, alone)) == list(map(numbers, together))
    assert together[0].agreement < 0.3 < together[3].agreement < together[1].agreement
    by_rank = sorted(together, key=lambda model: model.rank)
    assert (np.diff([model.consensus for model in by_rank]) <= 0).all()


def test_workers_give_what_one_process_gives(tiny, tiny_model, folder, monkeypatch):
    (folder / "empty.pdb").touch()
    monkeypatch.setattr(processes, "BATCHES_WORTH_WORKERS", 1)
    with pytest.warns(DihedraWarning, match="empty.pdb"):
        one, two = (
            dihedra.rank(folder, model=tiny_model, threads=n, consensus=True) for n in (1, 2)
        )
    for ours, theirs in zip(one, two, strict=True):
        assert ours.model == theirs.model
        assert_allclose(
            [*numbers(ours), ours.consensus], [*numbers(theirs), theirs.consensus], atol=1e-3
        )


def test_a_model_with_fewer_columns_ranks_or_says_why_not(tiny, tiny_model, folder):
    with pytest.warns(DihedraWarning, match="angles alone"):
        ranking = dihedra.rank(folder, model=Predictor(tiny_model, columns=GRIDS, threads=1))
    assert {m.pe_tau for m in ranking} == {m.pe_tau for m in dihedra.rank(folder, model=tiny)}
    with pytest.raises(DihedraError, match=r"cannot rank.*phi_grid"):
        dihedra.rank(folder, model=Predictor(tiny_model, columns="disorder"))


def test_fast_ranks_with_no_encoder(folder, empty_cache):
    ranking = dihedra.rank(folder, model="fast", threads=1)
    assert ranking[0].score > ranking[-1].score + 0.2
    assert ranking[-1].model.endswith("unfolded.pdb")
    assert not empty_cache.exists()


def test_every_output_tells_the_same_story(run, folder, tmp_path):
    (folder / "unfolded.pdb").rename(folder / "=un folded.pdb")
    (folder / "opened.pdb").write_text(atom_lines(numbers=range(-9, 99), keep=slice(3, 70)))
    (folder / "crystal.cif").write_text(as_cif(NATIVE.read_text()))
    out = {name: tmp_path / f"out.{name}" for name in ("tsv", "parquet", "qa", "html")}
    outputs = [f"--output={path}" for path in out.values()]
    run("rank", folder, *outputs, "--residues", tmp_path / "r.tsv", "--copies", tmp_path / "copies")
    table = rows(out["tsv"].read_text())
    assert ",".join(table[0]) == "model,rank,score,pe_phi,pe_psi,pe_theta,pe_tau,coverage"
    assert [f"{x:.3f}" for x in pq.read_table(out["parquet"])["score"].to_pylist()] == [
        row["score"] for row in table
    ]
    lines = out["qa"].read_text().splitlines()
    assert lines[:2] + lines[4:6] + lines[-1:] == [
        *("PFRMAT QA", "TARGET ubiquitin", "MODEL 1", "QMODE 1", "END")
    ]
    assert [score for _, score in map(str.split, lines[6:-1])] == [row["score"] for row in table]
    assert "loose_end.pdb" in out["html"].read_text()
    for name, parser in ("opened.pdb", PDBParser), ("crystal.cif", MMCIFParser):
        scores = {
            int(row["number"]): 100 * float(row["score"])
            for row in rows((tmp_path / "r.tsv").read_text())
            if row["model"].endswith(name)
        }
        copy = parser(QUIET=True).get_structure("", tmp_path / "copies" / name)
        factors = {atom.parent.id[1]: atom.bfactor for atom in copy.get_atoms() if atom.bfactor}
        assert factors == pytest.approx(scores, abs=0.06)
    assert (tmp_path / "copies" / "_un_folded.pdb").exists()


def test_a_table_beside_the_models_can_be_written_again(run, folder):
    for _ in range(2):
        assert run("rank", folder, "-o", folder / "ranking.tsv").err == ""
    assert len(rows((folder / "ranking.tsv").read_text())) == 4


def test_a_models_name_is_no_formula(run, folder, monkeypatch):
    monkeypatch.chdir(folder)
    shutil.copy("crystal.pdb", "=1+1\n.pdb")
    assert rows(run("rank", "=1+1\n.pdb").out)[0]["model"] == "'=1+1?.pdb"


def test_outputs_never_replace_inputs_and_fail_whole(run, folder, tmp_path):
    before = {path: path.read_bytes() for path in folder.iterdir()}
    assert (
        "an input" in run("rank", folder, "-o", folder / "opened.pdb", "--format=tsv", status=1).err
    )
    assert "empty folder" in run("rank", folder, "--copies", folder, status=1).err
    assert {path: path.read_bytes() for path in folder.iterdir()} == before
    (folder / "other.pdb").write_text(OTHER)
    outputs = ["-o", tmp_path / "a.tsv", "-o", tmp_path / "a.qa"]
    assert "one target" in run("rank", folder, *outputs, status=1).err
    assert list(tmp_path.iterdir()) == [folder]


GDT_TS = [100, 85, 85, 20]


@pytest.fixture
def decoys(tmp_path):
    write_models(tmp_path / "made" / "ubq")
    (tmp_path / "made" / "natives").mkdir()
    (tmp_path / "made" / "natives" / "ubq.pdb").write_text(atom_lines(numbers=range(101, 177)))
    with tarfile.open(tmp_path / "set.tar.gz", "w:gz") as archive:
        archive.add(tmp_path / "made", "set")
    lines = [f"ubq\t{name}.pdb\t{gdt}\t{-gdt}" for name, gdt in zip(ORDER, GDT_TS, strict=True)]
    (tmp_path / "set.tsv").write_text("\n".join(["target\tmodel\tgdt_ts\tenergy", *lines]))
    return tmp_path / "set.tsv"


def test_evaluation_matches_scipy(run, tiny, decoys, tmp_path):
    table = rows(run("evaluate", "--decoys", decoys, "--bootstrap", 5).out)
    figures = {(row["column"], row["metric"]): float(row["value"]) for row in table}
    ranked = sorted(dihedra.rank(tmp_path / "made" / "ubq", model=tiny), key=lambda m: m.model)
    scores = np.array([model.score for model in ranked])
    truth = read_decoys(decoys)[0].s_scores
    assert_allclose(truth[0], 1, atol=1e-6)
    local = np.concatenate([model.residue_scores for model in ranked])
    expected = {
        ("score", "pearson"): stats.pearsonr(scores, GDT_TS).statistic,
        ("score", "spearman"): stats.spearmanr(scores, GDT_TS).statistic,
        ("score", "top_gdt_ts"): GDT_TS[scores.argmax()],
        ("score", "mae"): np.abs(100 * scores - GDT_TS).mean(),
        ("residue_score", "pearson"): stats.pearsonr(local, truth.ravel()).statistic,
        ("peer:energy", "pearson"): 1,
    }
    assert {key: figures[key] for key in expected} == pytest.approx(expected, abs=1e-3)


def test_evaluation_stops_at_a_model_that_is_not_there(run, decoys):
    decoys.write_text(decoys.read_text().replace("opened", "lost"))
    assert "ubq/lost.pdb: not there" in run("evaluate", "--decoys", decoys, status=1).err


def test_the_recipe_recovers_weights_and_matches_those_shipped(tiny, decoys):
    recipe = runpy.run_path(str(ROOT / "recipes" / "ranking" / "fit.py"))
    fits = json.loads(WEIGHTS.read_text())["fits"]
    assert [[*fit["weights"]["whole"]][1:] for fit in fits] == [
        names for _, names in recipe["FITS"]
    ]
    (case,) = recipe["gather"](read_decoys(decoys), tiny)
    tau = np.array([terms.whole["tau"] for terms in case.terms])
    truth = dataclasses.replace(case.decoys, gdt_ts=100 / (1 + np.exp(-0.5 - 2 * tau)))
    weights = recipe["fit"]([dataclasses.replace(case, decoys=truth)], ["tau"])
    assert weights.whole == pytest.approx({"intercept": 0.5, "tau": 2}, abs=0.01)
