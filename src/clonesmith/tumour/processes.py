"""Mutational processes by name: the built-in ones, defined by their motifs, and those of users' tables."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from difflib import get_close_matches
from functools import cache
from pathlib import Path

import numpy as np

from clonesmith.errors import InputError
from clonesmith.formats.signatures import read_signatures
from clonesmith.formats.tables import fold
from clonesmith.tumour.channels import CHANNELS

# For each kind of variant, patterns of channels with the share that those channels split evenly.
BUILT_IN: dict[str, dict[str, dict[str, float]]] = {
    "flat": {
        "snvs": {".*": 1},
        "doublets": {".*": 1},
        # Not the 83 channels evenly: that would put a third of all indels in repeats that hardly exist.
        "indels": {
            "1:Del:(C:[012]|T:.)": 0.28,
            "1:Ins:(C:[012]|T:.)": 0.22,
            "2:(Del:M:1|...:R:[01])": 0.12,
            "3:(Del:M:.|...:R:[01])": 0.08,
            "4:(Del:M:[12]|Del:R:0|Ins:R:[01])": 0.06,
            "5:(Del:M:[12]|Del:R:0|Ins:R:[01])": 0.24,
        },
    },
    "cpg": {"snvs": {r".\[C>T\]G": 1}},
    "apobec": {"snvs": {r"T\[C>T\][AT]": 0.55, r"T\[C>G\][AT]": 0.45}},
    "tobacco": {
        "snvs": {r"C\[C>A\].": 0.4, r"[AGT]\[C>A\].": 0.6},
        "doublets": {"CC>AA": 1},
        "indels": {"1:Del:C:[0123]": 1},
    },
    "uv": {"snvs": {r"T\[C>T\].": 0.6, r"C\[C>T\].": 0.4}, "doublets": {"CC>TT": 1}},
    "slippage": {"indels": {"1:Del:T:[45]": 0.6, "1:Ins:T:[45]": 0.4}},
    "microhomology": {"indels": {"5:Del:M:[123]": 1}},
}
_OTHER_NAMES = {"cpgdeamination": "cpg", "deamination": "cpg", "smoking": "tobacco", "ultraviolet": "uv"}


@cache
def _built_in(name: str, kind: str) -> np.ndarray:
    shares = np.zeros(len(CHANNELS[kind]))
    for pattern, share in BUILT_IN[name][kind].items():
        matches = np.array([bool(re.fullmatch(pattern, channel)) for channel in CHANNELS[kind]])
        shares += share * matches / matches.sum()
    return shares


class Processes:
    """The signatures that a design can name. One in a table takes the place of a built-in namesake."""

    def __init__(self, tables: Sequence[Path] = ()) -> None:
        self._tabled: dict[str, dict[str, dict[Path, np.ndarray]]] = defaultdict(dict)
        self._spellings = {name: name for name in BUILT_IN}
        for path in tables:
            kind, signatures = read_signatures(path, CHANNELS)
            for name, shares in signatures.items():
                self._tabled[fold(name)].setdefault(kind, {})[path] = shares
                self._spellings[fold(name)] = name

    def mix(self, kind: str, signatures: Mapping[str, float]) -> np.ndarray:
        """The share of each of the kind's channels; no signatures means `flat`."""
        parts = [weight * self._shares(kind, name) for name, weight in (signatures or {"flat": 1}).items()]
        if any(weight < 0 for weight in signatures.values()) or not np.any(parts):
            raise InputError("the signatures need a weight above 0, and none below")
        total = np.sum(parts, axis=0)
        return total / total.sum()

    def _shares(self, kind: str, name: str) -> np.ndarray:
        key = fold(name)
        tabled = self._tabled.get(key, {})
        if kind in tabled:
            first, *others = tabled[kind].values()
            if not all(np.allclose(first, other) for other in others):
                raise InputError(
                    f"signature {name!r} differs between {' and '.join(map(str, tabled[kind]))}; give one table"
                )
            return first
        key = _OTHER_NAMES.get(key, key)
        if kind in BUILT_IN.get(key, ()):
            return _built_in(key, kind)
        if kinds := [*tabled, *BUILT_IN.get(key, ())]:
            raise InputError(f"signature {name!r} describes {' and '.join(kinds)}, not {kind}")
        close = get_close_matches(key, self._spellings, n=1)
        raise InputError(
            f"no signature is named {name!r}"
            + (f" (the nearest is {self._spellings[close[0]]!r})" if close else "")
            + "; give a table that has it with --signatures, or use a built-in one: "
            + ", ".join(built_in for built_in, forms in BUILT_IN.items() if kind in forms)
        )
