import shutil
import sys

import pytest

from released.releases import HERE, RELEASES


@pytest.fixture(params=RELEASES)
def release(request, tmp_path, monkeypatch):
    """A copy of one release's files, with its cache in use and `given` as the working folder."""
    folder = shutil.copytree(HERE / request.param, tmp_path / "release")
    monkeypatch.chdir(folder / "given")
    monkeypatch.setenv("TOOLDEPS_CACHE", str(folder / "written/cache"))
    monkeypatch.setattr(sys, "path", list(sys.path))
    yield folder
    sys.modules.pop("depot", None)  # each release has its own
