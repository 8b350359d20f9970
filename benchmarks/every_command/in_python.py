"""A job as its documented function, in an interpreter that has already imported what it needs."""

import os
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace

from clonesmith.baselines.reconstruct import reconstruct_file
from clonesmith.demo import demo
from clonesmith.donor.phasing.run import PhaseInputs, phase
from clonesmith.donor.prepare import DonorFiles
from clonesmith.donor.split import phase_split
from clonesmith.donor.stored import prepare
from clonesmith.scoring.calls import CallOptions, score_calls
from clonesmith.scoring.metric_study import run_metric_study
from clonesmith.scoring.score import score
from clonesmith.scoring.scramble import scramble_file
from clonesmith.scoring.thinning import thin_vcf
from clonesmith.simulate.allocate import allocate_to_nodes
from clonesmith.simulate.counts_only.run import simulate_counts
from clonesmith.simulate.plan import Settings
from clonesmith.simulate.run import simulate
from clonesmith.spike.run import Spiking, spike
from clonesmith.study.plan import make_plan
from clonesmith.study.run import run_study
from clonesmith.synthetic.donor import Genome, make_donor
from clonesmith.synthetic.library import Sequencing
from clonesmith.tmb.cohort import load_cohorts
from clonesmith.tmb.count import count
from clonesmith.tmb.design import design
from clonesmith.tmb.fit_response import fit_response
from clonesmith.tmb.harmonise import harmonise
from clonesmith.tmb.model import parse_panel
from clonesmith.tmb.patient_tables import read_outcomes
from clonesmith.tmb.predict import predict
from clonesmith.tmb.report import Study, write_tmb_report
from clonesmith.tmb.reproduce import reproduce
from clonesmith.tmb.simulate import Simulation
from clonesmith.tumour.recipes.cohorts import random_design
from clonesmith.tumour.recipes.writing import write_designs
from clonesmith.verify.run import verify
from every_command.jobs import one_at_a_time


def donor(given):
    return DonorFiles(given.bam, given.vcf, given.reference)


def cohort(given):
    return load_cohorts(counts=given.counts)[0]


def panels(given):
    return [parse_panel(size) for size in given.panel_mb.split(",")]


def grid(given):
    return panels(given), given.threshold.split(",")


def simulate_reads(given, out):
    return simulate(given.design, donor(given), out, Settings(read_format=vars(given).get("format", "bam")))


# By the job's name, or else its command. Each takes the job's options and a path to write.
CALLS = {
    "demo": lambda given, out: demo(out),
    "make-donor": lambda given, out: make_donor(
        out, Genome(size=given.genome_size), Sequencing(given.depth), seed=given.seed
    ),
    "phase": lambda given, out: phase(
        PhaseInputs([given.bam], given.reference, given.vcf, rephase=given.rephase), Path(f"{out}.vcf.gz")
    ),
    "prepare": lambda given, out: prepare(donor(given), out),
    "phase-split": lambda given, out: phase_split(donor(given), out),
    "allocate-reads": lambda given, out: allocate_to_nodes(
        donor(given), given.design, out, Settings(regions=given.regions)
    ),
    "design": lambda given, out: write_designs(
        {str(number): random_design(number) for number in range(1, given.count + 1)}, out
    ),
    "simulate": simulate_reads,
    "simulate --counts-only": lambda given, out: simulate_counts(given.design, "GRCh38", out, Settings()),
    "spike": lambda given, out: spike(Spiking([given.variants]), donor(given), out, Settings()),
    "verify": lambda given, out: verify(given.folder, outdir=out, reference=given.reference),
    "reconstruct": lambda given, out: reconstruct_file(given.input, out),
    "score": lambda given, out: score(given.truth, given.prediction),
    "score-calls": lambda given, out: score_calls(
        given.truth, [given.vcf], out, CallOptions(given.reference)
    ),
    "thin-vcf": lambda given, out: thin_vcf(given.vcf, out, count=given.count),
    "scramble-cna": lambda given, out: scramble_file(given.input, out, given.mode, given.fraction),
    "metrics": lambda given, out: run_metric_study(out),
    "study": lambda given, out: run_study(make_plan(given.study), out),
    "tmb count": lambda given, out: count([given.inputs]),
    "tmb predict": lambda given, out: predict([cohort(given)], *grid(given)),
    "tmb simulate": lambda given, out: Simulation(cohort(given), *panels(given)).summary(),
    "tmb fit": lambda given, out: fit_response(read_outcomes(given.outcomes)),
    "tmb harmonise": lambda given, out: harmonise(cohort(given), panels(given), given.target),
    "tmb design": lambda given, out: design(cohort(given), *grid(given)),
    "tmb report": lambda given, out: write_tmb_report(out, Study([cohort(given)], *grid(given))),
    "tmb reproduce": lambda given, out: reproduce(given.data),
}


def cpu_seconds():
    """Of this process and the workers that it has waited for."""
    return sum(os.times()[:4])


@contextmanager
def timer(settings, notes):
    warm = set()

    def time(job, folder):
        call, given = CALLS.get(job.name) or CALLS[job.command], SimpleNamespace(**job.options)
        # Functions import what they use as they go. The jobs of one size are long, and follow those that do.
        if job.scales and call not in warm:
            warm.add(call)
            call(given, folder / "first")
        before = cpu_seconds()
        call(given, folder / "out")
        return {"Python": f"{cpu_seconds() - before:.2f}"}

    notes.append("In Python, `score` and `tmb fit` draw no report, and `tmb` functions write no table.")
    yield one_at_a_time(time)
