"""Save the figures inside a clonesmith report as PNG files: `save_figures.py PAGE FOLDER`."""

import base64
import html
import io
import re
import struct
import sys
import zlib
from pathlib import Path

from PIL import Image

FIGURE = re.compile(r"<h2>([^<]*)</h2>(?:(?!<h2>).)*?data:image/png;base64,([^\"]+)", re.DOTALL)


def unfiltered(png: bytes) -> bytes:
    """The same opaque picture, with no alpha and no row filters.

    For its metadata Galaxy decodes every pixel in pure Python, which then takes a quarter of the time.
    """
    image = Image.open(io.BytesIO(png)).convert("RGB")
    pixels, row = image.tobytes(), 3 * image.width
    rows = b"".join(b"\0" + pixels[start : start + row] for start in range(0, len(pixels), row))
    header = struct.pack(">IIBBBBB", *image.size, 8, 2, 0, 0, 0)  # 8-bit RGB, not interlaced
    chunks = b"IHDR" + header, b"IDAT" + zlib.compress(rows), b"IEND"
    return png[:8] + b"".join(
        struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk)) for chunk in chunks
    )


def save_figures(page: Path, folder: Path) -> None:
    """Each is named by its number, which keeps their order, and its section's title."""
    folder.mkdir()
    for number, (title, image) in enumerate(FIGURE.findall(page.read_text(encoding="utf-8"))):
        name = html.unescape(title).replace("/", " per ")[:150]
        (folder / f"{number:03} {name}.png").write_bytes(unfiltered(base64.b64decode(image)))


if __name__ == "__main__":
    save_figures(*map(Path, sys.argv[1:]))
