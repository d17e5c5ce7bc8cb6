"""The protein chains of PDB and mmCIF text. `docs/structures.md` gives the rules."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from itertools import compress, groupby
from typing import Any, NamedTuple

import gemmi
import numpy as np
from numpy.typing import NDArray

from dihedra import alignment
from dihedra.errors import DihedraError
from dihedra.geometry import LONGEST_CA_STEP, breaks

_FORCE_FIELD_NAMES = {
    **dict.fromkeys(("HID", "HIE", "HIP", "HSD", "HSE", "HSP"), "HIS"),
    **{"CYX": "CYS", "CYM": "CYS", "ASH": "ASP", "GLH": "GLU", "LYN": "LYS", "LSN": "LYS"},
}
_CAPS = {"ACE", "FOR", "NH2", "NHE", "NMA", "NME"}
_OXYGENS = ("O", "OT1", "OC1", "O1")
_ABSENT = [np.nan] * 3
# X-PLOR and CHARMM put an atom whose place is unknown at 9999.
_UNPLACED = 9999
_CIF = re.compile(r"(?:\s*#.*\n)*\s*data_", re.IGNORECASE)
# gemmi reads what is not a number as 0.
_BAD_COORDINATES = re.compile(r"\n(?:ATOM  |HETATM)(?!.{28}\..{7}\..{7}\.\d..).*")
# Such as GROMACS's HISE and Amber's NALA, whose last letter gemmi would take for a chain's name.
_FOUR_LETTER_NAME = re.compile(
    r"(\nATOM  .{11})(?:(ARG|AS[NP]|CYS|GL[NU]|HIS|LYS)[A-Z12]|[NC]([A-Z]{3}))"
)

_Numbered = dict[tuple[int | None, str], gemmi.Residue]  # by number and insertion code


class NoStructureError(DihedraError):
    """The file is something else altogether."""


@dataclass(frozen=True, eq=False)
class Trace:
    """A protein chain's resolved residues."""

    chain: str
    sequence: str
    numbers: NDArray[np.int32]
    insertion_codes: str  # a space for none
    backbone: NDArray[np.float32]  # (L, 4, 3)

    def __len__(self) -> int:
        return len(self.sequence)

    def numbering(self, places: alignment.Places, length: int) -> dict[str, NDArray[np.str_]]:
        """The `chain` and `number` columns of the sequence that the residues have `places` in."""
        pairs = zip(self.numbers.tolist(), self.insertion_codes, strict=True)
        labels = np.array([f"{number}{code}".rstrip() for number, code in pairs])
        return {
            "chain": np.full(length, self.chain),
            "number": alignment.spread(labels, places, length, ""),
        }

    def place_on(self, sequence: str) -> alignment.Places:
        return alignment.place(self.sequence, self.numbers, breaks(self.backbone), sequence)


class ProteinChain(NamedTuple):
    trace: Trace
    residues: list[gemmi.Residue]
    deposited: str  # the sequence of SEQRES or _entity_poly_seq; empty if the file has none

    def whole_sequence(self) -> tuple[str, alignment.Places]:
        """With the unresolved residues, if the file gives a sequence that fits the rest."""
        resolved = self.trace.sequence
        if len(self.deposited) > len(resolved):
            labels = [residue.label_seq or 0 for residue in self.residues]
            places = np.array(labels) - 1 if all(labels) else self.trace.place_on(self.deposited)
            if places[0] >= 0 and places[-1] < len(self.deposited) and (np.diff(places) > 0).all():
                letters = np.array([*self.deposited])
                if (letters[places] == [*resolved]).mean() >= alignment.SAME_PROTEIN:
                    letters[places] = [*resolved]
                    return "".join(letters), places
        return resolved, np.arange(len(resolved))


def is_cif(text: str) -> bool:
    return bool(_CIF.match(text))


def parse(text: str) -> gemmi.Structure:
    # gemmi counts columns in bytes.
    text = text.encode("ascii", errors="replace").decode()
    try:
        structure = _parse_cif(text) if is_cif(text) else _parse_pdb(text)
    except (RuntimeError, ValueError, IndexError) as error:
        cause = " ".join(str(error).split())[:200]
        raise DihedraError(f"damaged or cut short ({cause})") from error
    if not any(len(model) for model in structure):
        raise NoStructureError("no atoms, so not a PDB or mmCIF structure")
    return structure


def protein_chains(structure: gemmi.Structure, model: int = 0) -> list[ProteinChain]:
    parents = {entry.res_id.name: entry.parent_comp_id for entry in structure.mod_residues}
    chains = []
    for name, residues in _chains(structure[model]):
        letters = [_letter(parents.get(residue.name) or residue.name) for residue in residues]
        backbone = np.array([_backbone(residue) for residue in residues], np.float32)
        backbone = backbone.reshape(-1, 4, 3)
        backbone[~(np.abs(backbone) < _UNPLACED).all(axis=2)] = np.nan
        kept = _in_polymer(residues, backbone)
        if residues := list(compress(residues, kept)):
            ids = [residue.seqid for residue in residues]
            trace = Trace(
                name,
                "".join(letter or "X" for letter in compress(letters, kept)),
                np.array([seqid.num or 0 for seqid in ids], np.int32),
                "".join(seqid.icode if seqid.icode.isalpha() else " " for seqid in ids),
                backbone[kept],
            )
            entity = structure.get_entity(residues[0].entity_id or name)
            names = map(gemmi.Entity.first_mon, entity.full_sequence if entity else [])
            deposited = (_letter(parents.get(n) or n) or "X" for n in names if n not in _CAPS)
            chains.append(ProteinChain(trace, residues, "".join(deposited)))
    if not chains:
        raise DihedraError("no protein chain, only nucleic acids, ligands or water")
    return chains


def _parse_cif(text: str) -> gemmi.Structure:
    structure = gemmi.make_structure_from_block(gemmi.cif.read_string(text)[0])
    structure.merge_chain_parts()
    return structure


def _parse_pdb(text: str) -> gemmi.Structure:
    text = "\n" + text
    if line := _BAD_COORDINATES.search(text):
        raise DihedraError(f"no x, y and z in columns 31 to 54 of {line[0][1:81]!r}")
    try:
        structure = gemmi.read_pdb_string(text, split_chain_on_ter=True)
    except (RuntimeError, ValueError):
        # Old entries and CASP servers have text of their own where element and charge belong.
        structure = gemmi.read_pdb_string(text, max_line_length=72, split_chain_on_ter=True)
    if any(len(chain.name) > 1 or len(model) > 1 for model in structure for chain in model):
        mended = _FOUR_LETTER_NAME.sub(r"\1\2\3 ", text)
        if mended != text:
            return _parse_pdb(mended)
    return structure


def _chains(model: gemmi.Model) -> list[tuple[str, list[gemmi.Residue]]]:
    """TER or a new segment may mark a gap or a new chain: the numbering tells which."""
    chains: list[tuple[str, _Numbered]] = []
    latest: dict[str, _Numbered] = {}
    for part in model:
        name = part.name.strip()
        candidates = [residue for residue in part if _letter(residue.name) is not None]
        for _, segment in groupby(candidates, lambda residue: residue.segment):
            piece = _by_number(segment)
            if piece and name in latest and _continues(latest[name], piece, named=bool(name)):
                latest[name] |= piece
            elif piece:
                chains.append((name, piece))
                latest[name] = piece
    return [(name, list(residues.values())) for name, residues in chains]


def _continues(chain: _Numbered, piece: _Numbered, named: bool) -> bool:
    if not chain.keys().isdisjoint(piece):
        return False
    # Simulation programs number straight on from one unnamed chain to the next.
    last, first = next(reversed(chain.values())), next(iter(piece.values()))
    straight_on = first.seqid.num == (last.seqid.num or 0) + 1
    bonded = last["CA"][0].pos.dist(first["CA"][0].pos) <= LONGEST_CA_STEP
    return named or bonded or not straight_on


def _by_number(residues: Iterator[gemmi.Residue]) -> _Numbered:
    """The first conformation at each number."""
    piece: _Numbered = {}
    for residue in residues:
        if not (alpha := residue.find_atom("CA", "*")):
            continue
        seqid = residue.seqid
        repeated = piece.setdefault((seqid.num, seqid.icode), residue) is not residue
        if not alpha.has_altloc() and residue.het_flag != "H":
            # gemmi pools the atoms of residues that share a name and a number.
            copies = residue["CA"]
            if repeated or (len(copies) > 1 and copies[-1].pos.dist(alpha.pos) > LONGEST_CA_STEP):
                raise DihedraError(
                    f"residue {seqid} comes twice in one chain: give each chain its own name, "
                    "or each model its MODEL record"
                )
    return piece


def _backbone(residue: gemmi.Residue) -> list[float]:
    find = residue.find_atom
    oxygen = find("O", "*") or next(filter(None, (find(name, "*") for name in _OXYGENS)), None)
    coordinates: list[float] = []
    for atom in find("N", "*"), find("CA", "*"), find("C", "*"), oxygen:
        coordinates += atom.pos.tolist() if atom else _ABSENT
    return coordinates


def _in_polymer(residues: list[gemmi.Residue], backbone: NDArray[Any]) -> NDArray[np.bool_]:
    """A ligand may be an amino acid, or have an atom named CA, but is not linked to the chain."""
    linked = np.ones(len(residues) + 1, bool)
    linked[[0, *breaks(backbone), -1]] = False
    declared = [
        residue.label_seq is not None or (residue.het_flag != "H" and bool(_letter(residue.name)))
        for residue in residues
    ]
    return np.asarray((linked[:-1] | linked[1:] | declared) & np.isfinite(backbone[:, 1, 0]))


@cache
def _letter(name: str) -> str | None:
    """An amino acid's letter, or its parent's. Empty if it may be one, and None if it is not."""
    known = gemmi.find_tabulated_residue(_FORCE_FIELD_NAMES.get(name.upper(), name.upper()))
    if known.is_amino_acid():
        return known.one_letter_code.upper().strip() or "X"
    return None if known.found() or name in _CAPS else ""
