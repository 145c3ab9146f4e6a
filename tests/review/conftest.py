import pytest

from tests.review.making import Stage


@pytest.fixture
def stage(segments):
    return Stage(segments)


@pytest.fixture
def captions(descriptions):
    return Stage(descriptions)
