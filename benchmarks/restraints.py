"""How many residues get restraints, and how many of their angles lie within the bounds.

python benchmarks/restraints.py CHAINS.parquet SET [MODEL]

For the set `valid` it compares rules; for any other it measures the shipped one.
"""

import sys
from collections import defaultdict
from itertools import product
from pathlib import Path

import numpy as np

from dihedra import Predictor
from dihedra.evaluation.sets import chain_sets
from dihedra.geometry import backbone_angles
from dihedra.grid import PHI
from dihedra.restraints import RULE, Rule, restrain

table, name, *model = sys.argv[1:]
chains = chain_sets(Path(table), [name])[name]
rules = [RULE]
if name == "valid":
    rules += [Rule(*values) for values in product((0.9, 0.91, 0.92), (30, 35, 40), (0.2,))]
predictor = Predictor(*model, columns="phi_grid,psi_grid,disorder", threads=1)
rows = defaultdict(list)
for chain, p in zip(chains, predictor.predict_many(c.sequence for c in chains), strict=True):
    observed = backbone_angles(chain.backbone)
    for rule in set(rules):
        rows[rule] += [
            (PHI.error(observed[r.angle][r.position - 1], r.centre), r.half_width)
            for r in restrain(p.columns, rule)
        ]

residues = sum(len(chain.sequence) for chain in chains)
print(f"{predictor.card.name} {predictor.card.version}: {len(chains)} chains, {residues} residues")
print("mass\twidest\tresidues restrained\tangles within\tmean half-width\toff by over 60")
for rule in rules:
    errors, half_widths = np.array(rows[rule]).T
    resolved = ~np.isnan(errors)
    print(
        f"{rule.mass}\t{rule.widest}\t{len(errors) / 2 / residues:.3f}\t"
        f"{np.mean((errors <= half_widths)[resolved]):.3f}\t{half_widths.mean():.1f}\t"
        f"{np.mean(errors[resolved] > 60):.3f}"
    )
