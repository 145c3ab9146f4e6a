import pytest

from tests.transfer.conftest import Files


@pytest.fixture
def files():
    return Files()
