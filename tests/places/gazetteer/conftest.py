import pytest

from thataway.places.gazetteer.gazetteer import Gazetteer


@pytest.fixture(scope="session")
def gazetteer():
    return Gazetteer()
