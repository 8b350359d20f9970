"""Write true_clusters.tsv as DPClust and PhyloWGS would report it. make.sh runs this."""

import json
import zipfile
from pathlib import Path

PURITY = 0.8
rows = [line.split("\t") for line in Path("true_clusters.tsv").read_text().splitlines()[1:]]
clusters = {site: cluster for site, cluster, _ in rows}
ccfs = dict(sorted((cluster, float(ccf)) for _, cluster, ccf in rows))


def write_table(name, header, lines):
    Path(name).write_text("".join("\t".join(map(str, line)) + "\n" for line in [header.split(), *lines]))


def interval(site):
    contig, position = site.split(":")
    return contig, int(position) - 1, position


write_table(
    "bestClusterInfo.txt",
    "cluster.no location no.of.mutations",
    [(cluster, ccf, list(clusters.values()).count(cluster)) for cluster, ccf in ccfs.items()],
)
write_table(
    "bestConsensusAssignments.bed",
    "chr start end cluster likelihood",
    [(*interval(site), cluster, 1) for site, cluster in clusters.items()],
)
write_table(
    "mutationClusterLikelihoods.bed",
    "chr start end prob.cluster.1 prob.cluster.2 most.likely.cluster",
    [(*interval(site), *(int(own == one) for one in ccfs), own) for site, own in clusters.items()],
)

shares = {"0": 1} | {cluster: round(ccf * PURITY, 6) for cluster, ccf in ccfs.items()}
populations = {cluster: {"cellular_prevalence": [share]} for cluster, share in shares.items()}
tree = {"llh": -50, "populations": populations, "structure": {"0": [1], "1": [2]}}
ssms = {site: f"s{number}" for number, site in enumerate(clusters)}
members = {cluster: {"ssms": [ssms[site] for site in ssms if clusters[site] == cluster]} for cluster in ccfs}
Path("summ.json").write_text(json.dumps({"trees": {"0": tree}}) + "\n")
names = {ssm: {"name": site.replace(":", "_")} for site, ssm in ssms.items()}
Path("muts.json").write_text(json.dumps({"ssms": names}) + "\n")
with zipfile.ZipFile("mutass.zip", "w") as archive:
    archive.writestr(zipfile.ZipInfo("0.json"), json.dumps({"mut_assignments": members}))
