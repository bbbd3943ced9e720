import io
import json
import socket
import subprocess
import sys
from pathlib import Path

import pytest
from llm_server import LLMServer, error

import kprag as package
from kprag.cli import options
from kprag.cli.arguments import build_parser

EXAMPLES = Path(__file__).parent.parent / "examples"
NEW, LABELLED = EXAMPLES / "new.jsonl", EXAMPLES / "labelled.jsonl"


def lines(text):
    return [json.loads(line) for line in text.splitlines()]


def test_predict_then_evaluate(kprag, index, new, tmp_path):
    out = tmp_path / "out.jsonl"
    assert kprag("predict", NEW, "--index", index, "--out", out).status == 0
    rows = lines(out.read_text())
    assert [row["id"] for row in rows] == [document.id for document in new]
    assert {"text", "score", "present", "spans", "sources"} <= set(rows[0]["keyphrases"][0])
    assert json.loads(kprag("evaluate", NEW, out, "--json").out)["all F1@M"] > 0.35


def test_more_metrics_and_the_error_analysis(kprag, new, tmp_path):
    file = tmp_path / "out.jsonl"
    rows = [{"id": d.id, "keyphrases": ["zzz", d.keyphrases[0]]} for d in new]
    file.write_text("\n".join(map(json.dumps, rows)))
    scores = json.loads(kprag("evaluate", NEW, file, "--metrics", "mrr", "--json").out)
    assert (scores["all MRR@5"], scores["intervals"]["all MRR@5"]) == (0.5, [0.5, 0.5])
    assert json.loads(kprag("errors", NEW, file, "--json").out)["counts"]["other wrong"] == 6
    assert kprag("errors", NEW, file, "--examples", 2).out.count("“zzz”") == 2


def test_compare_prices_a_run_then_makes_it(kprag, tmp_path):
    with LLMServer(lambda call: error(400) if "broken" in call.body["model"] else "bees") as server:
        command = ("compare", f"mine={NEW}", "--limit", 2, "--out", tmp_path / "out")
        command += ("--llm", "openai:compared", "--base-url", server.url, "--price", "1000,1000")
        command += ("--scores", "all F1@M", "--systems", "llm", "kprag")
        dry = kprag(*command, "--dry-run")
        assert "In all: 2 requests to send, 2 cached" in dry.out
        assert not server.calls
        assert not (tmp_path / "out").exists()
        run = kprag(*command, "llm@llm=openai:broken")
    assert run.out.startswith("mine: 2 documents")
    assert "LLM cost: 0.2200" in run.err
    assert (run.status, run.err.splitlines()[-1][:26]) == (1, "error: Some systems failed")


def test_finetune_is_given_only_the_options_that_were_named(kprag, monkeypatch):
    calls = []
    monkeypatch.setitem(vars(package), "finetune", lambda *given, **o: calls.append((*given, o)))
    command = "--kind tagger --out model --freeze 0 --rate 1e-4 --batch-size 4 --device cpu"
    assert kprag("finetune", NEW, *command.split()).status == 0
    [(documents, out, options)] = calls
    assert (len(list(documents)), out) == (6, "model")
    assert options == {
        "kind": "tagger",
        "freeze": 0,
        "rate": 1e-4,
        "batch_size": 4,
        "device": "cpu",
    }


@pytest.mark.parametrize(
    ("flags", "passed"),
    [
        ("", {}),
        ("--ray --device cpu", {"ray": True, "device": "cpu"}),
    ],
)
def test_ray_and_the_device_reach_the_predictor_only_when_named(monkeypatch, flags, passed):
    monkeypatch.setattr("kprag.predictor.Predictor", dict)
    arguments = build_parser().parse_args(["predict", "-", *flags.split()])
    assert options.predictor(arguments) == {"explain": False, "saved": {}, **passed}


def test_help_imports_no_numpy():
    command = [sys.executable, "-X", "importtime", "-m", "kprag", "compare", "--help"]
    run = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "llm@5,random" in run.stdout
    assert "kprag.cli" in run.stderr
    assert "numpy" not in run.stderr


def test_one_text_on_standard_input(kprag, monkeypatch):
    monkeypatch.setattr(
        sys, "stdin", io.StringIO("Heat pumps warm homes, and heat pumps are quiet.")
    )
    [row] = lines(kprag("predict", "-", "--top", 1).out)
    assert [phrase["text"] for phrase in row["keyphrases"]] == ["heat pumps"]


def test_remove_and_info(kprag, own_index, labelled):
    assert kprag("remove", labelled[0].id, "--index", own_index).status == 0
    assert kprag("info", own_index).out.split()[:2] == ["documents", str(len(labelled) - 1)]


def test_trust_from_a_file_is_kept(kprag, own_index):
    assert kprag("trust", "--index", own_index, "--with", f"gold={LABELLED}").status == 0
    run = kprag("predict", NEW, "--index", own_index, "--with", f"gold={NEW}")
    assert (run.status, run.err) == (0, "")
    assert "gold" in lines(run.out)[0]["keyphrases"][0]["sources"]


def test_a_dry_run_sends_nothing_and_a_run_reports_its_usage(kprag):
    with LLMServer() as server:
        command = ("predict", NEW, "--llm", "openai:priced", "--base-url", server.url)
        dry = kprag(*command, "--dry-run", "--price", "1,2")
        assert not server.calls
        assert "6 requests" in dry.out
        assert "Cost" in dry.out
        assert "6 requests, 600 input and 60 output tokens; 0 cached" in kprag(*command).err
        assert "6 cached" in kprag(*command).err


def test_a_failed_document_is_marked_and_fails_the_run(kprag, new):
    with LLMServer(lambda call: error(500) if new[0].title in call.document else "a; b") as server:
        run = kprag("predict", NEW, "--llm", "openai:flaky", "--base-url", server.url)
    assert run.status == 1
    assert ["error" in row for row in lines(run.out)] == [True] + [False] * 5
    assert "1 document failed" in run.err


def test_no_key_reaches_the_index_the_cache_or_the_log(kprag, own_index, tmp_path, monkeypatch):
    monkeypatch.setenv("KPRAG_API_KEY", "sk-very-secret")
    monkeypatch.setenv("KPRAG_CACHE", str(tmp_path / "cache"))
    with LLMServer() as server:
        run = kprag("trust", "--index", own_index, "--llm", "openai:m", "--base-url", server.url)
    assert server.calls[0].headers["authorization"] == "Bearer sk-very-secret"
    stored = b"".join(path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())
    assert b"sk-very-secret" not in stored + run.err.encode()
    assert server.url.encode() not in stored


def test_prompt_show_renders_the_examples_and_counts_tokens(kprag, index, new):
    out = kprag("prompt", "show", NEW, "--index", index, "--llm", "ollama:any", "--shots", 2).out
    assert out.count("[assistant]") == 2
    assert new[0].body in out
    assert "tokens" in out.splitlines()[-1]


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("predict missing.jsonl", "missing.jsonl"),
        ("predict broken.jsonl", "line 2"),
        ("fit text.txt --out index", "No document has both text and keyphrases"),
        ("fit text.txt --out .", "not an index"),
        ("predict text.txt --index damaged", "damaged"),
        ("predict text.txt --index nowhere", "There is no index"),
        ("predict text.txt --out text.txt", "text.txt"),
        ("predict text.txt --format jsonl --out damaged/index.safetensors", "an index's file"),
        ("predict text.txt --with a=x --with a=y", "one name"),
        ("predict text.txt --llm openai:gpt-4o-mini", "OPENAI_API_KEY"),
        ("predict text.txt --llm openai:m --base-url {closed}", "127.0.0.1"),
        ("predict text.txt --llm ollama:m --shots 5", "need an index"),
        ("predict text.txt --sources neighbours", "needs --index"),
        ("predict text.txt --samples 3", "Name one with --llm"),
        ("predict text.txt --top 0", "1 or more"),
        ("predict text.txt --with nameless", "a name and a file"),
        ("evaluate {new} {new} --metrics MAP,BLEU", "Unknown metric 'bleu'"),
        ("compare text.txt", "No gold document has keyphrases"),
        ("compare {new} {new}", "NAME=FILE"),
        ("compare {new} --out .", "holds no comparison"),
        ("compare {new} --systems textrnak", "There is no source 'textrnak'"),
        ("compare {new} --samples 3", "Name one with --llm"),
        ("compare {new} --gold-stemmed semeval", "No data set is named 'semeval'"),
        ("compare {new} --with a={{data}}.jsonl", "exists for none of new"),
        ("finetune {new} --kind bert --out model", "invalid choice"),
    ],
)
def test_a_fault_is_one_line_and_a_failure(kprag, tmp_path, monkeypatch, command, cause):
    monkeypatch.chdir(tmp_path)
    Path("text.txt").write_text("Heat pumps warm homes.")
    Path("broken.jsonl").write_text('{"text": "fine"}\n{"text": \n')
    Path("damaged").mkdir()
    Path("damaged/index.safetensors").write_text("?")
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        closed = f"http://127.0.0.1:{unheard.getsockname()[1]}/v1"
        run = kprag(*(word.format(closed=closed, new=NEW) for word in command.split()))
    assert run.status != 0
    [message] = run.err.splitlines()
    assert message.startswith("error: ")
    assert cause in message


def test_a_closed_pipe_ends_the_run_quietly():
    command = [sys.executable, "-m", "kprag", "convert", *[LABELLED] * 20]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.readline()
        process.stdout.close()
        assert process.stderr.read() == b""


@pytest.mark.parametrize("name", ["tags.csv", "tags.xlsx", "tags.jsonl"])
def test_an_output_in_the_input_folder_is_replaced_and_never_read(kprag, tmp_path, name):
    (tmp_path / "a.txt").write_text("Heat pumps strain the power grid.")
    (tmp_path / "meta.json").write_text('{"version": 1}')
    assert [kprag("predict", tmp_path, "--out", tmp_path / name).status for _ in "12"] == [0, 0]
    [row] = map(json.loads, kprag("predict", tmp_path).out.splitlines())
    assert row["file"] == str(tmp_path / "a.txt")
    assert kprag("predict", tmp_path, "--out", tmp_path / "a.txt").status == 1


def test_predicting_again_keeps_a_reviewed_sheet(kprag, tmp_path):
    given, sheet = tmp_path / "new.csv", tmp_path / "review.csv"
    given.write_text("id,abstract,keywords\na,Heat pumps.,\nb,Trams ran here.,transport\n")
    for _ in range(2):
        kprag("predict", given, "--out", sheet)
    assert len(list(tmp_path.iterdir())) == 2
    reviewed = sheet.read_bytes().replace(b"Heat pumps.,", b"Heat pumps.,heating")
    sheet.write_bytes(reviewed)
    assert "is kept as" in kprag("predict", given, "--out", sheet).err
    assert (tmp_path / "reviewed-1-review.csv").read_bytes() == reviewed


def test_fit_says_what_it_set_aside(kprag, own_index, tmp_path):
    (tmp_path / "one.csv").write_text("id,abstract,keywords\nb,Trams ran here.,transport\n")
    assert (
        "no longer has 48 documents" in kprag("fit", tmp_path / "one.csv", "--out", own_index).err
    )
    assert "transport" in kprag("info", "--index", own_index).out
