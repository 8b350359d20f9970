"""Imports point one way, and asking for help loads no heavy library."""

import ast
import re
import subprocess
import sys


def imported_packages(path):
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.Import | ast.ImportFrom):
            prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
            names = [f"{prefix}{alias.name}".split(".") for alias in node.names]
            yield from {part for top, *rest in names if top == "clonesmith" for part in rest[:1]} - {
                "__version__"
            }


def test_each_package_imports_only_from_rows_below_its_own(root):
    table = (root / "docs/architecture.md").read_text().split("## Packages")[1].split("## ")[0]
    rows = [re.findall(r"`(\w+)`", cell) for cell in re.findall(r"(?m)^\| (`[^|]+)\|", table)]
    row_of = {name: number for number, row in enumerate(rows) for name in row}
    source, upward = root / "src/clonesmith", []
    for path in set(source.rglob("*.py")) - set(source.glob("__*__.py")):
        own = path.relative_to(source).parts[0].removesuffix(".py")
        others = set(imported_packages(path)) - {own}
        upward += [f"{path} imports {name}" for name in others if row_of[name] <= row_of[own]]
        if own in ("tumour", "scoring", "tmb") and "reads" in others:
            upward.append(f"{path} needs reads")
    assert upward == []


def test_help_loads_no_heavy_library():
    command = [sys.executable, "-X", "importtime", "-m", "clonesmith", "--help"]
    loaded = set(
        re.findall(
            r"(?m)\| +(\w+)$", subprocess.run(command, capture_output=True, text=True, check=True).stderr
        )
    )
    assert "typer" in loaded
    assert not loaded & {"numpy", "pandas", "scipy", "pysam", "matplotlib", "pydantic"}
