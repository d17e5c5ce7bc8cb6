"""A page is its markup and scripts, and then blocks of data, which the browser reads on demand."""

import json
import zlib
from base64 import b64encode
from collections.abc import Iterator
from contextlib import contextmanager
from hashlib import sha256
from pathlib import Path
from string import Template
from typing import Any, BinaryIO

from dihedra import tracks

FORMAT_VERSION = 1
_ASSETS = Path(__file__).parent / "assets"
PALETTE = {
    "states": tracks.STATE_COLOURS,
    "regions": tracks.REGION_COLOURS,
    "heat": tracks.HEAT_COLOURS,
    "heatTop": tracks.HEAT_TOP,
    "symbols": tracks.SYMBOLS,
}


@contextmanager
def page(file: BinaryIO, name: str, scripts: list[str]) -> Iterator[None]:
    """Write the page `name`.html, with whatever blocks are written meanwhile."""

    def read(asset: str) -> str:
        return (_ASSETS / asset).read_text("utf-8")

    script = "".join(read(f"{part}.js") for part in ["common", "table", "viewer", *scripts])
    head = Template(read("page.html")).substitute(
        format_version=FORMAT_VERSION,
        # The page may run this one script, and fetch nothing.
        script_hash=b64encode(sha256(script.encode()).digest()).decode(),
        style=read("style.css"),
        body=read(f"{name}.html"),
        script=script,
    )
    file.write(head.encode())
    yield
    file.write(b"</body>\n</html>\n")


def as_json(value: Any) -> bytes:
    """NaN becomes null. No `<` is left, so no text can end the element that holds it."""
    plain = json.loads(json.dumps(value), parse_constant=lambda _: None)
    return json.dumps(plain, separators=(",", ":")).replace("<", "\\u003c").encode()


def write_json(file: BinaryIO, name: str, value: Any) -> None:
    _write_block(file, name, as_json(value))


def write_packed(file: BinaryIO, name: str, content: bytes) -> None:
    _write_block(file, name, b64encode(zlib.compress(content, 4)))


def _write_block(file: BinaryIO, name: str, content: bytes) -> None:
    file.write(b'<script type="text/plain" id="%s">%s</script>\n' % (name.encode(), content))
