"""The step that settles a tumour's truth, for every SNV that any caller found at any depth."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np

from clonesmith.errors import InputError
from clonesmith.formats import vcf_lines as vcf
from clonesmith.formats.clones import purities_of
from clonesmith.formats.contigs import ContigKey, is_autosome, key_for
from clonesmith.formats.copy_number import read_copy_number
from clonesmith.scoring.answers import Truth
from clonesmith.scoring.folders import read_truth
from clonesmith.scoring.simulated import read_simulated
from clonesmith.scoring.truth_files import Call, build_truth
from clonesmith.study.outcome import OK, read_outcome
from clonesmith.study.snvs import Key, read_snvs, respelled, single_bases
from clonesmith.study.tasks import Place, Settings, read_json, write_json
from clonesmith.tumour.design import TUMOUR

CALLS = "calls.json"
_FILE = "union.json"


@dataclass
class Known:
    """What is true of a tumour. `clones` has None for a false positive."""

    clones: dict[Key, str | None]
    parents: dict[str, str | None]
    prevalences: dict[str, dict[str, float]]
    purities: dict[str, float]
    ploidies: dict[str, float]
    has_tree: bool = True

    def write(self, folder: Path) -> None:
        write_json(
            folder / _FILE, vars(self) | {"clones": [[*site, clone] for site, clone in self.clones.items()]}
        )

    def truth_for(self, called: Sequence[Key]) -> Truth:
        """The truth for these SNVs in this order, followed by all the others."""
        order = dict.fromkeys(called) | self.clones
        truth = build_truth(
            [Call(*site, clone) for site, clone in order.items()], self.parents, self.prevalences
        )
        truth.parents = truth.parents if self.has_tree else None
        for sample, part in truth.samples.items():
            part.purity = self.purities[sample]
        return truth

    def effective_depth(self, depth: float) -> float:
        """The depth at which a pure diploid tumour has as many reads of each tumour copy; the samples' mean."""
        shares = [
            2 * purity / (purity * self.ploidies[sample] + 2 * (1 - purity))
            for sample, purity in self.purities.items()
        ]
        return depth * float(np.mean(shares))


def read_union(folder: Path) -> Known:
    fields = read_json(folder / _FILE)
    return Known(**fields | {"clones": {tuple(row[:4]): row[4] for row in fields["clones"]}})


def union_step(settings: Settings, place: Place, folder: Path) -> None:
    if real := settings["real"]:
        known = read_consensus(place.files / real["consensus"], real["ploidy"])
    else:
        known = _read_simulation(place.needs / settings["simulation"] / "truth")
    findable = set(known.clones)
    union: dict[Key, str | None] = {}
    rows = []
    for call in settings["calls"]:
        outcome = read_outcome(place.needs / call["task"])
        row = {"tumour": settings["tumour"], "depth": call["depth"], "snv_caller": call["snv_caller"]}
        if outcome.status == OK:
            sites = read_snvs(place.needs / call["task"]).sites
            clones = [known.clones.get(respelled(site)) for site in sites]
            union.update(zip(sites, clones, strict=True))
            row |= _error_rates(
                len(sites), clones.count(None), len(findable - set(map(respelled, sites))), len(findable)
            )
        rows.append(row | asdict(outcome))
    sites = sorted(union)
    if settings["max_snvs"] and len(sites) > settings["max_snvs"]:
        kept = np.random.default_rng(settings["seed"]).permutation(len(sites))[: settings["max_snvs"]]
        sites = [sites[index] for index in sorted(kept)]
    known.clones = {site: union[site] for site in sites}
    known.write(folder)
    write_json(folder / CALLS, rows)


def _error_rates(called: int, false: int, missed: int, true: int) -> dict[str, float | None]:
    return {
        "calls": called,
        "true_snvs": true,
        "false_positives": false,
        "false_negatives": missed,
        "false_positive_share": false / called if called else None,
        "false_negative_share": missed / true if true else None,
    }


def _read_simulation(folder: Path) -> Known:
    simulated = read_simulated(folder)
    clones: dict[Key, str | None] = {
        respelled(snv): presence.clone
        for site, presence in simulated.variants
        if len(site.ref) == 1 and presence.within(simulated.prevalences)[0] > 0
        for snv in single_bases(site, simulated.key)
    }
    purities = purities_of(simulated.parents, simulated.prevalences)
    ploidies = {name: mean_ploidy(folder / f"battenberg.{name}.txt", simulated.key) for name in purities}
    return Known(clones, simulated.parents, simulated.prevalences, purities, ploidies)


def mean_ploidy(path: Path, key: ContigKey) -> float:
    """Over the autosomal bases of a Battenberg table."""
    segments = read_copy_number(path).segments
    segments = segments[segments["contig"].map(key).map(is_autosome).astype(bool)]
    if segments.empty:
        raise InputError(
            "a study leaves out the sex chromosomes, and its genome has no other; give an autosome"
        )
    second = (segments["major2"] + segments["minor2"]).fillna(0)
    copies = segments["total"] * segments["fraction"] + second * (1 - segments["fraction"])
    return float(np.average(copies, weights=segments["end"] - segments["start"] + 1))


def read_consensus(folder: Path, ploidy: float = 2) -> Known:
    """A real tumour's agreed answer, as SMC-Het truth files for one sample. The tree may be left out."""
    truth = read_truth(folder)
    part = next(iter(truth.samples.values()))
    if len(truth.samples) > 1 or part.purity is None or part.prevalences is None or truth.clusters is None:
        raise InputError(
            f"{folder.resolve()} needs one sample's truth.1A.txt, truth.1C.txt, truth.2A.txt and "
            "truth.scoring.vcf to be a consensus; add them"
        )
    assert isinstance(truth.sites, Path) and truth.real is not None
    numbered = truth.parents is not None  # else the clusters were renumbered, and their names are their ids
    ids = [str(n + 1) if numbered else truth.names[n] for n in truth.clusters.tolist()]
    shares = {str(n): share for n, share in enumerate(part.prevalences.tolist(), 1)}
    if unknown := set(ids) - shares.keys():
        raise InputError(f"{folder.resolve()}: cluster {min(unknown)} of 2A is not in 1C; add its prevalence")
    records = (
        fields for (_, fields), real in zip(vcf.read_records(truth.sites), truth.real, strict=True) if real
    )
    sites = [(f[vcf.CHROM], int(f[vcf.POS]), f[vcf.REF].upper(), f[vcf.ALT].upper()) for f in records]
    key = key_for([*vcf.read_header(truth.sites).contigs, *(site[0] for site in sites)])
    above = [-1] * len(shares) if truth.parents is None else truth.parents.tolist()
    return Known(
        {respelled(site): clone for site, clone in zip(sites, ids, strict=True) if is_autosome(key(site[0]))},
        {str(n): str(parent + 1) if parent >= 0 else None for n, parent in enumerate(above, 1)},
        {TUMOUR: shares},
        {TUMOUR: part.purity},
        {TUMOUR: ploidy},
        numbered,
    )
