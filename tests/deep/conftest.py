import pytest

from tiny_networks import write_dino, write_siglip


@pytest.fixture(scope="session")
def tiny_dino(tmp_path_factory):
    return str(write_dino(tmp_path_factory.mktemp("networks") / "tiny-dino"))


@pytest.fixture(scope="session")
def tiny_siglip(tmp_path_factory):
    return str(write_siglip(tmp_path_factory.mktemp("networks") / "tiny-siglip"))


@pytest.fixture
def own_cache(tmp_path, monkeypatch):
    """Keep this test's converted graphs out of the user's cache."""
    monkeypatch.setenv("LOGOCLI_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"
