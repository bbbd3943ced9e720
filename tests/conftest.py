import pytest
from hypothesis import settings

settings.register_profile("quick", derandomize=True, max_examples=60, deadline=None, database=None)
settings.load_profile("quick")


@pytest.fixture(autouse=True, scope="session")
def _session_environment(tmp_path_factory):
    """No test sees the user's cache or keys."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("KPRAG_CACHE", str(tmp_path_factory.mktemp("cache")))
        for name in ("OPENAI_API_KEY", "OPENAI_BASE_URL", "KPRAG_API_KEY"):
            patch.delenv(name, raising=False)
        yield
