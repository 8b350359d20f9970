"""What the pipeline writes about all its rows together."""

import csv
import json
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader

from clonesmith import __version__
from clonesmith.formats.tables import write_table

Summaries = Mapping[str, Mapping[str, Any]]  # by id
_COHORT = "id sample depth most_depth purity clones small_variants junctions limited_by verification"


def read_results(path: Path) -> dict[str, Any]:
    """Lines of JSON, each an id and that row's result, in order of id."""
    return dict(sorted(map(json.loads, path.read_bytes().splitlines()), key=lambda line: line[0]))


def write_cohort(summaries: Summaries, folder: Path, outdir: str) -> list[str]:
    """Write cohort.html, cohort.tsv and sarek.csv; return the ids that failed verification.

    `outdir` is where the pipeline publishes, as a path or a URL.
    """
    header, rows = _COHORT.split(), list(_cohort_rows(summaries))
    failed = [name for name, summary in summaries.items() if summary["failures"]]
    write_table(folder / "cohort.tsv", header, rows)
    template = Environment(loader=PackageLoader("clonesmith.report"), autoescape=True).get_template(
        "cohort.html"
    )
    page = template.render(
        title="Simulated tumours",
        summary=f"The reads agree with the truth in {len(summaries) - len(failed)} of {len(summaries)} tumours.",
        header=header,
        rows=rows,
        version=__version__,
    )
    (folder / "cohort.html").write_text(page, encoding="utf-8")
    with open(folder / "sarek.csv", "w", encoding="utf-8", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows(_sarek_rows(summaries, outdir))
    return failed


def _cohort_rows(summaries: Summaries) -> Iterator[list[object]]:
    for name, summary in summaries.items():
        verdict = f"FAILED: {', '.join(summary['failures'])}" if summary["failures"] else "passed"
        for sample, facts in summary["samples"].items():
            known = {**summary, **facts, "id": name, "sample": sample, "verification": verdict}
            yield [known[column] for column in _COHORT.split()]


def _sarek_rows(summaries: Summaries, outdir: str) -> Iterator[tuple[object, ...]]:
    """For `--step variant_calling`. Sarek puts names into commands and files, so they are plain and unique."""
    taken: set[str] = set()

    def plain(text: str) -> str:
        name = re.sub(r"[^A-Za-z0-9_.-]|^-", "_", text)
        while name in taken:
            name += "_"
        taken.add(name)
        return name

    yield "patient", "sex", "status", "sample", "bam", "bai"
    for name, summary in summaries.items():
        patient, sex = plain(name), "XY" if summary["sex"] == "male" else "XX"
        for sample, facts in summary["samples"].items():
            files = (f"{outdir}/{name}/{facts[kind]}" for kind in ("file", "index"))
            yield patient, sex, int(sample != "normal"), plain(f"{patient}_{sample}"), *files


def write_scores(scores: Summaries, path: Path) -> None:
    """One row for each prediction; a part that it does not answer is NA."""
    from clonesmith.scoring.score import MEANINGS

    rows = (
        [name, *("NA" if each[part] is None else each[part] for part in MEANINGS)]
        for name, each in scores.items()
    )
    write_table(path, ["id", *MEANINGS], rows)
