"""The results of subclonal reconstruction methods, as each writes them."""

import json
import logging
import re
import zipfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from clonesmith.errors import InputError
from clonesmith.formats.tables import (
    find_header,
    fold,
    label_key,
    numbers,
    read_table,
    refuse_rows,
    whole_numbers,
)
from clonesmith.formats.text import open_text

log = logging.getLogger(__name__)

_REQUIRED = {
    "mutation": ("mutation_id", "variant", "variant_id", "snv", "id"),
    "cluster": ("clone_id", "cluster_id", "clone"),  # PhyClone's clones join several of its input clusters
}
_OPTIONAL = {
    "sample": ("sample_id", "sample_name"),
    "ccf": ("cancer_cell_fraction",),
    "cellular_prevalence": (),
    "prevalence": ("cp",),
    "clonal_prev": (),
}
_MISSING = ("", "NA", "NaN", "nan")
_UNASSIGNED = (*_MISSING, "-1")
_DPCLUST = re.compile(
    r"(.*?)(bestClusterInfo\.txt|bestConsensusAssignments\.bed|mutationClusterLikelihoods\.bed)(\.gz)?"
)
_PHYLOWGS = re.compile(r"(.*?)(summ\.json|muts\.json|mutass\.zip)(\.gz)?")


@dataclass(slots=True)
class Reconstruction:
    """A method's clusters, keyed by its own names for mutations, clusters and samples."""

    mutations: Sequence[str]
    clusters: Sequence[str | None]  # of each mutation; None if the method did not place it
    levels: Mapping[str, Mapping[str, float]] = field(default_factory=dict)  # sample -> cluster -> level
    levels_are_ccf: bool = True  # shares of the cancer cells, or else of all cells
    parents: Mapping[str, str | None] | None = None
    purities: Mapping[str, float] | None = None  # the method's own estimate, by sample
    memberships: np.ndarray | None = None  # mutations x clusters, in any order of clusters
    source: str = "the reconstruction"


def read_reconstruction(path: Path, tree: Path | None = None) -> Reconstruction:
    """Read PyClone-VI's, PhyClone's or a plain table, or any one of DPClust's or PhyloWGS's result files."""
    path.stat()  # a missing file is reported under the name that was given
    if match := _DPCLUST.fullmatch(path.name):
        result = _read_dpclust(path.parent, match[1])
    elif match := _PHYLOWGS.fullmatch(path.name):
        result = _read_phylowgs(path.parent, match[1])
    else:
        result = _read_table(path)
        if tree is None and "clonal_prev" in find_header(path, _REQUIRED, _OPTIONAL).positions:
            tree = _phyclone_tree(path)
    result.source = str(path)
    if tree is not None:
        from clonesmith.formats.newick import read_newick

        result.parents = read_newick(tree)
        absent = {cluster for cluster in result.clusters if cluster is not None} - result.parents.keys()
        if absent:
            raise InputError(f"{tree} has no node named {min(absent)!r}, a cluster of {path}; name every one")
    return result


def _phyclone_tree(table: Path) -> Path | None:
    trees = [table.with_suffix(".nwk")]
    if not trees[0].is_file():
        trees = list(table.parent.glob("*.nwk"))
    if len(trees) != 1 or (table.parent / "clones.tsv").exists():  # a truth's tree is not the method's
        log.info("give PhyClone's tree with --tree to score 3A")
        return None
    log.info("using the tree in %s", trees[0])
    return trees[0]


def _read_table(path: Path) -> Reconstruction:
    table = read_table(path, _REQUIRED, _OPTIONAL)
    if table.empty:
        raise InputError(f"{path} has a header but no mutations; check that the method finished")
    refuse_rows(path, table["mutation"], table["mutation"] == "", "which names nothing; fill it in")
    table["cluster"] = _cluster_names(table["cluster"])
    placed = table.drop_duplicates(["mutation", "cluster"])
    again = placed["mutation"].duplicated()
    if again.any():
        line = again.idxmax()
        raise InputError(
            f"{path}, line {line}: {placed['mutation'][line]} is in a second cluster; give each mutation one"
        )
    result = Reconstruction(placed["mutation"].tolist(), _placed(placed["cluster"]))
    # PyClone and PyClone-VI say `cellular_prevalence`, but mean the share of the cancer cells.
    column = next((name for name in ("ccf", "cellular_prevalence", "prevalence") if name in table), None)
    if column is not None:
        table = table[~table["cluster"].isin(_UNASSIGNED)]
        samples = _one_spelling(table["sample"]) if "sample" in table else pd.Series("", table.index)
        means = _levels(path, table[column]).groupby([samples, table["cluster"]], sort=False).mean()
        levels: dict[str, dict[str, float]] = {}
        for (sample, cluster), level in means.items():
            levels.setdefault(sample, {})[cluster] = level
        result.levels, result.levels_are_ccf = levels, column != "prevalence"
    return result


def _one_spelling(column: pd.Series) -> pd.Series:
    first: dict[str, str] = {}
    return column.map({name: first.setdefault(label_key(name), name) for name in column.unique()})


def _cluster_names(column: pd.Series) -> pd.Series:
    """A column with gaps is saved by pandas as 1.0, 2.0."""
    return column.map({name: re.sub(r"^(-?\d+)\.0$", r"\1", name) for name in column.unique()})


def _placed(clusters: pd.Series) -> list[str | None]:
    return [None if cluster in _UNASSIGNED else cluster for cluster in clusters.tolist()]


def _levels(path: Path, column: pd.Series) -> pd.Series:
    """An estimate of a CCF may pass 1, but not by as much as a percentage does."""
    values = numbers(path, column)
    wrong = (values < 0) | (values > 5)
    if wrong.any():
        line = wrong.idxmax()
        raise InputError(f"{path}, line {line}: {column.name} is {column[line]}; give a fraction from 0 to 1")
    return values


def _beside(folder: Path, name: str) -> Path:
    return folder / f"{name}.gz" if (folder / f"{name}.gz").exists() else folder / name


def _read_dpclust(folder: Path, prefix: str) -> Reconstruction:
    def sites(table: pd.DataFrame) -> list[str]:
        return (table["chr"] + ":" + whole_numbers(path, table["end"]).astype(str)).tolist()

    path = _beside(folder, f"{prefix}bestConsensusAssignments.bed")
    table = read_table(path, {"chr": (), "end": (), "cluster": ()})
    result = Reconstruction(sites(table), _placed(_cluster_names(table["cluster"])))

    path = _beside(folder, f"{prefix}bestClusterInfo.txt")
    table = read_table(path, {"cluster.no": ()}, others=True)
    names = _cluster_names(table.pop("cluster.no"))
    result.levels = {
        sample: dict(zip(names, _levels(path, table[sample]), strict=True))
        for sample in table
        if sample and "mutations" not in fold(sample)
    }

    path = _beside(folder, f"{prefix}mutationClusterLikelihoods.bed")
    if path.exists():
        table = read_table(path, {"chr": (), "end": ()}, others=True)
        columns = [
            numbers(path, table[name], blank=_MISSING) for name in table if "probcluster" in fold(name)
        ]
        if not columns or any((column < 0).any() for column in columns):
            raise InputError(f"{path} needs probabilities in columns prob.cluster.1, ...; mend or remove it")
        # This file lacks the mutations that DPClust removed.
        likelihoods = pd.concat(columns, axis=1).set_axis(sites(table))
        likelihoods = likelihoods[~likelihoods.index.duplicated()]
        result.memberships = likelihoods.reindex(result.mutations).fillna(0).to_numpy()
    return result


def _read_phylowgs(folder: Path, prefix: str) -> Reconstruction:
    """The sampled tree with the highest likelihood."""
    path = _beside(folder, f"{prefix}summ.json")
    try:
        summary = _read_json(path)
        index, tree = max(summary["trees"].items(), key=lambda item: item[1]["llh"])
        shares = {node: about["cellular_prevalence"] for node, about in tree["populations"].items()}
        parents: dict[str, str | None] = {"0": None}  # the normal cell, which has no mutations
        parents |= {str(child): node for node, children in tree["structure"].items() for child in children}
        samples = summary.get("params", {}).get("samples") or [f"#{n}" for n in range(len(shares["0"]))]
        levels = {sample: {node: shares[node][n] for node in parents} for n, sample in enumerate(samples)}
        path = _beside(folder, f"{prefix}muts.json")
        names = {ssm: about["name"] for ssm, about in _read_json(path)["ssms"].items() if "name" in about}
        if not names:
            raise InputError(f"{path} has no names of SSMs; run write_results.py with --include-ssm-names")
        path = folder / f"{prefix}mutass.zip"
        with zipfile.ZipFile(path) as archive:
            assigned = json.loads(archive.read(f"{index}.json"))["mut_assignments"]
        placed = {ssm: node for node, members in assigned.items() for ssm in members["ssms"]}
    except (ValueError, LookupError, TypeError, AttributeError, zipfile.BadZipFile) as error:
        raise InputError(
            f"{path} is not as PhyloWGS writes it ({error}); run write_results.py again"
        ) from error
    roots = [node for node, parent in parents.items() if parent == "0"]
    purities = {sample: min(1.0, sum(level[root] for root in roots)) for sample, level in levels.items()}
    clusters = [placed.get(ssm) for ssm in names]
    return Reconstruction(list(names.values()), clusters, levels, False, parents, purities)


def _read_json(path: Path) -> Any:
    with open_text(path) as text:
        return json.load(text)
