"""The package works away from the checkout, as committed."""

import sys

from outside import run


def test_the_demo_runs_from_a_wheel_and_from_a_git_url(root, tool, tmp_path, monkeypatch):
    monkeypatch.setenv("CFLAGS", "-O1 -g0")  # quicker to build
    monkeypatch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)  # compile only what is imported
    run(f"{tool('git')} clone -q {root} clone && {sys.executable} -m venv env", tmp_path)
    run("env/bin/pip wheel -q --no-deps -w wheels ./clone && rm -rf clone", tmp_path)
    for number, source in enumerate(["wheels/clonesmith-*.whl", f"git+file://{root}"]):
        run(f"env/bin/pip install -q --no-compile {source}", tmp_path)
        assert "report.html" in run(f"env/bin/clonesmith demo --outdir demo{number} --threads 2", tmp_path)
        assert (tmp_path / f"demo{number}/tumour.bam").stat().st_size > 1_000_000
        run("env/bin/pip uninstall -qy clonesmith", tmp_path)
