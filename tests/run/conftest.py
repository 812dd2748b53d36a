import pytest


@pytest.fixture(autouse=True)
def own_runs(isolated_environment, tmp_path, monkeypatch):
    monkeypatch.setenv("TOOLDEPS_RUNS", str(tmp_path / "runs"))
    monkeypatch.setenv("TOOLDEPS_SEARCH_MODEL", "off")
    monkeypatch.setenv("SHOP_DB", str(tmp_path / "shop.db"))
