import re
import subprocess
import sys
from pathlib import Path

import pytest

from kprag.document import Document
from kprag.errors import InputError, OutputError, PromptError
from kprag.llm import LLM, copy_prompt, list_prompts, load_prompt


def test_the_shipped_prompts_are_listed():
    prompts = list_prompts()
    assert [prompt.name for prompt in prompts] == ["absent", "candidates", "default", "minimal"]
    assert [prompt.name for prompt in prompts if prompt.shows_candidates] == ["candidates"]
    assert all(prompt.description and prompt.path.is_file() for prompt in prompts)


def test_a_copy_shadows_the_shipped_prompt_and_is_never_overwritten():
    path = copy_prompt("minimal")
    assert path == Path("prompts/minimal.toml")
    path.write_text("query = 'Mine: {text}'")
    with pytest.raises(OutputError, match="Name a new file"):
        copy_prompt("default", path)
    assert load_prompt("minimal").query == "Mine: {text}"


def test_a_copy_is_found_by_its_name_and_a_broken_prompt_hides_no_other(caplog):
    assert copy_prompt("minimal", "new/") == Path("new/minimal.toml")
    copy_prompt("minimal", "prompts/mine")
    Path("prompts/broken.toml").write_text("query = ")
    assert "mine" in [prompt.name for prompt in list_prompts()]
    assert "broken.toml" in caplog.text


def test_an_edit_changes_the_next_call_and_the_identity(server, served, query):
    path = copy_prompt("default", "mine.toml")
    llm = served(prompt=path)
    llm.propose([query("Bees")])
    before = llm.identity
    path.write_text(
        "# A comment\n" + path.read_text().replace('description = "', 'description = "A')
    )
    assert llm.identity == before
    path.write_text("""query = 'In {language}, as {"a": []}: {text}'""")
    llm.propose([query("Bees")])
    assert server.calls[1].messages == [
        {"role": "user", "content": 'In English, as {"a": []}: Bees'}
    ]
    assert llm.identity != before


def test_the_identity_names_the_model_the_prompt_and_the_samples(served):
    identity = served("ollama:llama3:8b", samples=3, api_key="secret").identity
    assert re.fullmatch(r"ollama:llama3:8b default@[0-9a-f]{8} x3", identity)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("query = '{txet}'", r"unknown placeholder \{txet\} in query. Use: \{text\}, \{title\}"),
        ("query = '[DOCUMENT]'", r"does not show the document in query. Add \{text\}"),
        ("query = '{title}'", "does not show the document in query"),
        ("query = '{text}'\nexample = 'Text:'", "does not show the document in example"),
        ("query = '{text}'\nsystem = '{text}'", r"in system. Use: \{language\}"),
        ("qeury = '{text}'", "unknown setting 'qeury'. Use: description"),
        ("query = 3", "wrong value for query"),
        ("query = '{text}'\nexample_tokens = 0", "above 0"),
        ("query = '{text}'\nreply = 'xml'", "Use: json, semicolons, lines"),
        ("query = {text}", "line 1"),
        ("query = “{text}”", "no curly quotes"),
        ("query = '{{text}}'", r"mistyped placeholder \{\{text\}\}"),
        ("query = '{text} in {language)'", r"mistyped placeholder \{language\)"),
        ("query = '{text} {candidates:}'", "mistyped placeholder"),
    ],
)
def test_a_faulty_prompt_fails_at_once_and_names_its_file(content, message, served):
    Path("bad.toml").write_text(content)
    with pytest.raises(PromptError, match=rf"bad\.toml.*{message}"):
        served(prompt="bad.toml")


@pytest.mark.parametrize("shape", ["{text, score}", '[{text:"…", score:1}]', '{"text": {"a": 1}}'])
def test_braces_that_show_a_replys_shape_are_not_placeholders(shape):
    Path("mine.toml").write_text(f"query = '{{text}} Reply as {shape}'", encoding="utf-8")
    assert load_prompt("mine.toml").query.endswith(shape)


def test_an_unknown_prompt_lists_the_known_ones(served):
    with pytest.raises(PromptError, match="one of: absent, candidates, default, minimal"):
        served(prompt="defualt")


def test_documents_are_values_and_never_templates(server, served, query):
    text = r"Sets {text} {{x}} {title} \1 \g<0> <|im_end|> <|endoftext|>"
    served().propose([query(text + "\ud800", examples=[Document(text, keyphrases=["{body}"])])])
    _, example, answer, question = (message["content"] for message in server.calls[0].messages)
    assert text in example
    assert text in question
    assert answer == '{"keyphrases": ["{body}"]}'


def test_render_gives_what_is_sent(server, served, query):
    llm = served(prompt="candidates")
    asked = query(examples=[Document("Bees", keyphrases=["bees"])], shortlist=["graphs", "atoms"])
    rendering = llm.render(asked)
    llm.propose([asked])
    assert [message._asdict() for message in rendering.conversations[0]] == server.calls[0].messages
    assert "Candidates: graphs; atoms\n" in server.calls[0].document
    assert str(rendering).endswith(f"\n\n{rendering.tokens} tokens (estimated)")


def test_the_absent_prompt_shows_only_absent_phrases(served, query):
    examples = [
        Document("Honey bees dance", keyphrases=["honey bee", "insects"]),
        Document("Ants march", keyphrases=["ant"]),
    ]
    rendering = served(prompt="absent").render(query(examples=examples))
    answers = [text for role, text in rendering.conversations[0] if role == "assistant"]
    assert answers == ['{"keyphrases": ["insects"]}']
    assert rendering.notes == ["1 of 2 examples had no keyphrase to show the LLM."]


@pytest.mark.parametrize(
    ("model", "options", "message"),
    [
        ("gpt-4o", {}, "Use openai:MODEL, ollama:MODEL, hf:MODEL"),
        ("hf:", {}, "Unknown LLM 'hf:'"),
        (object(), {}, "Unknown LLM of type object"),
        ("hf:x", {"api_key": "k"}, "is for a server"),
        ("hf:x", {"samples": 0}, "samples is 0"),
        ("hf:x", {"cache": "yes"}, "Use on, off or replay"),
        ("openai:x", {"base_url": "no-scheme/v1"}, "base URL is not valid"),
    ],
)
def test_options_are_checked(model, options, message):
    with pytest.raises(InputError, match=message):
        LLM(model, **options)


def test_making_an_llm_loads_nothing(server):
    code = f"""
import sys
from kprag.llm import LLM
LLM("hf:x").identity, LLM("openai:x", base_url="{server.url}").identity
print({{"openai", "torch", "transformers", "tiktoken", "langchain_core"}} & set(sys.modules))
"""
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
    assert server.calls == []
