import pytest
from thesis.world import World


@pytest.fixture(scope="session")
def world(tmp_path_factory):
    return World(tmp_path_factory.mktemp("world"))


@pytest.fixture(scope="session")
def index(world):
    """Built on the world's pretrained senses, which the reference knows too."""
    return world.build("pretrained", **world.pretrained)
