"""A damaged BAM gives an error, never a stray read or write in the compiled loops.

CLONESMITH_ROUNDS=5000 tries for longer.
"""

import os
import shutil
import sys

from outside import run


def test_damaged_records_under_address_sanitizer(root, tool, tmp_path):
    shutil.copytree(root / "src", tmp_path / "src", ignore=shutil.ignore_patterns("*.so", "*.egg-info"))
    for name in ("setup.py", "pyproject.toml", "README.md"):
        shutil.copy(root / name, tmp_path)
    run(f"CFLAGS='-fsanitize=address -O1' {sys.executable} setup.py -q build_ext --inplace", tmp_path)
    libraries = " ".join(
        run(f"{tool('gcc')} -print-file-name={name}").strip() for name in ("libasan.so", "libstdc++.so")
    )
    settings = (
        f"LD_PRELOAD='{libraries}' ASAN_OPTIONS=detect_leaks=0 PYTHONMALLOC=malloc PYTHONPATH={tmp_path}/src"
    )
    rounds = os.environ.get("CLONESMITH_ROUNDS", "150")
    fuzzer = root / "tests/platforms/fuzz_records.py"
    assert "written" in run(f"{settings} {sys.executable} -P {fuzzer} {root}/test-data {tmp_path} {rounds}")
