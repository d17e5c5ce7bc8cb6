"""Write predictions. Each format has a module, which also describes it."""

from dihedra.writers.destinations import STANDARD_OUTPUT, FileNames, open_output, refuse_to_replace
from dihedra.writers.formats import FORMATS, format_of
from dihedra.writers.plan import Output, Plan

__all__ = [
    "FORMATS",
    "STANDARD_OUTPUT",
    "FileNames",
    "Output",
    "Plan",
    "format_of",
    "open_output",
    "refuse_to_replace",
]
