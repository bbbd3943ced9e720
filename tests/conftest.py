import shutil
from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import settings

from kprag import Predictor, read_documents
from kprag.cli import main

EXAMPLES = Path(__file__).parent.parent / "examples"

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


@pytest.fixture(scope="session")
def labelled():
    return list(read_documents(EXAMPLES / "labelled.jsonl"))


@pytest.fixture(scope="session")
def new():
    return list(read_documents(EXAMPLES / "new.jsonl"))


@pytest.fixture(scope="session")
def index(_session_environment, labelled, tmp_path_factory):
    """The folder of an index fitted on the examples. Copy it before changing it."""
    folder = tmp_path_factory.mktemp("fitted") / "index"
    Predictor().fit(labelled).save(folder)
    return folder


@pytest.fixture
def own_index(index, tmp_path):
    return shutil.copytree(index, tmp_path / "index")


@pytest.fixture
def kprag(capsys):
    """Runs the command line in this process."""

    def run(*arguments):
        try:
            status = main(list(map(str, arguments)))
        except SystemExit as stop:
            status = stop.code
        out, err = capsys.readouterr()
        return SimpleNamespace(status=status, out=out, err=err)

    return run
