"""Finding random sites that have a motif, without indexing the genome.

Places are drawn from the landscape and sorted into motifs until each has enough, which is exact and reads
only what is drawn. A motif too rare for that is searched for base by base.
"""

from collections.abc import Iterator, Mapping

import numpy as np

from clonesmith.formats.intervals import merge, total_length
from clonesmith.formats.reference import Reference
from clonesmith.tumour.landscape import Landscape, counting
from clonesmith.tumour.motifs import DETAIL_BITS, FLANK, Family

_LONGEST_PIECE = 1 << 20
_WORTH_SKIPPING = 2_000  # bases between two places; fewer are quicker to read through
_COST_OF_A_SEEK = 10_000  # in bases read
_MOST_HELD = 1 << 26
_FIRST_TRIES = 100
_MOST_FIRST_TRIES = 30_000
_SEARCH_TILE = 1 << 13
_SEARCH_BATCH = 1 << 18
_THOROUGH_SEARCH = 8_000_000  # bases; a motif not seen in as many, from all over the regions, is absent
_AMPLE_CHOICE, _LEAST_CHOICE = 20, 4  # sites found for each one needed, before and after a thorough search
_NO_SITES = np.empty(0, np.int64)


class Territory:
    """A landscape with the reference's bases under it. With `may_hold`, a small one read often stays in memory."""

    def __init__(self, reference: Reference, landscape: Landscape, *, may_hold: bool = False) -> None:
        self.reference = reference
        self.landscape = landscape.split(_LONGEST_PIECE)
        self.size = int(landscape.widths.sum())
        self._gapless = False
        self._may_hold = may_hold
        self._readings = 0.0  # the cost so far, in readings of all of it
        self._held: tuple[np.ndarray, np.ndarray, np.ndarray] | None = None

    def read(self, places: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The bases around sorted places, joined, and each place's index in them."""
        if self._may_hold and self._readings >= 1:
            everything = self._around(self.landscape.pieces[:, 0], self.landscape.pieces[:, 1])
            if total_length(everything) <= _MOST_HELD:
                self._held = self._fetch(everything)
            self._may_hold = False
        if self._held is None:
            spans = self._around(places, places + 1)
            self._readings += min(1, (total_length(spans) + len(spans) * _COST_OF_A_SEEK) / self.size)
        bases, starts, shifts = self._held or self._fetch(spans)
        counts = np.diff(np.searchsorted(places, starts), append=len(places))
        return bases, places + np.repeat(shifts, counts)

    @staticmethod
    def _around(starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
        """Sorted stretches with their flanks, joined where they are near each other."""
        apart = starts[1:] - ends[:-1] > _WORTH_SKIPPING
        return np.column_stack([starts[np.append(True, apart)] - 1, ends[np.append(apart, True)] + FLANK])

    def _fetch(self, spans: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The spans' bases, joined; where each starts; and what turns its places into indexes."""
        starts, ends = spans.T
        bases = b"".join(map(self.reference.fetch_once, starts.tolist(), ends.tolist(), strict=True))
        return np.frombuffer(bases, np.uint8), starts, np.cumsum(ends - starts) - ends

    def drop_gaps(self) -> bool:
        """Leave runs of N out of the landscape, which takes a reading of all of it; False if done before."""
        if self._gapless:
            return False
        gaps = []
        for start, end in merge(self.landscape.pieces).tolist():
            for first in range(start, end, _LONGEST_PIECE):
                bases = self.reference.fetch_once(first, min(first + _LONGEST_PIECE, end))
                unknown = np.frombuffer(bases, np.uint8) == ord("N")
                gaps.append(first + np.flatnonzero(np.diff(unknown, prepend=False, append=False)))
        bins = merge(np.concatenate(gaps))
        self.landscape = self.landscape.scaled(bins, np.zeros(len(bins)), 1)
        self.size, self._gapless = int(self.landscape.widths.sum()), True
        return True


class SiteSupply:
    """One family's sites in one territory. What a call finds and does not use is kept for the next."""

    def __init__(self, territory: Territory, family: Family) -> None:
        self._territory, self._family = territory, family
        self._spare = [_NO_SITES] * family.motif_count
        self._tries = 0
        self._hits = np.zeros(family.motif_count)
        self._keep = np.zeros(family.motif_count + 1)  # the share of each motif's hits worth keeping
        self._found: list[tuple[np.ndarray, np.ndarray]] = []
        self._searched: dict[int, np.ndarray] = {}
        self._searched_all: set[int] = set()

    def take(self, needs: np.ndarray, rng: np.random.Generator) -> list[np.ndarray]:
        """After `stock`: so many independent sites of each motif, or none of one that the territory lacks."""
        rare = self._rare() & (needs > [len(spare) for spare in self._spare])
        self._search(needs * rare, rng)
        taken = []
        for motif, need in enumerate(needs.tolist()):
            if rare[motif]:
                taken.append(self._choose(self._searched[motif], need, rng))
            else:
                taken.append(self._spare[motif][:need])
                self._spare[motif] = self._spare[motif][need:]
        return taken

    def _rare(self) -> np.ndarray:
        patience = min(self._family.rarest, 4 * self._territory.size)
        if not patience:
            return np.ones(len(self._hits), bool)
        return (self._hits + 2) * patience <= self._tries

    def plan(self, needs: np.ndarray) -> int:
        """How many more random places to examine."""
        short = (needs - [len(spare) for spare in self._spare]).clip(0) * ~self._rare()
        if not short.any():
            return 0
        # Each round may read the whole genome, so it errs towards being the last.
        wanted = short + 2 * np.sqrt(short) + 2 * (short > 0)
        if self._tries:
            pessimistic = np.maximum(self._hits - 2 * np.sqrt(self._hits), self._hits / 3)
            if pessimistic[short > 0].all():
                count = int(self._tries * (wanted[short > 0] / pessimistic[short > 0]).max())
                count = min(count, self._tries * int(self._hits[short > 0].min()) ** 2)
            else:
                count = 2 * self._tries
        else:
            count = min(_FIRST_TRIES + 20 * int(short.sum()), _MOST_FIRST_TRIES)
        count = max(count, _FIRST_TRIES)
        expected = count * self._hits / max(self._tries, 1)
        self._keep = np.append((2 * wanted + 50) / (expected + 1), 0)
        return count

    def examine(
        self, places: np.ndarray, bases: np.ndarray, at: np.ndarray, rng: np.random.Generator
    ) -> None:
        found, details = self._family.recognise(bases, at, self._propose(len(at), rng))
        self._tries += len(found)
        self._hits += np.bincount(found, minlength=len(self._keep))[:-1]
        kept = np.flatnonzero(rng.random(len(found)) < self._keep.take(found))
        self._found.append((places[kept] << DETAIL_BITS | details[kept], found[kept]))

    def shelve(self, rng: np.random.Generator, *, forget_rates: bool) -> None:
        """End a round. Its sites came in the genome's order, so they are shuffled."""
        if forget_rates:
            self._tries, self._hits[:] = 0, 0
        if self._found:
            sites, motifs = map(np.concatenate, zip(*self._found, strict=True))
            for motif, spare in enumerate(self._spare):
                self._spare[motif] = np.append(spare, rng.permutation(sites[motifs == motif]))
            self._found = []

    def _propose(self, count: int, rng: np.random.Generator) -> np.ndarray:
        if len(self._family.details) == 1:
            return np.broadcast_to(self._family.details, count)
        return rng.choice(self._family.details, count, p=self._family.chances)

    def _search(self, needs: np.ndarray, rng: np.random.Generator) -> None:
        """List the sites of the rare motifs in random tiles, until each needed one has enough to choose from."""
        if all(
            motif in self._searched_all or len(self._searched.get(motif, ())) >= _LEAST_CHOICE * needs[motif]
            for motif in np.flatnonzero(needs).tolist()
        ):
            return
        rare = np.append(self._rare(), False)
        sites, motifs = [_NO_SITES], [_NO_SITES]
        counts = np.zeros(len(needs), np.int64)
        searched = 0
        for places in self._tiles(rng):
            bases, at = self._territory.read(places)
            for detail in self._family.searched:
                found, details = self._family.recognise(bases, at, np.broadcast_to(detail, len(at)))
                kept = np.flatnonzero(rare.take(found))
                sites.append(places[kept] << DETAIL_BITS | details[kept])
                motifs.append(found[kept])
                counts += np.bincount(found[kept], minlength=len(needs))
            searched += len(places)
            if searched < _THOROUGH_SEARCH:
                # A few tiles would gather the variants in a few places, whatever the landscape.
                if searched >= _THOROUGH_SEARCH // 4 and (counts >= _AMPLE_CHOICE * needs).all():
                    break
            elif ((counts == 0) | (counts >= _LEAST_CHOICE * needs)).all():
                break
        all_sites, all_motifs = np.concatenate(sites), np.concatenate(motifs)
        for motif in np.flatnonzero(rare).tolist():
            self._searched[motif] = all_sites[all_motifs == motif]
            if searched == self._territory.size or (searched >= _THOROUGH_SEARCH and not counts[motif]):
                self._searched_all.add(motif)

    def _tiles(self, rng: np.random.Generator) -> Iterator[np.ndarray]:
        """Every place once, in batches of tiles from all over the territory."""
        tiles = merge(self._territory.landscape.pieces)
        tiles = rng.permutation(Landscape(tiles, np.ones(len(tiles))).split(_SEARCH_TILE).pieces)
        batches = np.cumsum(tiles[:, 1] - tiles[:, 0]) // _SEARCH_BATCH
        for batch in np.split(tiles, np.flatnonzero(np.diff(batches)) + 1):
            if len(batch):
                starts, ends = np.sort(batch, axis=0).T
                yield np.repeat(starts, ends - starts) + counting(ends - starts)

    def _choose(self, sites: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
        if not len(sites):
            return sites
        rates = self._territory.landscape.rates_at(sites >> DETAIL_BITS)
        return rng.choice(sites, count, p=rates / rates.sum())


def stock(territory: Territory, needs: Mapping[SiteSupply, np.ndarray], rng: np.random.Generator) -> None:
    """Try random places until the supplies hold their common motifs. They share each pass over the genome."""
    while (counts := np.array([supply.plan(need) for supply, need in needs.items()])).any():
        in_gaps = 0
        for places in territory.landscape.sample(counts.sum(), rng):
            bases, at = territory.read(places)
            in_gaps += int(np.count_nonzero(bases.take(at) == ord("N")))
            owners = rng.choice(len(counts), len(at), p=counts / counts.sum()) if len(counts) > 1 else None
            for number, supply in enumerate(needs):
                own = slice(None) if owners is None else owners == number
                if len(at[own]):
                    supply.examine(places[own], bases, at[own], rng)
        narrowed = in_gaps > 0.75 * counts.sum() and territory.drop_gaps()
        for supply in needs:
            supply.shelve(rng, forget_rates=narrowed)
