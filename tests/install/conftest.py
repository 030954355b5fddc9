import pytest

from support.install import Install


@pytest.fixture(scope="module")
def install(tmp_path_factory):
    return Install(tmp_path_factory.mktemp("root"))
