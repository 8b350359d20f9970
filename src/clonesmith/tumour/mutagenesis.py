"""Where random small variants fall.

Each variant's channel is drawn first, from the asked spectrum, and then its place among the sites that fit
that channel. So the spectrum does not depend on the base composition of the regions.
"""

import logging
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np

from clonesmith.errors import InputError
from clonesmith.formats.reference import Reference
from clonesmith.tumour.channels import CHANNELS
from clonesmith.tumour.landscape import read_landscape
from clonesmith.tumour.motifs import Family, Variant, families
from clonesmith.tumour.processes import Processes
from clonesmith.tumour.sites import SiteSupply, Territory, stock

Span = tuple[int, int] | None

log = logging.getLogger(__name__)


class Request(NamedTuple):
    kind: str  # snvs, doublets or indels
    signatures: Mapping[str, float]  # none means flat
    count: int  # type: ignore[assignment]  # it hides tuple.count
    span: Span = None  # narrows the regions


class Mutagenesis:
    """Draws variants in `regions`, merged (n, 2) places on the reference's contigs.

    It keeps what it has learnt of the regions, so one seed repeats its draws only on a new object.
    """

    def __init__(
        self,
        reference: Reference,
        regions: np.ndarray,
        *,
        signature_tables: Sequence[Path] = (),
        replication_timing: Path | None = None,
        timing_strength: float | None = None,
        weight_tracks: Sequence[Path] = (),
    ) -> None:
        self._reference = reference
        self._processes = Processes(signature_tables)
        self._landscape = read_landscape(
            reference.contigs, regions, replication_timing, timing_strength, weight_tracks
        )
        self._mixes: dict[tuple[str, tuple[tuple[str, float], ...]], np.ndarray] = {}
        self._territories: dict[Span, Territory] = {}
        self._supplies: dict[tuple[Span, Family], SiteSupply] = {}
        self._absent: dict[tuple[str, Span], np.ndarray] = {}

    def check(self, kind: str, signatures: Mapping[str, float]) -> None:
        """Raise InputError for an unknown name, a signature of another kind, or weights that are all 0."""
        self._mix(kind, signatures)

    def spectrum(self, kind: str, signatures: Mapping[str, float]) -> dict[str, float]:
        """The asked share of each channel."""
        return dict(zip(CHANNELS[kind], self._mix(kind, signatures).tolist(), strict=True))

    def draw(self, requests: Sequence[Request], rng: np.random.Generator) -> list[list[Variant]]:
        """For each request, independent (place, ref, alt) in left-aligned VCF form, never on or next to N.

        They are drawn with replacement. A channel that the regions lack is left out, with a warning.
        """
        groups = defaultdict(list)
        for index, request in enumerate(requests):
            groups[request.kind, request.span].append(index)
        drawn: list[list[Variant]] = [[] for _ in requests]
        for (kind, span), members in groups.items():
            variants = iter(self._draw_together(kind, span, [requests[index] for index in members], rng))
            for index in members:
                drawn[index] = list(islice(variants, requests[index].count))
        return drawn

    def _mix(self, kind: str, signatures: Mapping[str, float]) -> np.ndarray:
        key = kind, tuple(signatures.items())
        if key not in self._mixes:
            self._mixes[key] = self._processes.mix(kind, signatures)
        return self._mixes[key]

    def _draw_together(
        self, kind: str, span: Span, requests: Sequence[Request], rng: np.random.Generator
    ) -> list[Variant]:
        absent = self._absent.setdefault((kind, span), np.zeros(len(CHANNELS[kind]), bool))
        known_absent = absent.copy()
        owners = np.repeat(np.arange(len(requests)), [request.count for request in requests])
        variants: list[Variant] = [(0, b"", b"")] * len(owners)
        waiting = np.arange(len(owners))
        while len(waiting):
            counts = np.bincount(owners[waiting], minlength=len(requests)).tolist()
            channels = np.concatenate(
                [
                    self._draw_channels(request, count, absent, rng)
                    for request, count in zip(requests, counts, strict=True)
                    if count
                ]
            )
            for family, members, sites in self._sites(kind, span, channels, rng):
                own = family.numbers.searchsorted(channels[members])
                found = sites >= 0
                absent[family.numbers[np.isin(family.motif_of, family.motif_of[own[~found]])]] = True
                spelled = family.spell(self._reference, sites[found], own[found], rng)
                for index, variant in zip(waiting[members[found]].tolist(), spelled, strict=True):
                    variants[index] = variant
            waiting = waiting[absent[channels]]
        self._warn(requests, absent & ~known_absent)
        return variants

    def _draw_channels(
        self, request: Request, count: int, absent: np.ndarray, rng: np.random.Generator
    ) -> np.ndarray:
        shares = np.cumsum(self._mix(request.kind, request.signatures) * ~absent)
        if not shares[-1]:
            raise InputError(
                f"no site in {self._where(request.span)} fits {request.kind} of "
                f"{', '.join(request.signatures) or 'any context'}; "
                "choose a wider region with known bases, or other signatures"
            )
        return np.searchsorted(shares, rng.random(count) * shares[-1], side="right")

    def _sites(
        self, kind: str, span: Span, channels: np.ndarray, rng: np.random.Generator
    ) -> Iterator[tuple[Family, np.ndarray, np.ndarray]]:
        """For each family, which of the draws are its, and a site for each of them, or -1."""
        if span not in self._territories:
            landscape = self._landscape if span is None else self._landscape.within(*span)
            self._territories[span] = Territory(self._reference, landscape, may_hold=span is None)
        needs, orders = {}, []
        for family in families(kind):
            members = np.flatnonzero(np.isin(channels, family.numbers))
            if len(members):
                if (span, family) not in self._supplies:
                    self._supplies[span, family] = SiteSupply(self._territories[span], family)
                motifs = family.motif_of[family.numbers.searchsorted(channels[members])]
                needs[self._supplies[span, family]] = np.bincount(motifs, minlength=family.motif_count)
                orders.append((family, members, motifs))
        stock(self._territories[span], needs, rng)
        for (family, members, motifs), (supply, need) in zip(orders, needs.items(), strict=True):
            sites = np.full(len(members), -1)
            for motif, taken in enumerate(supply.take(need, rng)):
                if len(taken):
                    sites[motifs == motif] = taken
            yield family, members, sites

    def _warn(self, requests: Sequence[Request], absent: np.ndarray) -> None:
        if not absent.any():
            return
        kind, _, _, span = requests[0]
        mixes = np.array([self._mix(kind, request.signatures) for request in requests])
        names = [CHANNELS[kind][index] for index in np.flatnonzero(absent & mixes.any(axis=0))]
        log.warning(
            "no site in %s fits %s%s; other channels take the place of up to %.2g%% of an event's %s",
            self._where(span),
            ", ".join(names[:5]),
            f" and {len(names) - 5} more" if len(names) > 5 else "",
            100 * (mixes @ absent).max(),
            kind,
        )

    def _where(self, span: Span) -> str:
        return (
            "the regions" if span is None else f"the regions at {self._reference.contigs.region_text(*span)}"
        )
