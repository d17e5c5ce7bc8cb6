"""What a chain's structure shows, in the columns of a prediction."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from dihedra.dssp import UNRESOLVED as UNRESOLVED
from dihedra.energy import psee
from dihedra.geometry import backbone_angles, neighbour_counts
from dihedra.prediction import Prediction
from dihedra.readers.chains import Chain
from dihedra.residues import MAX_ASA, SS3_OF_SS8, SS8_STATES, encode


def relative_area(chain: Chain) -> NDArray[np.float32]:
    return np.asarray(chain.asa / MAX_ASA[encode(chain.sequence)]).clip(max=1)


def observe(chain: Chain) -> Prediction:
    """NaN, or `UNRESOLVED`, where the structure has no answer."""
    columns: dict[str, NDArray[Any]] = {
        **backbone_angles(chain.backbone),
        **neighbour_counts(chain.backbone),
        "ss8": np.array(list(chain.dssp)),
        "ss3": np.array(list(chain.dssp.translate(str.maketrans(SS8_STATES, SS3_OF_SS8)))),
    }
    if chain.asa_context == "chain":
        rsa = relative_area(chain)
        columns |= {"asa": chain.asa, "rsa": rsa, "psee": psee(chain.sequence, rsa)}
    return Prediction(chain.id, chain.sequence, columns)
