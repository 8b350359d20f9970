"""The step that runs one SNV or copy-number caller on one tumour at one depth."""

import math
from dataclasses import asdict
from pathlib import Path

import pandas as pd
import pysam

from clonesmith.errors import InputError
from clonesmith.formats.battenberg import Segment, write_battenberg
from clonesmith.formats.bed import read_bed
from clonesmith.formats.clones import purities_of, read_clones
from clonesmith.formats.contigs import ContigKey, is_autosome, key_for
from clonesmith.formats.copy_number import read_copy_number, read_purity
from clonesmith.formats.plain_numbers import read_numbers
from clonesmith.scoring.simulated import genome_key, read_simulated
from clonesmith.study.caller_inputs import link_reads, write_unphased
from clonesmith.study.entries import PERFECT, TRUTH
from clonesmith.study.outcome import OK, Outcome
from clonesmith.study.plugins import Job
from clonesmith.study.snvs import Snvs, read_caller_snvs, respelled, single_bases
from clonesmith.study.tasks import Place, Settings, write_json
from clonesmith.study.union import CALLS, mean_ploidy

PURITIES = "purities.json"


def call_step(settings: Settings, place: Place, folder: Path) -> None:
    """Leaves the outcome, and either the SNVs or each sample's Battenberg table and purity."""
    call = _call_snvs if settings["kind"] == "snv" else _call_copy_number
    call(settings, place, folder).write(folder)


def segments_path(folder: Path, sample: str) -> Path:
    return folder / f"battenberg.{sample}.txt"


def _contig_key(simulation: Path) -> ContigKey:
    """Every caller's autosomes must be the same, so the genome decides them and not the calls."""
    if (simulation / "truth").exists():
        return genome_key(simulation / "truth")
    with pysam.AlignmentFile(str(simulation / "tumour.bam")) as real:
        return key_for(real.references)


def _call_snvs(settings: Settings, place: Place, folder: Path) -> Outcome:
    simulation, samples = place.needs / settings["simulation"], settings["samples"]
    key = _contig_key(simulation)
    if settings["entry"].get("builtin") == PERFECT:
        read_caller_snvs(simulation / "truth" / "truth.scoring.vcf", samples, key).write(folder)
        return Outcome()
    job = Job(settings["entry"], place, folder / "run")
    variables = link_reads(job, settings, {sample: sample for sample in samples})

    def read() -> None:
        default = "calls.vcf.gz" if (job.output / "calls.vcf.gz").exists() else "calls.vcf"
        snvs = read_caller_snvs(job.answer(default), samples, key)
        _comparable(snvs, place.file(settings["regions"]), simulation / "truth").write(folder)

    return job.run(variables, lambda: _baseline_snvs(job, samples), read)


def _comparable(snvs: Snvs, regions: Path | None, truth: Path) -> Snvs:
    """Not every caller keeps to the regions. The bases of a true doublet are neither false nor perfect calls."""
    if truth.exists():  # a real tumour has none
        simulated = read_simulated(truth)
        longer = (site for site, _ in simulated.variants if len(site.ref) > 1)
        left_out = {respelled(snv) for site in longer for snv in single_bases(site, simulated.key)}
        snvs = snvs.subset([respelled(site) not in left_out for site in snvs.sites])
    return snvs.within(read_bed(regions)) if regions else snvs


def _baseline_snvs(job: Job, samples: list[str]) -> Path:
    from clonesmith.baselines.snv_caller import call_snvs

    tumours, calls = {sample: job.input / f"{sample}.bam" for sample in samples}, job.output / "calls.vcf.gz"
    call_snvs(tumours, job.input / "normal.bam", job.input / "reference.fa", calls, threads=job.place.threads)
    return calls


def _call_copy_number(settings: Settings, place: Place, folder: Path) -> Outcome:
    """Each sample is called alone. The first failure is the task's outcome."""
    purities, outcomes = dict[str, float](), dict[str, Outcome]()
    simulated = place.needs / settings["simulation"] / "truth"
    key = _contig_key(simulated.parent)
    is_truth = settings["entry"].get("builtin") == TRUTH
    known = purities_of(*read_clones(simulated / "clones.tsv")) if is_truth else {}
    for sample in settings["samples"]:
        if known:
            _keep_segments(segments_path(simulated, sample), segments_path(folder, sample), key)
            purities[sample], outcomes[sample] = known[sample], Outcome()
        else:
            job = Job(settings["entry"], place, folder / f"run.{sample}")
            outcomes[sample] = _call_sample(job, settings, sample, purities, key)
    rows = []
    for sample, outcome in outcomes.items():
        rows.append({"sample": sample, **asdict(outcome)})
        if outcome.status == OK:
            rows[-1] |= {
                "purity": purities[sample],
                "ploidy": mean_ploidy(segments_path(folder, sample), key),
            }
    write_json(folder / PURITIES, purities)
    write_json(folder / CALLS, rows)
    return next((outcome for outcome in outcomes.values() if outcome.status != OK), Outcome())


def _call_sample(
    job: Job, settings: Settings, sample: str, purities: dict[str, float], key: ContigKey
) -> Outcome:
    simulation = job.place.needs / settings["simulation"]
    variables: dict[str, object] = {"SEED": settings["seed"]}
    if settings["reads"]:
        variables = link_reads(job, settings, {"tumour": sample})
        germline = job.place.file(settings.get("germline")) or simulation / "truth" / "germline.vcf.gz"
        write_unphased(job.input / "germline.vcf", germline)
    else:
        snps = pd.read_csv(simulation / "snps.tsv.gz", sep="\t", dtype=str, keep_default_na=False)
        snps[snps["sample"] == sample].assign(sample="tumour").to_csv(
            job.input / "snps.tsv", sep="\t", index=False
        )

    def read() -> None:
        purities[sample] = _read_called_purity(job.output)
        _keep_segments(job.answer("segments.txt"), segments_path(job.folder.parent, sample), key)

    return job.run(variables, lambda: _baseline_copy_number(job, simulation, sample, key), read)


def _baseline_copy_number(job: Job, simulation: Path, sample: str, key: ContigKey) -> None:
    from clonesmith.baselines.copy_number import call_copy_number
    from clonesmith.baselines.snp_pileup import count_snps
    from clonesmith.formats.snp_counts import read_snps

    counted = job.input / "snps.tsv"
    if counted.exists():
        snps = read_snps(counted)["tumour"]
    else:
        tumour, normal, germline = (job.input / name for name in ("tumour.bam", "normal.bam", "germline.vcf"))
        snps = count_snps(tumour, normal, germline, threads=job.place.threads)
    calls = call_copy_number(snps)
    if not calls.purity_known:  # a balanced genome shows its purity only in its SNVs
        perfect = simulation / "truth" / "truth.scoring.vcf"
        source, name = (perfect, sample) if counted.exists() else (_baseline_snvs(job, ["tumour"]), "tumour")
        reads = read_caller_snvs(source, [name], key).reads[:, 0]
        calls = call_copy_number(snps, vafs=(reads[:, 1], reads.sum(axis=1)))
    write_battenberg(job.output / "segments.txt", calls.segments)
    (job.output / "purity.txt").write_text(f"{calls.purity:.6g}\n", encoding="ascii")


def _read_called_purity(output: Path) -> float:
    tables = sorted([*output.glob("*rho_and_psi.txt"), *output.glob("*purity.tsv")])
    if (path := output / "purity.txt").exists():
        purity = float(next(iter(read_numbers(path, 1).ravel()), math.nan))
    elif tables:
        purity = read_purity(path := tables[0])[0]
    else:
        raise InputError("output/ has no purity.txt, *rho_and_psi.txt or *purity.tsv")
    if not 0 < purity <= 1:
        raise InputError(f"{path}: the purity is {purity:g}, but must be above 0 and at most 1")
    return purity


def _keep_segments(source: Path, target: Path, key: ContigKey) -> None:
    """Any caller's autosomal segments, as Battenberg's table."""
    file = read_copy_number(source)
    called = file.segments.dropna(subset=["major", "minor"])
    called = called[called["contig"].map(key).map(is_autosome).astype(bool)]
    if called.empty:
        raise InputError(f"{source} has no autosomal segment with a major and a minor copy number")
    if file.layout.caller == "Battenberg":  # its own BAF and logR are kept
        dropped = set(file.segments.index) - set(called.index)
        lines = (f"{line}\n" for number, line in enumerate(file.lines, 1) if number not in dropped)
        target.write_text("".join(lines), encoding="utf-8")
        return
    segments = []
    for row in called.itertuples():
        minor, major = sorted(max(0, round(copies)) for copies in (row.major, row.minor))
        states = [(major, minor, row.fraction), *([(1, 1, 1 - row.fraction)] if row.fraction < 1 else [])]
        segments.append(Segment(row.contig, row.start, row.end, math.nan, math.nan, states))
    write_battenberg(target, segments)
