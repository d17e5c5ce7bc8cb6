"""The profiles that a user already has, and which protein each belongs to."""

import re
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from dihedra.errors import DihedraError
from dihedra.files import StrPath
from dihedra.papers.perceptron import Floats
from dihedra.readers.profiles import Profile, is_profile, read_profile, split_name
from dihedra.residues import encode


class ProfileFiles:
    """Every file is read and checked at the start. Those of a folder are read again when needed."""

    def __init__(self, paths: Iterable[StrPath]) -> None:
        # A path given by itself may be a pipe, which cannot be read twice.
        self._kept: dict[Path, Profile] = {}
        self._by_residues: defaultdict[bytes, list[Path]] = defaultdict(list)
        self._by_name: dict[str, Path] = {}
        for path in map(Path, paths):
            if not path.is_dir():
                self._kept[path] = read_profile(path)
            for file in _profiles_in(path) if path.is_dir() else [path]:
                self._by_residues[encode(self._read(file).sequence).tobytes()].append(file)
                self._by_name.setdefault(_plain(split_name(file)[0]), file)

    def __bool__(self) -> bool:
        return bool(self._by_name)

    def find(self, name: str, sequence: str) -> Floats | None:
        """The profile of this very sequence. It is an error if one is meant for it and differs."""
        matching = self._by_residues.get(encode(sequence).tobytes(), [])
        named = [file for file in matching if _plain(split_name(file)[0]) == _plain(name)]
        if not named and _plain(name) in self._by_name:
            raise self._mismatch(self._by_name[_plain(name)], name, sequence)
        if len(candidates := named or matching) > 1:
            first, *others = (self._read(file).scores for file in candidates)
            if any((scores != first).any() for scores in others):
                raise DihedraError(
                    f"{name} has more than one profile ({', '.join(map(str, candidates[:3]))}): "
                    "give only one, or name only one after the id"
                )
        return self._read(candidates[0]).scores if candidates else None

    def find_within(self, name: str, sequence: str) -> Floats | None:
        """As `find`, but a file named after a solved chain may also cover its unresolved ends."""
        if file := self._by_name.get(_plain(name)):
            whole = self._read(file)
            start = encode(whole.sequence).tobytes().find(encode(sequence).tobytes())
            if start >= 0:
                return whole.scores[start : start + len(sequence)]
        return self.find(name, sequence)

    def missing(self, name: str, sequence: str) -> DihedraError:
        """Why `find` found nothing."""
        if len(self._by_name) == 1:
            return self._mismatch(next(iter(self._by_name.values())), name, sequence)
        return DihedraError(f"none of the profiles given has the sequence of {name}")

    def _read(self, file: Path) -> Profile:
        return self._kept.get(file) or read_profile(file)

    def _mismatch(self, file: Path, name: str, sequence: str) -> DihedraError:
        other = self._read(file).sequence
        difference = f"it has {len(other)} residues, and the sequence {len(sequence)}"
        if len(other) == len(sequence):
            at = int((encode(other) != encode(sequence)).argmax())
            difference = f"at position {at + 1} it has {other[at]}, and the sequence {sequence[at]}"
        return DihedraError(f"{file} is not the profile of {name}: {difference}")


def _profiles_in(folder: Path) -> list[Path]:
    # macOS leaves a hidden `._name` beside each file that it copies.
    files = [f for f in sorted(folder.rglob("[!.]*")) if is_profile(f) and f.is_file()]
    if not files:
        raise DihedraError(f"{folder} has no .pssm, .hhm or .a3m file")
    return files


def _plain(name: str) -> str:
    """An id as a file name would spell it, whatever stood in for its punctuation."""
    return re.sub(r"[\W_]", "_", name)
