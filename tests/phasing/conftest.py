import pytest
from phasing.building import Builder

from clonesmith.synthetic.donor import Genome, make_donor
from clonesmith.synthetic.library import Sequencing


@pytest.fixture
def build(tmp_path):
    return Builder(tmp_path)


@pytest.fixture(scope="session")
def synthetic(tmp_path_factory):
    return make_donor(
        tmp_path_factory.mktemp("donor"), Genome(size=200_000), Sequencing(depth=40), haplotypes=True
    )
