"""The processes that run one command for each row, against the command line. One engine run has them all."""

import json
import re
import shutil
from dataclasses import asdict

import pytest
from pipeline_runs import (
    DATA,
    DONOR,
    PIPELINE,
    ROOT,
    assert_same_files,
    copy_of,
    options_of,
    run,
    write_sheet,
)

from clonesmith.cli.sheet_columns import COMMANDS, sheet_columns
from clonesmith.pipeline.sheet import read_sheet

READS = {name: DONOR[name] for name in ("bam", "vcf", "reference")}
# Paths start at the folder of a finished tumour.
ROWS = {
    "demo": {"seed": 2},
    "make-donor": {"genome_size": 20_000, "depth": 5, "sex": "male"},
    "metrics": {"noise": 0.2},
    "phase": READS,
    "prepare": READS,
    "reconstruct": {"input": ROOT / "galaxy_tools/test-data/counts.tsv"},
    "score-calls": {"truth": "truth", "vcf": "truth/somatic.vcf.gz"},
    "simulate-whole": {"design": DATA / "design.yaml", **DONOR, "format": "fastq"},
    "spike": {"variants": "truth/somatic.vcf.gz", **DONOR, "vaf": 0.2, "depth": 20},
    "thin-vcf": {"vcf": "truth/somatic.vcf.gz", "count": 9},
    "verify": {"folder": "."},
}
OUTPUTS = {"phase": "phased.vcf.gz", "prepare": "prepared.donor", "thin-vcf": "thinned.vcf.gz"}
ENTRY = """
def rowOf(name) {
    def sheet = file("${params.input}/${name}.json")
    return Staging.staged(Sheet.checkFiles(sheet, Text.parseJson(sheet.text)).rows.first())
}
"""


@pytest.fixture(scope="module")
def ran(strict, tmp_path_factory, by_hand, translocation):
    folder = tmp_path_factory.mktemp("commands")
    tumour = shutil.copytree(by_hand(translocation), folder / "tumour")
    for workflow, row in ROWS.items():
        sheet = read_sheet(
            write_sheet(folder / "sheet.csv", {"id": workflow, **row}), sheet_columns(workflow)
        )
        assert not sheet.faults + sheet.rows[0].faults
        (tumour / f"{workflow}.json").write_text(json.dumps(asdict(sheet)))
    project = copy_of(PIPELINE, folder / "project")
    text = (project / "workflows/commands.nf").read_text()
    processes = dict(re.findall(r"params.workflow == '(\S+)'\) \{\s+ran = (\w+)\(", text))
    calls = "".join(
        f"{processes[workflow]}(channel.value(rowOf('{workflow}')), 'any')\n" for workflow in ROWS
    )
    includes = text.partition("workflow COMMANDS")[0].replace("'../", "'./")
    (project / "main.nf").write_text(f"{includes}{ENTRY}workflow {{\n{calls}}}\n")
    return run(strict, folder, "--input", tumour, project=project)


@pytest.mark.parametrize("workflow", [name for name in ROWS if name != "prepare"])
def test_a_command_writes_the_same_files(workflow, ran, clonesmith, tmp_path):
    row = ROWS[workflow]
    target = ["--output", tmp_path / OUTPUTS[workflow]] if workflow in OUTPUTS else ["--outdir", tmp_path]
    arguments = row.values() if "folder" in row else options_of(row)
    clonesmith(COMMANDS[workflow], *arguments, *target, cwd=ran.folder / "tumour")
    assert_same_files(ran.outdir / workflow, tmp_path, but=(".html",))


def test_a_prepared_donor_gives_the_same_tumour(ran, clonesmith, tmp_path, translocation):
    """It holds its inputs' paths, so its own bytes differ."""
    row = translocation | {"donor": ran.outdir / "prepare" / OUTPUTS["prepare"]}
    del row["vcf"]
    clonesmith("simulate", *options_of(row), "--outdir", tmp_path)
    assert (tmp_path / "tumour.bam").read_bytes() == (ran.folder / "tumour/tumour.bam").read_bytes()
