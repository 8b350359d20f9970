"""From many p-values to one answer."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from clonesmith.verify.checks import Finding

FORMAT_VERSION = 1
FALSE_ALARM = 1e-3  # at most this share of sound runs fail, over all their tests together
PASS, FAIL, NOT_TESTED = "pass", "FAIL", "not tested"


@dataclass(frozen=True, slots=True)
class Check:
    sample: str  # empty for the spectrum, which is the whole tumour's
    name: str
    tested: int
    failed: int
    p_value: float | None  # the worst item's, corrected for every test in the run
    worst: str

    @property
    def result(self) -> str:
        return FAIL if self.failed else PASS if self.tested else NOT_TESTED


@dataclass(frozen=True, slots=True)
class Verdict:
    checks: list[Check]
    notes: list[str]

    @property
    def failures(self) -> list[Check]:
        return [check for check in self.checks if check.failed]

    @property
    def passed(self) -> bool:
        return not self.failures

    def table(self) -> list[list[str]]:
        """A header, and a row for each check that had something to test."""
        return [["sample", "check", "result", "items", "the one that agrees least"]] + [
            [
                check.sample or "all",
                check.name,
                check.result,
                f"{check.failed:,} of {check.tested:,}" if check.failed else f"{check.tested:,}",
                check.worst,
            ]
            for check in self.checks
            if check.tested
        ]

    def as_dict(self) -> dict[str, Any]:
        checks = [asdict(check) | {"result": check.result.lower()} for check in self.checks]
        return {
            "format_version": FORMAT_VERSION,
            "passed": self.passed,
            "checks": checks,
            "notes": self.notes,
        }


def judge(findings: Sequence[tuple[str, Finding]], notes: list[str]) -> Verdict:
    """Share FALSE_ALARM equally among the findings, and each one's part among its items."""
    sizes = [int((~np.isnan(finding.p_values)).sum()) for _, finding in findings]
    checks = []
    for (sample, finding), size in zip(findings, sizes, strict=True):
        if not size:
            checks.append(Check(sample, finding.name, 0, 0, None, ""))
            continue
        corrected = finding.p_values * size * np.count_nonzero(sizes)
        worst, failed = int(np.nanargmin(corrected)), int((corrected < FALSE_ALARM).sum())
        p_value = min(1.0, float(corrected[worst]))
        checks.append(Check(sample, finding.name, size, failed, p_value, finding.describe(worst)))
    return Verdict(checks, notes)
