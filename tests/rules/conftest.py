import pytest

from rewriter.engine import english
from rewriter.engine.rules import RuleRewriter


@pytest.fixture(scope="session")
def pipeline():
    if not english.is_available():
        pytest.skip("the English pipeline is not installed")


@pytest.fixture(scope="session")
def rewrite(pipeline):
    return lambda caption: RuleRewriter().rewrite([caption])[0]
