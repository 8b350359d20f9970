"""Tables of mutational signatures: a row for each channel and a column for each signature."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from clonesmith.errors import InputError
from clonesmith.formats.tables import fold, holds_remarks, numbers, read_table, refuse_rows

_CHANNEL = {
    "somatic mutation type": ("mutation type", "mutation types", "type", "channel", "substitution type", "")
}
_LABELS = {"trinucleotide": ("subtype", "context"), "substitution type": ()}


def read_signatures(path: Path, layouts: Mapping[str, Sequence[str]]) -> tuple[str, dict[str, np.ndarray]]:
    """Which of the `layouts` of channels a table has, and each signature's shares in that layout's order."""
    table = read_table(path, _CHANNEL, _LABELS, others=True)
    labels = table.get("somatic mutation type", table.get("substitution type")).rename("the channel")
    if labels.empty:
        raise InputError(f"{path} has a header but no channels")
    if "trinucleotide" in table and labels.str.len().eq(len("C>A")).all():
        context = table["trinucleotide"].str
        labels = (context[:1] + "[" + labels + "]" + context[2:]).rename(labels.name)
    keys = labels.map(fold)
    kind = max(layouts, key=lambda kind: keys.isin(map(fold, layouts[kind])).sum())
    rows = keys.map({fold(channel): row for row, channel in enumerate(layouts[kind])})
    examples = ", ".join(channels[0] for channels in layouts.values())
    refuse_rows(path, labels, rows.isna(), f"not an SBS96, DBS78 or ID83 channel (such as {examples})")
    refuse_rows(path, labels, rows.duplicated(), "which an earlier row has too; remove one")
    if missing := set(range(len(layouts[kind]))) - set(rows):
        raise InputError(
            f"{path} lacks {len(missing)} of the {len(layouts[kind])} channels, such as "
            f"{layouts[kind][min(missing)]}; give every one, with 0 where a signature has none"
        )
    names = [name for name in table.columns if fold(name) and name not in _CHANNEL | _LABELS]
    if not names or len(set(map(fold, names))) < len(names):
        raise InputError(f"{path} needs a column for each signature, and no two under one name")
    names = [name for name in names if not holds_remarks(table[name])]
    signatures = {}
    for name in names:
        values = numbers(path, table[name])
        refuse_rows(path, table[name], values < 0, "but a channel's weight cannot be negative")
        if not values.any():
            raise InputError(f"{path}: signature {name!r} is 0 in every channel; remove its column")
        signatures[name] = values.to_numpy()[np.argsort(rows.to_numpy())] / values.sum()
    return kind, signatures
