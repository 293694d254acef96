import pytest


@pytest.fixture(autouse=True)
def private_home(tmp_path, monkeypatch):
    """No test reads or writes the user's own cache."""
    monkeypatch.setenv("LMC_HOME", str(tmp_path / "home"))
    return tmp_path / "home"
