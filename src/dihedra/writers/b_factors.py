"""Copies of ranked models, in their own format, with 100 times each residue's score as B-factor.

As with pLDDT, high is good. Atoms that were not scored get 0.
"""

from collections.abc import Iterable
from pathlib import Path

import gemmi

from dihedra.alignment import NOWHERE
from dihedra.errors import DihedraError
from dihedra.files import StrPath
from dihedra.ranking.candidates import ChainChoice
from dihedra.ranking.result import RankedModel, Ranking
from dihedra.readers.models import Model, file_stem, map_models
from dihedra.writers.destinations import FileNames

_PDB_RECORDS = gemmi.PdbWriteOptions(minimal=True, seqres_records=True, end_record=True)


def write_copies(folder: Path, ranking: Ranking, sources: Iterable[StrPath]) -> None:
    waiting = {model.model: model for model in ranking}
    stem_for = FileNames()
    for name, model in map_models(lambda model: model, sources, workers=1, task="Copying"):
        if isinstance(model, Model) and (ranked := waiting.pop(name, None)):
            structure = _with_scores(model, ranked, ranking.targets[ranked.target].sequence)
            stem = stem_for(file_stem(model.file) + model.name.removeprefix(model.file))
            if structure.input_format == gemmi.CoorFormat.Pdb:
                structure.write_pdb(str(folder / f"{stem}.pdb"), _PDB_RECORDS)
            else:
                structure.make_mmcif_document().write_file(str(folder / f"{stem}.cif"))
    if waiting:
        raise DihedraError(f"{next(iter(waiting))} changed while it was being ranked")


def _with_scores(model: Model, ranked: RankedModel, sequence: str) -> gemmi.Structure:
    own = model.structure[model.position]
    for site in own.all():
        site.atom.b_iso = 0
    protein = ChainChoice(ranked.chain, [sequence])(model.chains)
    for residue, place in zip(protein.residues, protein.trace.place_on(sequence), strict=True):
        for atom in residue:
            atom.b_iso = 0 if place == NOWHERE else 100 * float(ranked.residue_scores[place])
    for residue in (residue for chain in model.chains for residue in chain.residues):
        for atom in residue:
            # Where a file gives no elements, gemmi takes a left-justified CA for calcium.
            if (
                atom.element.name not in ("C", "N", "O", "S", "H", "D", "Se")
                and residue.het_flag != "H"
            ):
                atom.element = gemmi.Element(atom.name.lstrip("0123456789")[:1])
    copy = gemmi.Structure()
    copy.name, copy.input_format = model.structure.name, model.structure.input_format
    copy.cell, copy.spacegroup_hm = model.structure.cell, model.structure.spacegroup_hm
    copy.entities, copy.mod_residues = model.structure.entities, model.structure.mod_residues
    copy.add_model(own)
    copy.setup_entities()
    return copy
