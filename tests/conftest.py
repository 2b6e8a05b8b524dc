import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=100,
    suppress_health_check=[HealthCheck.too_slow, HealthCheck.function_scoped_fixture],
)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def data_home(tmp_path_factory):
    """Keeps the tests out of the user's data folder."""
    home = tmp_path_factory.mktemp("home")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("NEDARD_HOME", str(home))
        yield home


@pytest.fixture(scope="session")
def starter_index(data_home):
    """The starter's folder, built once. Tests must not change it."""
    from spacy_nedard.locate import locate_index

    return locate_index("starter")
