"""What became of each requested event, and the design with every draw resolved."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from clonesmith.formats.tables import write_table
from clonesmith.simulate.edits import Counts
from clonesmith.simulate.truth.junctions import junction_id
from clonesmith.simulate.truth.variants import variant_id
from clonesmith.tumour.budget import Budget
from clonesmith.tumour.design import NORMAL, Insertion, Join, Translocation, Wgd
from clonesmith.tumour.design_file import design_fields
from clonesmith.tumour.expected import Expected
from clonesmith.tumour.model import Change, Tumour

_HEADER = ("clone", "event", "type", "id", "location", "change", "haplotype", "copy", "status", "reason")
Status = tuple[str, str]
_MADE: Status = ("made", "")
_ABSENT: Status = ("absent", "no sample has cells of this clone")
_LOST: Status = ("lost", "a later event removed it from every cell")
_NO_READS: Status = ("no_reads", "no reads there")
_UNSAMPLED: Status = ("unsampled", "no fragment there was drawn from a copy that carries it")
_NO_JUNCTION: Status = ("made", "it makes no new junction")


def _outcomes(tumour: Tumour) -> dict[tuple[int, int], list[int | Change]]:
    """By clone and event number: the event's structural changes, or its variants' indexes."""
    made: dict[tuple[int, int], list[int | Change]] = defaultdict(list)
    for change in tumour.changes:
        made[change.clone, change.number].append(change)
    for index, variant in enumerate(tumour.variants):
        made[variant.clone, variant.event].append(index)
    return made


class EventLog:
    def __init__(
        self, tumour: Tumour, budget: Budget, counts: Counts, variants: Expected, junctions: Expected
    ) -> None:
        self.tumour, self.budget = tumour, budget
        self.present = np.any(
            [list(shares.values()) for shares in tumour.design.prevalences().values()], axis=0
        )
        self.variant_status = [
            _MADE if alt else _LOST if not cells else _UNSAMPLED if ref else _NO_READS
            for cells, ref, alt in zip(
                *(each.any(axis=0).tolist() for each in (variants.cells, counts.ref, counts.alt)), strict=True
            )
        ]
        self.junction_index = {junction: index for index, junction in enumerate(tumour.junctions)}
        self.junction_cells, self.junction_support = junctions.cells, counts.junctions

    def write(self, path: Path) -> None:
        write_table(path, _HEADER, self._rows())

    def _rows(self) -> Iterator[tuple[object, ...]]:
        outcomes = _outcomes(self.tumour)
        for clone, owner in enumerate(self.tumour.design.clones):
            for number, event in enumerate(owner.events):
                if not outcomes[clone, number]:
                    yield owner.name, number + 1, event.type, *[""] * 5, "absent", "there is nothing to make"
                for made in outcomes[clone, number]:
                    *fields, status = (
                        self._variant(made, event.type) if isinstance(made, int) else self._change(made)
                    )
                    yield owner.name, number + 1, *fields, *(status if self.present[clone] else _ABSENT)

    def _variant(self, index: int, kind: str) -> tuple[Any, ...]:
        variant = self.tumour.variants[index]
        where = self.tumour.host.contigs.position_text(variant.place)
        change = f"{variant.ref.decode()}>{variant.alt.decode()}"
        return (
            kind,
            variant_id(index),
            where,
            change,
            variant.haplotype + 1,
            variant.age,
            self.variant_status[index],
        )

    def _change(self, change: Change) -> tuple[Any, ...]:
        event, host = change.event, self.tumour.host
        if isinstance(event, Wgd):
            return event.type, "", "", "", "", "", _MADE
        if isinstance(event, Translocation | Join):
            where = [
                ",".join(map(str, each or ())) for each in (event.positions, event.haplotypes, event.copies)
            ]
            spans = [(place, place + 1) for place in map(host.position, event.positions)]
        elif isinstance(event, Insertion):
            spans = [(host.position(event.position), host.position(event.position) + 1)]
            where = [event.position, str(event.haplotype), str(event.nth_copy)]
        else:
            spans = [host.region(event.region)]
            where = [host.contigs.region_text(*spans[0]), str(event.haplotype), str(event.nth_copy)]
        indexes = [self.junction_index[junction] for junction in change.junctions]
        stretches = self.tumour.stretch_of(np.array(spans) - [0, 1])
        status = (
            _MADE
            if any(self.budget.supply.bases[first : last + 1].sum() >= 1 for first, last in stretches)
            else _NO_READS
        )
        if indexes and not self.junction_cells[:, indexes].any():
            status = _LOST
        elif indexes and not self.junction_support[:, indexes].any():
            status = "no_reads", "no fragment spans a junction; copy number is changed all the same"
        elif not indexes and event.type not in ("gain", "loss"):
            status = _NO_JUNCTION
        return event.type, ",".join(map(junction_id, indexes)), where[0], "", *where[1:], status


def resolved_design(tumour: Tumour, budget: Budget) -> dict[str, Any]:
    """A design that draws nothing, and so gives the same tumour on this donor."""
    fields, outcomes = design_fields(tumour.design), _outcomes(tumour)
    fields["sex"] = tumour.host.sex
    depths = dict(zip(tumour.samples, budget.depths.tolist(), strict=True))
    fields["depth"] = {NORMAL: depths.pop(NORMAL, 0)} | ({} if tumour.design.samples else depths)
    for sample in fields.get("samples", ()):
        sample["depth"] = depths[sample["name"]]
    for clone, entry in enumerate(fields["clones"]):
        numbers = range(len(entry.get("events", ())))
        entry["events"] = [_explicit(tumour, made) for number in numbers for made in outcomes[clone, number]]
    return fields


def _explicit(tumour: Tumour, made: int | Change) -> dict[str, Any]:
    if not isinstance(made, int):
        return made.event.model_dump(mode="json", by_alias=True, exclude_defaults=True)
    variant = tumour.variants[made]
    return {
        "type": "variant",
        "position": tumour.host.contigs.position_text(variant.place),
        "ref": variant.ref.decode(),
        "alt": variant.alt.decode(),
        "haplotype": variant.haplotype + 1,
        "copy": variant.age,
    }
