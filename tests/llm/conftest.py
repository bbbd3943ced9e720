import pytest
from llm_server import LLMServer

from kprag.document import Document
from kprag.llm import LLM
from kprag.source import Query
from kprag.text import Text, get_language


@pytest.fixture(autouse=True)
def _own_folder_and_cache(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("KPRAG_CACHE", str(tmp_path / "cache"))
    monkeypatch.delenv("KPRAG_API_KEY", raising=False)


@pytest.fixture
def server():
    with LLMServer() as running:
        yield running


@pytest.fixture
def served(server):
    """Makes an LLM that talks to `server`."""
    return lambda model="openai:test", **options: LLM(model, base_url=server.url, **options)


@pytest.fixture
def as_openai(server, monkeypatch):
    """Has `server` stand in for OpenAI itself."""
    monkeypatch.setattr("kprag.llm.backends.endpoint.OPENAI_URL", server.url)


@pytest.fixture(scope="session")
def query():
    def make(body="Graph neural networks for molecules.", title="", language="en", **found):
        document = Document(body, title)
        return Query(document, Text(document.text, get_language(language)), **found)

    return make
