"""Gao 2018's Fig. 1: the entropy of a grid as a sign of disorder."""

from dihedra.evaluation import labels
from dihedra.grid import window_mean
from dihedra.papers.reproduce.bins import NAMES
from dihedra.papers.reproduce.page import published, with_interval
from dihedra.papers.reproduce.scores import DRAWS, Comparison
from dihedra.papers.reproduce.study import Study

COLUMNS = [f"{name}_entropy" for name in NAMES]
_PUBLISHED = {"m1": ["0.55 to 0.64"] * 4, "m2": [*["0.72 to 0.77"] * 3, "0.77"]}


def run(study: Study) -> None:
    proteins = study.labels("papers/sl329")
    records = study.estimated(proteins)
    rows = []
    with study.page.figure("entropy", "ROC curves of each angle's entropy", 2) as panels:
        for axes, (model, figures) in zip(panels, _PUBLISHED.items(), strict=True):
            predictions = list(study.predict(model, records, ",".join(COLUMNS)))
            aucs = []
            for column in COLUMNS:
                pairs = [(p[column], t.values) for p, t in zip(predictions, proteins, strict=True)]
                aucs += [
                    f for f in labels.evaluate(column, pairs, None, DRAWS) if f.metric == "auc"
                ]
            rows += [published(model.upper(), *figures), [model.upper(), *map(with_interval, aucs)]]
            smoothed = {
                name: [window_mean(p[column]) for p in predictions]
                for name, column in zip(NAMES, COLUMNS, strict=True)
            }
            Comparison(proteins, smoothed).draw_roc(axes, f"{model.upper()} on SL329")
    study.page.table("entropy", ["ROC AUC", *NAMES], rows)
