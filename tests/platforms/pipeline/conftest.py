import pytest
from pipeline_runs import DATA, DONOR, options_of


@pytest.fixture(scope="session")
def oldest(tool):
    return tool("nextflow-oldest")


@pytest.fixture(scope="session")
def strict(tool):
    return tool("nextflow-strict")


@pytest.fixture(scope="session", params=["oldest", "strict"])
def engine(request, tool):
    return tool(f"nextflow-{request.param}")


@pytest.fixture(scope="session")
def by_hand(clonesmith, tmp_path_factory):
    """by_hand(row) is the folder that `simulate` and `verify` write for a row of a sheet."""
    made = {}

    def simulate(row):
        key = (*options_of(row), row["design"].read_bytes())
        if key not in made:
            made[key] = tmp_path_factory.mktemp("by-hand")
            clonesmith("simulate", *options_of(row), "--outdir", made[key])
            clonesmith("verify", made[key])
        return made[key]

    return simulate


@pytest.fixture(scope="session")
def translocation():
    return {"id": "translocation", "design": DATA / "translocation.yaml", **DONOR}
