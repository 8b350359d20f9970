"""Save the figures inside a clonesmith report as PNG files: `save_figures.py PAGE FOLDER`."""

import base64
import html
import re
import sys
from pathlib import Path

FIGURE = re.compile(r"<h2>([^<]*)</h2>(?:(?!<h2>).)*?data:image/png;base64,([^\"]+)", re.DOTALL)


def save_figures(page: Path, folder: Path) -> None:
    """Each is named by its number, which keeps their order, and its section's title."""
    folder.mkdir()
    for number, (title, image) in enumerate(FIGURE.findall(page.read_text(encoding="utf-8"))):
        name = html.unescape(title).replace("/", " per ")[:150]
        (folder / f"{number:03} {name}.png").write_bytes(base64.b64decode(image))


if __name__ == "__main__":
    save_figures(*map(Path, sys.argv[1:]))
