"""Where a truth folder is, and its run.json, which also gives the folder's format version."""

import json
from pathlib import Path
from typing import Any

from clonesmith.errors import InputError

FORMAT_VERSION = 1
RUN_RECORD = "run.json"


def truth_folder(folder: Path) -> Path:
    """A truth folder, given itself or the simulation that holds it."""
    return folder / "truth" if (folder / "truth").is_dir() else folder


def read_run_record(path: Path) -> dict[str, Any]:
    """Without the design's variants, which can number millions."""
    try:
        record = json.loads(path.read_bytes(), object_hook=_unless_variant)
        if record["format_version"] > FORMAT_VERSION:
            raise InputError(f"{path} was written by a newer clonesmith; upgrade this one")
    except (ValueError, LookupError, TypeError) as error:
        raise InputError(
            f"{path} is not as `simulate` writes it; copy it again, or simulate again"
        ) from error
    return record


def _unless_variant(fields: dict[str, Any]) -> dict[str, Any] | None:
    return None if fields.get("type") == "variant" else fields


def reference_of(record: dict[str, Any]) -> Path | None:
    path = record.get("inputs", {}).get("reference", {}).get("path")
    return Path(path) if path else None
