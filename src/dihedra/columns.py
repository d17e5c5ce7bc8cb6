"""The one table of columns. The help, the writers and the docs' reference all come from it."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from difflib import get_close_matches
from typing import Literal

from dihedra.errors import DihedraError
from dihedra.grid import ANGLES, CONFIDENCE_RADIUS, PHI, PSI, Angle


@dataclass(frozen=True)
class Column:
    name: str
    group: str
    description: str
    unit: str = ""
    decimals: int = 3
    default: bool = False
    kind: Literal["number", "letter", "flag", "list"] = "number"


_ANGLE_ATOMS = {
    "phi": "Dihedral C(i-1), N, CA, C",
    "psi": "Dihedral N, CA, C, N(i+1)",
    "theta": "Angle CA(i-1), CA, CA(i+1)",
    "tau": "Dihedral CA(i-2), CA(i-1), CA, CA(i+1)",
}


def _confidence(angle: Angle) -> Column:
    text = f"Probability that {angle.name} is within {CONFIDENCE_RADIUS} degrees of the estimate"
    return Column(f"{angle.name}_confidence", "angles", text, default=angle in (PHI, PSI))


def _entropy(angle: Angle) -> Column:
    text = f"Entropy of the {angle.name} grid, from 0 (certain) to 1 (even)"
    return Column(f"{angle.name}_entropy", "angles", text)


def _grid(angle: Angle) -> Column:
    text = f"Probabilities of {angle.name} in {angle.bins} bins of 5 degrees from {angle.start}"
    return Column(f"{angle.name}_grid", "grids", text, kind="list")


def _count(name: str, description: str) -> Column:
    return Column(name, "exposure", description, "residues", decimals=1)


_TABLE = (
    Column("chain", "numbering", "The chain's name in a structure file", kind="letter"),
    Column(
        "number",
        "numbering",
        "The residue's number in a structure file, with any insertion code; empty if unresolved",
        kind="letter",
    ),
    Column("ss3", "structure", "Helix (H), strand (E) or coil (C)", default=True, kind="letter"),
    Column("p_helix", "structure", "Probability of DSSP's H, G or I", default=True),
    Column("p_strand", "structure", "Probability of DSSP's E or B", default=True),
    Column("p_coil", "structure", "Probability of any other state", default=True),
    Column("ss8", "structure", "Likeliest DSSP state, of HGIEBTSC", default=True, kind="letter"),
    *(Column(name, "angles", text, "degrees", 1, True) for name, text in _ANGLE_ATOMS.items()),
    *map(_confidence, ANGLES),
    *map(_entropy, ANGLES),
    Column("rsa", "exposure", "Relative accessible area in the chain alone, 0 to 1", default=True),
    Column("asa", "exposure", "Accessible area in the chain alone", "Å²", decimals=1),
    _count("hse_alpha_up", "CA atoms within 13 Å, on the outer side of the CA trace's bend"),
    _count("hse_alpha_down", "CA atoms within 13 Å, on the inner side of that bend"),
    _count("hse_beta_up", "CA atoms within 13 Å, on the side of CB"),
    _count("hse_beta_down", "CA atoms within 13 Å, on the side away from CB"),
    _count("contacts_alpha", "CA atoms within 13 Å of CA"),
    _count("contacts_beta", "CB atoms within 13 Å of CB"),
    Column("psee", "energy", "Position-specific estimated energy; low is stable", default=True),
    Column("disorder", "disorder", "Probability of having no fixed structure", default=True),
    Column("disordered", "disorder", "The 0/1 call of disorder", default=True, kind="flag"),
    Column("idr", "disorder", "Probability of lying in a region that DisProt would annotate"),
    Column(
        "binding", "disorder", "Probability of being disordered and binding a protein", default=True
    ),
    Column("linker", "disorder", "Probability of lying in a flexible linker"),
    *map(_grid, ANGLES),
    Column("ramachandran", "grids", "Factors that rebuild the joint phi/psi grid", kind="list"),
    Column(
        "profile",
        "profile",
        "Estimated frequencies of ARNDCQEGHILKMFPSTWYV in homologues",
        kind="list",
    ),
)

KEYS = ("id", "position", "residue")
COLUMNS = {column.name: column for column in _TABLE}
GROUPS = {
    "default": [column.name for column in _TABLE if column.default],
    "all": [c.name for c in _TABLE if c.kind != "list" and c.group != "numbering"],
    **{
        group: [column.name for column in _TABLE if column.group == group]
        for group in dict.fromkeys(column.group for column in _TABLE)
    },
}


def resolve(names: str | Iterable[str], available: Collection[str] = COLUMNS) -> list[str]:
    """Expand column and group names, in the order given.

    A group stands for those of its columns that are `available`. `disorder` names a group and a
    column, and means the group.
    """
    if isinstance(names, str):
        names = names.split(",")
    columns: list[str] = []
    for name in filter(None, (name.strip().lower() for name in names)):
        if name not in GROUPS and name not in COLUMNS:
            similar = get_close_matches(name, [*GROUPS, *COLUMNS], n=1)
            hint = f"did you mean {similar[0]}?" if similar else f"groups are {', '.join(GROUPS)}"
            raise DihedraError(f"no column or group is named {name!r}: {hint}")
        members = [column for column in GROUPS.get(name, [name]) if column in available]
        if not members:
            others = [column for column in available if column not in GROUPS["numbering"]]
            raise DihedraError(f"this result has no {name}, only {', '.join(others)}")
        columns += members
    if not columns:
        raise DihedraError("no columns were named")
    return list(dict.fromkeys(columns))
