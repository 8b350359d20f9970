"""The manual, followed literally.

A page's `sh` and `python` blocks run in order, in an empty folder with a link to test-data/. A block with
`title="name"` is saved under that name. `console` blocks need the reader's own files, so only their
options are checked.
"""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
import typer

from clonesmith.cli.main import build_app

ROOT = Path(__file__).resolve().parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r'(?ms)^```(\w*)(?: title="([^"]+)")?\n(.*?)^```$')
RUNNERS = {"sh": ["bash", "-euo", "pipefail", "-c"], "python": [sys.executable, "-c"]}


def blocks(page):
    return BLOCK.findall(page.read_text())


def each_page(pages=PAGES):
    return pytest.mark.parametrize("page", pages, ids=lambda page: page.stem)


@each_page([page for page in PAGES if any(kind in RUNNERS for kind, _, _ in blocks(page))])
def test_the_examples_run(page, tmp_path):
    (tmp_path / "test-data").symlink_to(ROOT / "test-data")
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
    for kind, title, text in blocks(page):
        if title:
            (tmp_path / title).write_text(text)
        elif kind in RUNNERS:
            done = subprocess.run(
                [*RUNNERS[kind], text],
                cwd=tmp_path,
                env=environment,
                capture_output=True,
                text=True,
                check=False,
            )
            assert done.returncode == 0, f"{text}\n{done.stderr}"


@each_page()
def test_every_command_that_is_shown_has_its_options(page):
    app = typer.main.get_command(build_app())
    shown = "".join(text for kind, _, text in blocks(page) if kind == "console").replace("\\\n", " ")
    for line in re.findall(r"(?m)^clonesmith ([^#|\n]*)", shown):
        command, words = app, line.split()
        while hasattr(command, "commands"):
            command = command.commands[words.pop(0)]
        known = {name for option in command.params for name in (*option.opts, *option.secondary_opts)}
        assert {word for word in words if word.startswith("--")} <= known | {"--help"}, line


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", BLOCK.sub("", page.read_text()))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@each_page()
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(
        r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", BLOCK.sub("", page.read_text())
    ):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text()
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in readme] == []


def test_the_reference_lists_every_command():
    reference, commands = (
        (ROOT / "docs/reference.md").read_text(),
        typer.main.get_command(build_app()).commands,
    )
    assert [name for name in commands if f"`{name}`" not in reference] == []
