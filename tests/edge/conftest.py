from contextlib import contextmanager

import pytest

from edge import SkinreadError
from tests.edge.records.clinic import Clinic


@pytest.fixture
def clinic(tmp_path):
    clinic = Clinic(tmp_path / "store")
    yield clinic
    clinic.store.close()


@pytest.fixture
def refused():
    @contextmanager
    def refused(code):
        with pytest.raises(SkinreadError) as caught:
            yield
        assert caught.value.code == code, caught.value

    return refused
