"""The copy-number errors of the SMC-Het study: doubled ploidy, or gains, losses or a mix."""

import math
from pathlib import Path

import numpy as np
import pandas as pd

from clonesmith.errors import UsageError
from clonesmith.formats.copy_number import differs, read_copy_number, write_copy_number
from clonesmith.formats.outputs import refuse_to_overwrite, staged_file
from clonesmith.formats.tables import write_table

GAINS = (0.01, 0.15, 0.40, 0.25, 0.15, 0.04)  # of 0 to 5 copies; `mix` draws the new major from these too
LOSSES = (0.06, 0.63, 0.31)
MODES = ("ploidy", "gain", "loss", "mix")
DEFAULT_FRACTION = 0.1


def scramble(
    segments: pd.DataFrame, mode: str, fraction: float | None = None, *, seed: int = 1
) -> pd.DataFrame:
    """A copy of `read_copy_number`'s segments with errors, and a column `selected`.

    With one seed, a larger fraction keeps the errors of a smaller one and adds more.
    """
    fraction = _check(mode, fraction)
    total, major, minor, share, major2, minor2 = (
        segments[name].to_numpy(float) for name in ("total", "major", "minor", "fraction", "major2", "minor2")
    )
    if mode == "ploidy":
        doubled = {"total": total, "major": major, "minor": minor, "major2": major2, "minor2": minor2}
        return segments.assign(**{name: 2 * values for name, values in doubled.items()}, selected=True)

    random = np.random.default_rng(seed)
    selected = _select(segments["sample"].to_numpy(), ~np.isnan(total), fraction, random)
    start = np.where((share < 0.5) & ~np.isnan(major2), np.fmax(major2, minor2), np.fmax(major, minor))
    start = np.where(np.isnan(start), np.ceil(total / 2), np.floor(start + 0.5)).clip(0)
    odds = LOSSES if mode == "loss" else GAINS
    step = random.choice(len(odds), size=len(segments), p=odds)
    new_major = {"gain": start + step, "loss": (start - step).clip(0), "mix": step.astype(float)}[mode]
    uniform = random.random(len(segments))
    new_minor = np.ceil((1 - uniform) * new_major) if mode == "loss" else np.floor(uniform * (new_major + 1))
    return segments.assign(
        total=np.where(selected, new_major + new_minor, total),
        major=np.where(selected, new_major, major),
        minor=np.where(selected, new_minor, minor),
        fraction=np.where(selected, 1.0, share),
        major2=np.where(selected, np.nan, major2),
        minor2=np.where(selected, np.nan, minor2),
        selected=selected,
    )


def _check(mode: str, fraction: float | None) -> float:
    if mode not in MODES:
        raise UsageError(f"the mode is {mode!r}; give one of {', '.join(MODES)}")
    if mode == "ploidy" and fraction not in (None, 1):
        raise UsageError("a ploidy error doubles every segment; leave out --fraction")
    if fraction is not None and not 0 <= fraction <= 1:
        raise UsageError(f"the fraction is {fraction}; give a share of the segments from 0 to 1")
    return DEFAULT_FRACTION if fraction is None else fraction


def _select(
    samples: np.ndarray, called: np.ndarray, fraction: float, random: np.random.Generator
) -> np.ndarray:
    """The asked share of each sample's called segments, to the nearest whole number and with halves up."""
    order = random.permutation(np.flatnonzero(called))
    codes = pd.factorize(samples)[0][order]
    selected = np.zeros(len(samples), dtype=bool)
    for rows in np.split(order[np.argsort(codes, kind="stable")], np.bincount(codes).cumsum()):
        selected[rows[: math.floor(fraction * len(rows) + 0.5 + 1e-9)]] = True
    return selected


def changes_path(output: Path) -> Path:
    """Where the list of changes goes unless another place is given."""
    return output.with_name(f"{output.name}.changes.tsv")


def scramble_file(
    source: Path,
    output: Path,
    mode: str,
    fraction: float | None = None,
    *,
    seed: int = 1,
    changes: Path | None = None,
) -> pd.DataFrame:
    """Write `source` with errors in its own layout, and list the selected segments. See `scramble`."""
    _check(mode, fraction)
    changes = changes or changes_path(output)
    refuse_to_overwrite([output, changes], [source])
    if changes.resolve() == output.resolve():
        raise UsageError(f"--output and --changes are both {output}; give two files")
    original = read_copy_number(source)
    before = original.segments
    after = scramble(before, mode, fraction, seed=seed)
    states = ["major", "minor", "total", "fraction", "major2", "minor2"]
    listing = pd.concat(
        [
            before[["sample", "contig", "start", "end"]],
            before[states].add_prefix("old_"),
            after[states].add_prefix("new_"),
        ],
        axis=1,
    ).assign(changed=differs(before, after))[after["selected"]]
    with staged_file(changes) as staged_changes, staged_file(output) as staged:
        write_copy_number(staged, original, after)
        write_table(staged_changes, ["line", *listing.columns], listing.itertuples(name=None))
    return after
