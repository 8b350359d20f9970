"""A study's ready callers: Mutect2 and freebayes for real, the others against their stored outputs."""

import os
import shutil

import pytest
from outside import run
from studies import DATA, ONE_CLUSTER, study_in, table

from clonesmith.study.snvs import read_snvs


@pytest.fixture(scope="module")
def called(real_donor, tool, tmp_path_factory):
    for name in ("gatk", "freebayes", "bcftools", "samtools"):
        tool(name)
    donor, folder = real_donor("na12878-platinum"), tmp_path_factory.mktemp("callers")
    (folder / "regions.bed").write_text("chr20\t10030000\t10070000\n")
    trunk = {"name": "trunk", "prevalence": 1, "events": [{"type": "snvs", "count": 30}]}
    twig = {"name": "twig", "parent": "trunk", "prevalence": 0.6, "events": [{"type": "snvs", "count": 10}]}
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("JAVA_TOOL_OPTIONS", "-XX:TieredStopAtLevel=1")  # halves so short a run
        return study_in(
            folder,
            donor={"bam": str(donor.bam), "vcf": str(donor.vcf)},
            reference=str(donor.reference),
            regions="regions.bed",
            tumours=[{"name": "pair", "inline": {"clones": [trunk, twig]}}],
            depths=[28],
            normal_depth=18,
            snv_callers=["perfect", "mutect2", "freebayes"],
        )


@pytest.mark.parametrize("caller", ["mutect2", "freebayes"])
def test_a_real_caller_finds_the_snvs_in_real_reads(called, caller):
    row = table(called, "calls").set_index("snv_caller").loc[caller]
    assert row["status"] == "ok", row["message"]
    assert row["true_snvs"] == 40 and row["false_negatives"] <= 4 and row["false_positives"] <= 6
    assert row["cpu_seconds"] > 0 and row["memory_mb"] > 1
    assert table(called).query("snv_caller == @caller")["score"].notna().all()

    true, found = (
        dict(zip(*read_snvs(called / f"steps/call+pair+28x+snv+{name}"), strict=True))
        for name in ("perfect", caller)
    )
    both = true.keys() & found.keys()
    true_reads, found_reads = (sum(reads[site][0] for site in both) for reads in (true, found))
    assert found_reads == pytest.approx(true_reads, rel=0.1)  # the tumour's column, and the right way round


def test_the_other_callers_commands_pass_on_their_stored_outputs(shared, tmp_path, monkeypatch):
    """Each stand-in insists on its input files, and leaves a real output where its program would."""
    stored, results = shared / "data/formats", "$8/results/variants"
    stand_ins = {
        "configureStrelkaSomaticWorkflow.py": f'ls "$2" "$4" "$6"; mkdir -p {results}\n'
        f"cp {stored}/strelka/Strelka.snv.vcf.gz {results}/somatic.snvs.vcf.gz\n"
        "echo true > $8/runWorkflow.py; chmod +x $8/runWorkflow.py",
        "bam-somaticsniper": f'ls "$4" "$5" "$6"; gzip -dc {stored}/somaticsniper/SomaticSniper.vcf.gz > "$7"',
        "Rscript": f'ls "$7" "$9"; cp {stored}/battenberg/SP116712_subclones.txt "${{15}}/$3_subclones.txt"\n'
        r"printf 'rho\tpsi\nASCAT\t0.5\t2\nFRAC_GENOME\t0.7\t2.1\n'" + ' > "${15}/$3_rho_and_psi.txt"',
    }
    for name, script in stand_ins.items():
        (tmp_path / name).write_text(f"#!/bin/sh\nset -e\n{script}\n")
        (tmp_path / name).chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")
    monkeypatch.setenv("BATTENBERG", "battenberg_wgs.R")
    out = study_in(
        tmp_path,
        donor={"bam": str(DATA / "donor.bam"), "vcf": str(DATA / "germline.vcf.gz")},
        depths=[10],
        normal_depth=10,
        snv_callers=["perfect", "strelka", "somaticsniper"],
        cna_callers=["battenberg"],
    )
    # Counted with grep: Strelka's PASS records, and SomaticSniper's with SS=2.
    assert table(out, "calls")["calls"].tolist()[1:] == [70, 73]
    for caller in ("strelka", "somaticsniper"):
        snvs = read_snvs(out / f"steps/call+pair+10x+snv+{caller}")
        assert (snvs.sites[0], snvs.reads[0, 0].tolist()) == (("1", 8450, "T", "G"), [0, 44])
    assert table(out, "cna_calls")["purity"].tolist() == [0.7]
    assert set(table(out)["status"]) == {"ok"}


def test_a_container_sees_its_inputs_and_not_the_truth(tool, tmp_path):
    """The image is a folder with three of this machine's programs."""
    tool("apptainer")
    image, programs = tmp_path / "image", [shutil.which(name) for name in ("sh", "sed", "tail")]
    libraries = {
        word for word in run(f"ldd {' '.join(programs)}").split() if word[0] == "/" and word[-1] != ":"
    }
    for source, target in [
        *((one, f"/bin/{os.path.basename(one)}") for one in programs),
        *zip(libraries, libraries, strict=True),
    ]:
        (image / target[1:]).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(source, image / target[1:])
    run(f"apptainer build --sandbox {tmp_path}/sandbox {image}")
    (tmp_path / "method.sh").write_text(ONE_CLUSTER)
    peek = {"command": "sh method.sh; test -e ../../simulate+pair+40x/truth", "files": ["method.sh"]}
    methods = [
        {"name": "inside", "command": "sh method.sh", "files": ["method.sh"], "container": "sandbox"},
        {"name": "peeks-inside", "container": "sandbox", **peek},
        {"name": "peeks-outside", **peek},
    ]
    runs = table(study_in(tmp_path, methods=methods)).query("subchallenge == '2A'")
    assert runs["status"].tolist() == ["ok", "failed", "ok"], runs["message"].tolist()
