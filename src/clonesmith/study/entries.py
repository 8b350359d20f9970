"""The callers and methods that a study may name without giving a command."""

from functools import cache
from importlib.resources import files
from typing import Any

import yaml

PERFECT, TRUTH, BASELINE = "perfect", "truth", "baseline"
BUILT_IN = {"snv_callers": (PERFECT, BASELINE), "cna_callers": (TRUTH, BASELINE), "methods": (BASELINE,)}


@cache
def ready_entries() -> dict[str, dict[str, dict[str, Any]]]:
    """By kind and name: the command, and what else entries.yaml says."""
    return yaml.safe_load(files("clonesmith.study").joinpath("entries.yaml").read_text(encoding="utf-8"))
