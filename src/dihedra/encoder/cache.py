"""Fetch an encoder and quantise it, once, into the user's cache."""

import logging
import os
import shutil
from pathlib import Path

from platformdirs import user_cache_path

from dihedra.encoder import checksums
from dihedra.encoder.spec import EncoderSpec
from dihedra.errors import DihedraError
from dihedra.files import PARTIAL, StrPath, sha256, staged

CHECKPOINT = "model.safetensors"
GRAPH = "encoder.onnx"
CONTACTS = "contacts.onnx"

log = logging.getLogger(__name__)


def cache_root() -> Path:
    return Path(os.environ.get("DIHEDRA_CACHE") or user_cache_path("dihedra")).expanduser()


def graph_path(spec: EncoderSpec) -> Path:
    return _home(spec) / "quantised" / GRAPH


def contacts_path(spec: EncoderSpec) -> Path:
    return graph_path(spec).with_name(CONTACTS)


def prepare(spec: EncoderSpec, source: StrPath | None = None, contacts: bool = False) -> Path:
    """The quantised graph; made, if need be, from the folder `source` or else from a download.

    Both graphs are made together, but an older cache lacks that for `contacts` until it is needed.
    """
    graph = graph_path(spec)
    wanted = contacts_path(spec) if contacts else graph
    if wanted.exists():
        checksums.verify(graph.parent)
        return wanted
    from filelock import FileLock

    home = _home(spec)
    home.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{home}.lock"):
        if wanted.exists():  # another job made it while we waited
            return wanted
        for leftover in home.glob(f"{PARTIAL}*"):
            shutil.rmtree(leftover, ignore_errors=True)
        downloads = home / "download"
        checkpoint = _download(spec, downloads) if source is None else _find(spec, Path(source))
        genuine = sha256(checkpoint) == spec.sha256
        if genuine:
            _write_graphs(spec, checkpoint)
        shutil.rmtree(downloads, ignore_errors=True)
    if not genuine:
        raise DihedraError(f"{checkpoint} is damaged, or is not the file at {_address(spec)}")
    return wanted


def stored_bytes(spec: EncoderSpec) -> int:
    return sum(file.stat().st_size for file in _home(spec).rglob("*") if file.is_file())


def remove(spec: EncoderSpec) -> None:
    from filelock import FileLock

    home = _home(spec)
    if home.exists():
        with FileLock(f"{home}.lock"):
            shutil.rmtree(home)


def _write_graphs(spec: EncoderSpec, checkpoint: Path) -> None:
    from dihedra.encoder.contact_graph import write_contact_graph
    from dihedra.encoder.graph import write_graph

    graph = graph_path(spec)
    if not graph.exists():
        log.info("Quantising %s into %s (once)", spec.name, _home(spec))
        shutil.rmtree(graph.parent, ignore_errors=True)
        with staged(graph.parent) as folder:
            folder.mkdir()
            write_graph(spec, checkpoint, folder / GRAPH)
            for file in list(folder.iterdir()):
                checksums.record(file, folder)
    with staged(contacts_path(spec)) as draft:
        write_contact_graph(spec, checkpoint, graph, draft)
        checksums.record(draft, graph.parent)


def _home(spec: EncoderSpec) -> Path:
    return cache_root() / "encoders" / spec.key


def _address(spec: EncoderSpec) -> str:
    return f"https://huggingface.co/{spec.repository}/resolve/{spec.revision}/{CHECKPOINT}"


def _find(spec: EncoderSpec, folder: Path) -> Path:
    if not (folder / CHECKPOINT).is_file():
        raise DihedraError(f"{folder} has no {CHECKPOINT}: get it from {_address(spec)}")
    return folder / CHECKPOINT


def _download(spec: EncoderSpec, folder: Path) -> Path:
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    shared_copy = try_to_load_from_cache(spec.repository, CHECKPOINT, revision=spec.revision)
    if isinstance(shared_copy, str):
        return Path(shared_copy)
    log.info("Downloading %s from huggingface.co (%d MB, once)", spec.repository, spec.megabytes)
    try:
        return Path(
            hf_hub_download(spec.repository, CHECKPOINT, revision=spec.revision, cache_dir=folder)
        )
    except Exception as error:  # the hub passes on whatever its HTTP library raises
        cause = getattr(error, "strerror", None) or type(error).__name__
        raise DihedraError(
            f"could not download {spec.name} ({cause}). Run this again with a "
            f"network, or save {_address(spec)} in a folder and run "
            "`dihedra models download --encoder-dir FOLDER`"
        ) from error
