"""The copy-number states of a truth folder's cancer cells, read from its tables alone."""

from collections import Counter, defaultdict

from recounting import table


def states_at(truth, places):
    """(contig, position) -> (major, minor) -> the share of the cancer cells in that state."""
    clones = [row for row in table(truth / "clones.tsv") if row["sample"] == "tumour"]
    own = Counter()
    for row in clones:
        own[row["clone"]] += float(row["prevalence"])
        own[row["parent"]] -= float(row["prevalence"])
    purity, rows = -own[""], defaultdict(list)
    for row in table(truth / "copy_number.tsv"):
        state = tuple(sorted((int(row["hap1"]), int(row["hap2"])), reverse=True))
        rows[row["contig"]].append((int(row["start"]), int(row["end"]), state, own[row["clone"]] / purity))
    found = {place: defaultdict(float) for place in places}
    for (contig, position), states in found.items():
        for start, end, state, share in rows[contig]:
            if start <= position <= end:
                states[state] += share
    return {place: dict(states) for place, states in found.items()}
