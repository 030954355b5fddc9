"""Each folder of tests imports these, since configure deletes a conftest.py at the top."""
import pytest


@pytest.fixture(autouse=True)
def scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(params=[False, True], ids=["plain", "helper"])
def helper(request):
    """Runs a test in plain gdb and under `jitsym gdb`, which must agree."""
    return request.param
