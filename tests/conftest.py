import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent


def unavailable(reason):
    """CI must have everything; elsewhere a test without its tool or data skips and says why."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


@pytest.fixture(scope="session")
def root():
    return ROOT


@pytest.fixture(scope="session")
def shared():
    folder = ROOT.parent / "shared"
    if not (folder / "data").is_dir():
        unavailable("the public test data is not in ../shared")
    return folder


@pytest.fixture(scope="session")
def tool():
    """tool("bwa") is the path of an outside program."""

    def find(name):
        return shutil.which(name) or unavailable(
            f"{name} is not installed; `make test-platforms` installs it"
        )

    return find


@pytest.fixture(scope="session")
def clonesmith():
    """Run the command as a user does, check its exit status, and return the finished process."""

    def run(*arguments, status=0, **options):
        command = [sys.executable, "-m", "clonesmith", *map(str, arguments)]
        done = subprocess.run(command, capture_output=True, text=True, check=False, **options)
        assert "Traceback" not in done.stderr, done.stderr
        assert "FutureWarning" not in done.stderr, done.stderr
        assert done.returncode == status, done.stderr
        return done

    return run


@pytest.fixture(scope="session")
def small_donor():
    from recounting import DonorFolder

    return DonorFolder(ROOT / "test-data")
