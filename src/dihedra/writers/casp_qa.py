"""CASP's format for estimates of model accuracy: a header, a row a model, and `END`."""

from pathlib import PurePath

from dihedra.errors import DihedraError
from dihedra.ranking.result import Ranking
from dihedra.version import __version__


def render(ranking: Ranking, author: str) -> str:
    target, *others = ranking.targets
    if others:
        raise DihedraError(
            f"CASP's format holds one target, but the models are of {len(others) + 1}: "
            "choose one with --sequence"
        )
    # CASP knows a model by its file's name.
    names = [PurePath(model.model).name for model in ranking]
    if len(set(names)) < len(names):
        names = [model.model for model in ranking]
    column = "consensus" if "consensus" in ranking.columns else "score"
    lines = [
        "PFRMAT QA",
        f"TARGET {target}",
        f"AUTHOR {_word(author)}",
        f"METHOD dihedra {__version__}, {ranking.origin.model} model, {column}",
        "MODEL 1",
        "QMODE 1",
        *(f"{_word(n)} {getattr(m, column):.3f}" for n, m in zip(names, ranking, strict=True)),
        "END",
    ]
    return "\n".join(lines) + "\n"


def _word(text: str) -> str:
    return "_".join(text.split())
