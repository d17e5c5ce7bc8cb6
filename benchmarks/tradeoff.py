"""Draw accuracy against speed, from the tables that `run` wrote.

python benchmarks/tradeoff.py RESULTS_FOLDER PICTURE.png
"""

import sys
from pathlib import Path

import pandas as pd
from matplotlib.figure import Figure

OURS, PEER = "#0072B2", "#D55E00"
# Each tool's table of times, and its name there.
TIMED_AS = {
    "fast": ("proteomes", "dihedra, disorder to CSV"),
    "standard": ("speed-standard", "dihedra predict"),
    "accurate": ("speed-accurate", "dihedra predict"),
    "metapredict": ("proteomes", "metapredict, to CSV"),
}


def rate(results: Path, table: str, tool: str) -> float:
    """Residues a second, on the largest input."""
    rows = pd.read_csv(results / f"{table}.tsv", sep="\t").query("tool == @tool and unit == 's'")
    residues = rows.input.str.extract(r"(\d+) residues", expand=False).astype(float)
    return (residues / rows.value)[residues.idxmax()]


def main(results: Path, picture: Path) -> None:
    figure = Figure(figsize=(6, 3.4), layout="constrained")
    axes = figure.subplots()
    for tool, timed_as in TIMED_AS.items():
        rows = pd.read_csv(results / f"accuracy-{tool}.tsv", sep="\t")
        wanted = "set == 'caid2_disorder_pdb' and column == 'disorder' and metric == 'auc'"
        auc, speed = rows.query(wanted).iloc[0], rate(results, *timed_as)
        colour, marker = (PEER, "s") if tool == "metapredict" else (OURS, "o")
        axes.vlines(speed, auc.low, auc.high, colour, alpha=0.4)
        axes.plot(speed, auc.value, marker, color=colour)
        left = tool in ("accurate", "metapredict")
        place = {"xytext": (-7 if left else 7, -3), "ha": "right" if left else "left"}
        axes.annotate(tool, (speed, auc.value), textcoords="offset points", color=colour, **place)
    axes.set(xscale="log", xlim=(30, 2e6), xlabel="Residues a second, on two cores")
    axes.set_ylabel("Disorder: AUC on CAID2, 95% interval")
    axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(picture, dpi=120)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
