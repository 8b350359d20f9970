"""The whole truth folder, and the record of the run."""

import json
import platform
import re
from collections import defaultdict
from pathlib import Path
from typing import Any

import numpy as np
import pysam

from clonesmith import __version__
from clonesmith.formats.clones import Clones, write_clones
from clonesmith.formats.genome import POSITION_MASK
from clonesmith.formats.run_record import FORMAT_VERSION
from clonesmith.simulate.edits import Counts
from clonesmith.simulate.truth.copy_number import write_copy_number
from clonesmith.simulate.truth.events import EventLog, resolved_design
from clonesmith.simulate.truth.junctions import write_bedpe, write_breakends
from clonesmith.simulate.truth.variants import write_germline, write_scoring_truth, write_somatic
from clonesmith.tumour.budget import Budget
from clonesmith.tumour.expected import expected_junctions, expected_variants
from clonesmith.tumour.model import Tumour


def write_truth(folder: Path, tumour: Tumour, budget: Budget, counts: Counts) -> None:
    """Everything but run.json, which needs the checksums of the reads."""
    folder.mkdir(exist_ok=True)
    variants, junctions = expected_variants(tumour), expected_junctions(tumour)
    write_somatic(folder / "somatic.vcf.gz", tumour, variants, counts)
    write_germline(folder / "germline.vcf.gz", tumour.host, "donor")
    write_bedpe(folder / "structural.bedpe", tumour, junctions, counts)
    write_breakends(folder / "structural.vcf.gz", tumour, junctions, counts)
    write_copy_number(folder, tumour, budget)
    write_scoring_truth(folder, tumour, counts)
    EventLog(tumour, budget, counts, variants, junctions).write(folder / "events.tsv")
    parents = {clone.name: clone.parent for clone in tumour.design.clones}
    write_clones(folder / "clones.tsv", Clones(parents, tumour.design.prevalences()))
    (folder / "tree.nwk").write_text(_newick(tumour), encoding="utf-8")
    with open(folder / "regions.bed", "w", encoding="utf-8") as bed:
        for start, end in tumour.host.regions.tolist():
            bed.write(
                f"{tumour.host.contigs.locate(start)[0]}\t{start & POSITION_MASK}\t{end & POSITION_MASK}\n"
            )


def _newick(tumour: Tumour) -> str:
    """The clones, under an unnamed root that stands for the normal cell."""
    children: dict[str | None, list[str]] = defaultdict(list)
    for index in reversed(tumour.clones.preorder[:-1]):
        clone = tumour.design.clones[index]
        name = (
            clone.name
            if re.fullmatch(r"[\w.-]+", clone.name)
            else "'{}'".format(clone.name.replace("'", "''"))
        )
        below = children.pop(clone.name, None)
        children[clone.parent].append(f"({','.join(reversed(below))}){name}" if below else name)
    return f"({','.join(reversed(children[None]))});\n"


def write_run_record(folder: Path, tumour: Tumour, budget: Budget, facts: dict[str, Any]) -> None:
    """`facts` has the command, the inputs, and each sample's file and checksum under `samples`."""
    depths = (budget.depths * budget.fraction).tolist()
    record = {
        "format_version": FORMAT_VERSION,
        "versions": {
            "clonesmith": __version__,
            "python": platform.python_version(),
            "numpy": np.__version__,
            "pysam": pysam.__version__,
        },
        "seed": tumour.design.seed,
        "sex": tumour.host.sex,
        "depth_fraction": budget.fraction,
        "donor_depth": budget.supply.depth,
        **facts,
        "samples": {
            name: facts["samples"][name] | {"depth": depth}
            for name, depth in zip(tumour.samples, depths, strict=True)
        },
        "spectrum": tumour.spectrum,
        "design": resolved_design(tumour, budget),
    }
    lines = (f"  {json.dumps(key)}: {json.dumps(value)}" for key, value in record.items())
    (folder / "run.json").write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="utf-8")
