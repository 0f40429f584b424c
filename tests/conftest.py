import os

import pytest
from hypothesis import HealthCheck, settings

from tests.support import world
from tests.support.user import User

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # The workers fill the cores already, and idle threads would spin.

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    max_examples=50,
    database=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")


@pytest.fixture
def user(tmp_path):
    user = User(tmp_path)
    yield user
    user.close()


@pytest.fixture
def tavily(user):
    return user.vendor("tavily", world.right)


@pytest.fixture
def openai(user):
    return user.vendor("openai", world.model)
