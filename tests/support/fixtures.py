"""Each folder of tests imports these, since configure deletes a conftest.py at the top."""
import os

import pytest

from support.runtimes import remove_files_in_tmp


@pytest.fixture(autouse=True)
def scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    yield
    os.chdir(tmp_path)
    remove_files_in_tmp()


@pytest.fixture(params=[False, True], ids=["plain", "helper"])
def helper(request):
    """Runs a test in plain gdb and under `jitsym gdb`, which must agree."""
    return request.param
