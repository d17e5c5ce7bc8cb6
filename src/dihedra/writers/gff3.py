"""GFF3: a feature a region, typed by the Sequence Ontology."""

import re
from math import isnan
from urllib.parse import quote

from dihedra.prediction import Prediction
from dihedra.regions import FIGURES
from dihedra.writers.base import REGION_COLUMNS, Context, Format, streaming

TYPES = {
    "disordered": "intrinsically_unstructured_polypeptide_region",
    "binding": "polypeptide_binding_motif",
    "user": "polypeptide_region",
}
_NOT_IN_AN_ID = re.compile(r"[^a-zA-Z0-9.:^*$@!+_?|-]")
_NOT_IN_A_VALUE = re.compile(r"[\x00-\x1f\x7f%;=&,]")


def _escaped(text: str, reserved: re.Pattern[str]) -> str:
    return reserved.sub(lambda match: quote(match[0], safe="").replace("~", "%7E"), text)


def _header(context: Context) -> str:
    context.require_regions()
    return f"##gff-version 3\n# {context.origin}\n"


def _render(prediction: Prediction, context: Context) -> str:
    name = _escaped(prediction.id, _NOT_IN_AN_ID)
    lines = [f"##sequence-region {name} 1 {len(prediction)}\n"]
    for region in context.regions(prediction):
        attributes = [f"Name={_escaped(region.name or region.kind, _NOT_IN_A_VALUE)}"]
        figures = {key: getattr(region, key) for key in FIGURES if key != "mean_score"}
        attributes += [f"{key}={value:z.3f}" for key, value in figures.items() if not isnan(value)]
        source = "user" if region.kind == "user" else "dihedra"
        score = "." if isnan(region.mean_score) else f"{region.mean_score:.3f}"
        lines.append(
            f"{name}\t{source}\t{TYPES[region.kind]}\t{region.start}\t{region.end}\t{score}\t.\t.\t"
            f"{';'.join(attributes)}\n"
        )
    return "".join(lines)


FORMAT = Format(
    "gff3", [".gff3", ".gff"], streaming(_render, _header), takes=REGION_COLUMNS, shows_regions=True
)
