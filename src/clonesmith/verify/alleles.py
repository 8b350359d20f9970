"""Fragments by allele at somatic substitutions and germline hets, and the two kinds on one fragment."""

from dataclasses import dataclass

import numpy as np

from clonesmith.reads._records import number_groups
from clonesmith.verify.bases import Pileup
from clonesmith.verify.truth import Truth

FIRST, SECOND, OTHER = range(3)  # ref and alt at a somatic site; haplotypes 1 and 2 at a het
_SITE, _NAME, _ALLELE, _QUALITY, _BESIDE_GAP = range(5)


@dataclass(frozen=True, slots=True)
class Sites:
    """Single bases to recount."""

    places: np.ndarray
    letters: np.ndarray  # (n, 2)

    def observe(self, pileup: Pileup) -> np.ndarray:
        """Rows of site, name hash, allele, quality, and whether a gap is near."""
        sites, names, letters, qualities, beside_gap = pileup.bases(self.places)
        alleles = np.select(list(letters == self.letters[sites].T), [FIRST, SECOND], OTHER)
        return np.stack([sites, names, alleles, qualities, beside_gap])[:, letters != ord("N")]


def somatic_sites(truth: Truth) -> tuple[np.ndarray, Sites]:
    """The rows of the variants that are substitutions, and the first base that each changes."""
    variants = truth.variants
    rows = np.flatnonzero(variants.growth == 0)
    letters = [(ord(variants.refs[row][0]), ord(variants.alts[row][0])) for row in rows.tolist()]
    return rows, Sites(variants.places[rows], np.array(letters, np.uint8).reshape(-1, 2))


class Tally:
    """Counts at one kind of site.

    Sites on one fragment are not independent trials. For each grouping of the sites, `crowding` sums, over a
    site's fragments, the number of sites of its group that each covers.
    """

    def __init__(self, sites: Sites, groupings: list[np.ndarray]) -> None:
        self.sites, self._groupings = sites, groupings
        self.alleles = np.zeros((len(sites.places), 3), np.int64)
        self.beside_gaps = np.zeros(len(sites.places), np.int64)  # of the FIRST allele
        self.crowding = np.zeros((len(groupings), len(sites.places)))

    @property
    def depth(self) -> np.ndarray:
        return self.alleles[:, FIRST] + self.alleles[:, SECOND]

    def add(self, seen: np.ndarray) -> np.ndarray:
        """Count each fragment once at a site, by its best base; returns the observations that counted."""
        sightings, firsts = number_groups(seen[_NAME] + seen[_SITE])
        rank, best = (
            seen[_QUALITY] * len(sightings) - np.arange(len(sightings)),
            np.full(len(firsts), -len(sightings)),
        )
        np.maximum.at(best, sightings, rank)
        seen = seen[:, rank == best[sightings]]
        np.add.at(self.alleles.ravel(), 3 * seen[_SITE] + seen[_ALLELE], 1)
        np.add.at(self.beside_gaps, seen[_SITE], seen[_BESIDE_GAP] * (seen[_ALLELE] == FIRST))
        seen = seen[:, seen[_ALLELE] != OTHER]
        for crowding, groups in zip(self.crowding, self._groupings, strict=True):
            members = number_groups(seen[_NAME] + groups[seen[_SITE]])[0]
            np.add.at(crowding, seen[_SITE], np.bincount(members)[members].astype(float))
        return seen


class AlleleCounts:
    """Adds up observations as they stream past in order of place."""

    def __init__(self, somatic: Tally, hets: Tally) -> None:
        self.somatic, self.hets = somatic, hets
        self.linked = np.zeros((len(somatic.alleles), 2, 2), np.int64)  # site, haplotype, ref or alt
        self._waiting = [np.empty((5, 0), np.int64)] * 2

    def add(self, somatic: np.ndarray, hets: np.ndarray, reached: int) -> None:
        """A fragment waits while a record that starts at `reached` or later could cover one of its sites."""
        tallies = (self.somatic, self.hets)
        seen = [np.hstack(parts) for parts in zip(self._waiting, (somatic, hets), strict=True)]
        unfinished = np.concatenate(
            [
                part[_NAME, tally.sites.places[part[_SITE]] >= reached]
                for tally, part in zip(tallies, seen, strict=True)
            ]
        )
        waits = [np.isin(part[_NAME], unfinished) for part in seen]
        self._waiting = [part[:, wait] for part, wait in zip(seen, waits, strict=True)]
        self._link(
            *(tally.add(part[:, ~wait]) for tally, part, wait in zip(tallies, seen, waits, strict=True))
        )

    def _link(self, somatic: np.ndarray, hets: np.ndarray) -> None:
        """Give each fragment the haplotype that most of its hets show."""
        fragments, firsts = number_groups(np.concatenate([hets[_NAME], somatic[_NAME]]))
        of_hets, of_somatic = np.split(fragments, [hets.shape[1]])
        votes = np.bincount(of_hets, 2 * hets[_ALLELE] - 1, len(firsts))[of_somatic]
        np.add.at(self.linked, (somatic[_SITE], (votes > 0).astype(int), somatic[_ALLELE]), votes != 0)
