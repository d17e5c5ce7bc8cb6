"""Choose between the processor and a GPU."""

import ctypes
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec

from dihedra.errors import DihedraError

DEVICES = ("auto", "cpu", "cuda")


def use_gpu(device: str) -> bool:
    if device not in DEVICES:
        raise DihedraError(f"no device {device!r}: name {', '.join(DEVICES)}")
    if device == "cpu":
        return False
    obstacle = _obstacle()
    if obstacle and device == "cuda":
        raise DihedraError(f"cannot use a GPU: {obstacle}")
    return not obstacle


@contextmanager
def without_cudnn() -> Iterator[None]:
    """cuDNN compiles for each new shape of batch, which takes far longer than the batch."""
    import torch
    from torch.nn.attention import SDPBackend, sdpa_kernel

    others = [SDPBackend.FLASH_ATTENTION, SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH]
    enabled, torch.backends.cudnn.enabled = torch.backends.cudnn.enabled, False
    try:
        with sdpa_kernel(others):
            yield
    finally:
        torch.backends.cudnn.enabled = enabled


def _obstacle() -> str | None:
    if not find_spec("torch"):
        return "it needs PyTorch, so install dihedra with its [gpu] extra"
    try:  # first, since importing PyTorch takes seconds
        ctypes.CDLL("nvcuda.dll" if sys.platform == "win32" else "libcuda.so.1")
    except OSError:
        return "no NVIDIA driver is installed"
    import torch

    if not torch.cuda.is_available():
        return f"PyTorch {torch.__version__} finds none, or was built without CUDA"
    return None
