"""One HTML file with its styles and figures inside it."""

import base64
import io
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import matplotlib
from jinja2 import Environment, PackageLoader
from matplotlib.figure import Figure

from clonesmith import __version__

matplotlib.rcParams.update(
    {
        "text.parse_math": False,  # a name with dollar signs is not a formula
        "axes.spines.top": False,
        "axes.spines.right": False,
        "figure.constrained_layout.use": True,
        "font.size": 9,
    }
)


@dataclass(frozen=True, slots=True)
class Table:
    header: Sequence[str]
    rows: Sequence[Sequence[object]]


@dataclass(frozen=True, slots=True)
class Section:
    title: str
    text: str = ""
    figure: Figure | None = None
    table: Table | None = None
    png_name: str | None = None  # also save the figure under this name, beside the page


def write_report(path: Path, title: str, summary: str, sections: Sequence[Section]) -> None:
    """Write the page. All text is escaped."""
    images = [_embed(section, path.parent) for section in sections]
    template = Environment(loader=PackageLoader("clonesmith.report"), autoescape=True).get_template(
        "page.html"
    )
    page = template.render(
        title=title, summary=summary, sections=zip(sections, images, strict=True), version=__version__
    )
    path.write_text(page, encoding="utf-8")


def _embed(section: Section, folder: Path) -> str | None:
    if section.figure is None:
        return None
    png = io.BytesIO()
    section.figure.savefig(png, format="png", dpi=120)
    if section.png_name:
        (folder / section.png_name).write_bytes(png.getvalue())
    return base64.b64encode(png.getvalue()).decode()
