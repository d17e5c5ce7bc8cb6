"""ONNX Runtime sessions."""

from collections.abc import Callable
from pathlib import Path
from threading import Lock
from typing import Any

from numpy.typing import NDArray

from dihedra.errors import DihedraError


class Graph:
    """An ONNX file, loaded on first use. Any number of threads may run it at once."""

    def __init__(
        self, path: Path, remedy: str, rewrite: Callable[[Path], bytes] | None = None
    ) -> None:
        self.path = path
        self._rewrite = rewrite
        self._remedy = remedy
        self._sessions: dict[int, Any] = {}
        self._lock = Lock()

    def run(
        self, inputs: dict[str, NDArray[Any]], outputs: list[str], threads: int = 1
    ) -> dict[str, NDArray[Any]]:
        with self._lock:
            if threads not in self._sessions:
                self._sessions[threads] = self._load(threads)
        return dict(zip(outputs, self._sessions[threads].run(outputs, inputs), strict=True))

    def _load(self, threads: int) -> Any:
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        options.log_severity_level = 4
        # Memory plans are kept for each input shape, and nearly every protein has its own.
        options.enable_mem_pattern = False
        try:
            model = self._rewrite(self.path) if self._rewrite else self.path
            return onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])
        except Exception as error:  # ONNX Runtime's errors have no common class
            raise DihedraError(f"{self.path} cannot be loaded: {self._remedy}") from error
