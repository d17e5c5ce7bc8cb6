"""`dihedra.measure`. What it needs is imported when it is called."""

from dihedra.files import StrPath
from dihedra.prediction import Prediction


def measure(
    *paths: StrPath, chain: str | None = None, all_models: bool = False
) -> list[Prediction]:
    """What each protein chain of PDB or mmCIF files shows, in the columns of a prediction.

    Only `chain`, if it is named, and only each file's first model, unless `all_models` is set.
    """
    from dihedra.measuring.chains import measure_files

    return [each.result() for each in measure_files(paths, chain, all_models, workers=1)]
