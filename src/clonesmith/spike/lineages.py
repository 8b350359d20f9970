"""Changes with their prevalences, arranged as a tree of clones.

Most lie on one chain, in which each clone holds the next rarer one. A change that must not share cells with another
branches off where a clone has enough cells of its own.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from typing import Any

from pydantic import PrivateAttr

from clonesmith.errors import InputError
from clonesmith.formats.genome import Contigs
from clonesmith.spike.changes import Change
from clonesmith.tumour.design import MAX_CLONES, Design

_WHOLE = 10**9  # prevalences are counted in billionths, so that they nest exactly
_SLACK = 10  # of those, for rounding


class ListedDesign(Design):
    """Its messages name the list's line in place of the clone and the event."""

    _origins: list[list[str]] = PrivateAttr([])

    def event_label(self, clone: int, event: int) -> str:
        return f"{self._origins[clone][event]} ({self.clones[clone].events[event].type})"

    def refuse(self, clone: int, event: int, cause: str) -> InputError:
        return InputError(f"{self.event_label(clone, event)}: {cause}")


@dataclass(eq=False)
class _Clone:
    cells: int
    parent: _Clone | None
    depth: int  # of the chain's clone that it is, or that its branch hangs from
    branch: frozenset[_Clone] = frozenset()  # off the chain: itself and its ancestors there
    given_away: int = 0
    changes: list[Change] = field(default_factory=list)

    def descends_from(self, other: _Clone) -> bool:
        return other in self.branch if other.branch else self.depth >= other.depth


def arrange(changes: Sequence[Change], contigs: Contigs, **fields: Any) -> ListedDesign:
    """The design, with `fields` as its other keys.

    Rival alleles get separate lineages. Where the cells are too few for that, two haplotypes keep them apart.
    """
    by_prevalence = sorted(changes, key=lambda change: -change.prevalence)
    sharing: set[Change] = set()
    while True:
        clones, unplaced = _grow(by_prevalence, sharing)
        if not unplaced:
            break
        if sharing.issuperset(unplaced):
            raise _crowded(unplaced[0])
        sharing.update(unplaced)
    if len(clones) > MAX_CLONES:
        raise InputError(f"the list has more than the limit of {MAX_CLONES:,} different VAFs; round them")
    names = {clone: f"c{number}" for number, clone in enumerate(clones, 1)}
    held = [[change for change in clone.changes for _ in range(change.site.copies)] for clone in clones]
    entries = [
        {
            "name": names[clone],
            "parent": names.get(clone.parent or clone),
            "prevalence": clone.cells / _WHOLE,
            "events": [_event(change, contigs) for change in own],
        }
        for clone, own in zip(clones, held, strict=True)
    ]
    design = ListedDesign.model_validate({"clones": entries, **fields})
    design._origins = [[change.site.origin for change in own] for own in held]
    return design


def _avoided(change: Change, sharing: Collection[Change]) -> list[Change]:
    return [
        other
        for other in change.clashes
        if other.haplotype == change.haplotype
        or (change.is_small and other.is_small and change not in sharing)
    ]


def _grow(changes: Sequence[Change], sharing: Collection[Change]) -> tuple[list[_Clone], list[Change]]:
    """The clones, parents first, and the changes that found no place."""
    clones = [_Clone(_WHOLE, None, 0)]  # all cells, the normal ones included
    home: dict[Change, _Clone] = {}
    aside, unplaced = [], []
    for change in changes:
        if any(other in home for other in _avoided(change, sharing)):
            aside.append(change)
            continue
        if len(clones) == 1 or _cells(change) < clones[-1].cells:
            clones[-1].given_away = _cells(change)
            clones.append(_Clone(_cells(change), clones[-1], len(clones)))
        home[change] = clones[-1]
    for change in aside:
        taken = [home[other] for other in _avoided(change, sharing) if other in home]
        if clone := _branch(clones, _cells(change), taken):
            home[change] = clone
        else:
            unplaced.append(change)
    for change in sorted(home, key=lambda change: change.site.spans):
        home[change].changes.append(change)
    return clones[1:], unplaced


def _cells(change: Change) -> int:
    return min(round(change.prevalence * _WHOLE), _WHOLE)


def _branch(clones: list[_Clone], cells: int, taken: list[_Clone]) -> _Clone | None:
    """A clone of this size that shares no cells with those taken: an old one, or a new one where it fits best."""
    free = [
        clone
        for clone in clones
        if (clone.cells == cells or clone.cells - clone.given_away >= max(cells - _SLACK, 1))
        and not any(map(clone.descends_from, taken))
    ]
    for clone in free:
        if clone.parent and clone.cells == cells and not any(other.descends_from(clone) for other in taken):
            return clone
    roomy = [clone for clone in free if clone.cells - clone.given_away >= max(cells - _SLACK, 1)]
    if not roomy:
        return None
    parent = min(roomy, key=lambda clone: clone.cells - clone.given_away)
    clone = _Clone(min(cells, parent.cells - parent.given_away), parent, parent.depth)
    clone.branch = parent.branch | {clone}
    parent.given_away += clone.cells
    clones.append(clone)
    return clone


def _crowded(change: Change) -> InputError:
    others = sorted({other.site.origin for other in change.clashes} - {change.site.origin})
    return InputError(
        f"{change.site.origin}: it cannot share a chromosome with {' or '.join(others[:3])}, and the list's VAFs "
        "leave too few other cells; lower the VAFs, or spike it in another run"
    )


def _event(change: Change, contigs: Contigs) -> dict[str, Any]:
    site = change.site
    positions = [contigs.position_text(start) for start, _ in site.spans]
    if site.kind == "translocation":
        haplotypes = [change.haplotype] * 2
        return {
            "type": site.kind,
            "positions": positions,
            "haplotypes": haplotypes,
            "inverted": site.inverted,
        }
    event = {"type": site.kind, "haplotype": change.haplotype}
    if site.kind == "variant":
        return event | {"position": positions[0], "ref": site.ref.decode(), "alt": site.alt.decode()}
    if site.kind == "insertion":
        return event | {"position": positions[0], "sequence": site.alt.decode()}
    return event | {"region": contigs.region_text(*site.spans[0])}
