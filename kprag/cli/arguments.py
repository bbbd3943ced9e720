"""The commands' arguments. Defaults belong to the API: an option left out is not passed on."""

from argparse import ArgumentParser, ArgumentTypeError
from typing import Any, NoReturn

from kprag import __version__

COLUMNS = ("title", "body", "keyphrases", "id")


class _Parser(ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"error: {message}. See `{self.prog} --help`.\n")


def build_parser() -> ArgumentParser:
    parser = _Parser(prog="kprag", description="Predict keyphrases, in your collection's style.")
    parser.add_argument("--version", action="version", version=f"kprag {__version__}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    predict = _command(commands, "predict", "suggest keyphrases for documents")
    _inputs(predict)
    _index(predict)
    add = predict.add_argument
    add("--out", metavar="FILE", help="a .xlsx, .csv or .jsonl file, in place of standard output")
    add("--format", choices=("table", "jsonl", "csv", "xlsx"))
    add("--top", type=int, metavar="N", help="give N phrases, not the number expected to be best")
    add("--select", choices=("best", "split"), help="split: cut present and absent phrases apart")
    add("--sources", metavar="NAMES", help="what to merge, such as extractor,neighbours,llm")
    add("--explain", action="store_true", help="give each phrase's reason")
    add("--only", metavar="FILE", help="allow only a file's terms; 'collection' for the index's")
    add("--ban", metavar="FILE", help="never suggest a file's phrases")
    add("--seeds", type=_commas, metavar="WORDS", help="lean toward these, separated by commas")
    _other_sources(predict)

    fit = _command(commands, "fit", "build an index from labelled documents, and learn their style")
    _inputs(fit, "LABELLED")
    fit.add_argument("--out", required=True, metavar="DIR", help="the index's folder")
    _models(fit)
    _other_sources(fit)

    update = _command(commands, "add", "add labelled documents to an index, or replace them by id")
    _inputs(update, "LABELLED")
    _index(update, required=True)
    remove = _command(commands, "remove", "remove documents from an index")
    remove.add_argument("ids", nargs="+", metavar="ID")
    _index(remove, required=True)
    trust = _command(commands, "trust", "learn how far an index should trust another LLM or file")
    _index(trust, required=True)
    _other_sources(trust)
    info = _command(commands, "info", "show what an index holds")
    info.add_argument("index", metavar="DIR")

    evaluate = _command(commands, "evaluate", "score predictions against labelled documents")
    _inputs(evaluate, "GOLD", count=1)
    add = evaluate.add_argument
    add("predictions", metavar="PREDICTIONS")
    add("--protocol", choices=("kprag", "chan2019"), help="chan2019 compares with published work")
    add("--gold-stemmed", action="store_true", help="the gold phrases are Porter stems already")
    add("--language", help="such as fr; English by default")
    add("--json", action="store_true", help="print one JSON object")

    convert = _command(commands, "convert", "show what is read from files, as JSON Lines")
    _inputs(convert)
    convert.add_argument("--out", metavar="FILE")

    prompt = _command(commands, "prompt", "list, copy and preview prompts")
    actions = prompt.add_subparsers(dest="action", metavar="ACTION")
    _command(actions, "list", "list the prompts")
    copy = _command(actions, "copy", "copy a prompt out for editing")
    copy.add_argument("name", metavar="NAME")
    copy.add_argument("file", nargs="?", metavar="FILE", help="by default, into ./prompts")
    show = _command(actions, "show", "print what would be sent for the first document")
    _inputs(show)
    _index(show)
    _llm(show)
    return parser


def _command(commands: Any, name: str, summary: str) -> ArgumentParser:
    return commands.add_parser(
        name, help=summary, description=f"{summary[0].upper()}{summary[1:]}."
    )


def _inputs(parser: ArgumentParser, name: str = "INPUT", count: int | str = "+") -> None:
    parser.add_argument(
        "inputs", nargs=count, metavar=name, help="a file, a folder, or - for stdin"
    )
    add = parser.add_argument_group("columns, where they cannot be told").add_argument
    for column in COLUMNS:
        add(f"--{column}-column", metavar="NAME")
    add("--separator", metavar="TEXT", help="what stands between the keyphrases in a cell")


def _index(parser: ArgumentParser, required: bool = False) -> None:
    parser.add_argument("--index", required=required, metavar="DIR", help="made by `kprag fit`")
    _models(parser)


def _models(parser: ArgumentParser) -> None:
    parser.add_argument("--language", help="such as fr; English, or the index's, by default")
    parser.add_argument("--encoder", metavar="MODEL", help="a sentence-transformers model")


def _llm(parser: ArgumentParser) -> Any:
    add = parser.add_argument_group("LLM (none is called unless you name one)").add_argument
    add("--llm", metavar="SPEC", help="openai:MODEL, ollama:MODEL or hf:MODEL")
    add("--base-url", metavar="URL", help="an OpenAI-compatible server")
    add("--shots", type=int, metavar="K", help="examples per prompt; 5 with an index, else 0")
    add("--examples", choices=("nearest", "random"))
    add("--prompt", metavar="NAME_OR_FILE", help="see `kprag prompt list`")
    add("--samples", type=int, metavar="N", help="merge N replies by frequency")
    add("--concurrency", type=int, metavar="N", help="requests in flight")
    add("--context", type=int, metavar="TOKENS", help="the model's context length")
    add("--max-tokens", type=int, metavar="TOKENS", help="the limit on a reply")
    add("--cache", choices=("on", "off", "replay"), help="replay: use cached replies alone")
    return add


def _other_sources(parser: ArgumentParser) -> None:
    add = _llm(parser)
    add("--dry-run", action="store_true", help="count requests and tokens; send and write nothing")
    add("--price", type=_prices, metavar="IN,OUT", help="per million input and output tokens")
    parser.add_argument(
        "--with",
        dest="saved",
        action="append",
        type=_named_file,
        metavar="NAME=FILE",
        help="merge another system's saved predictions",
    )


def _commas(text: str) -> list[str]:
    return [part.strip() for part in text.split(",") if part.strip()]


def _prices(text: str) -> tuple[float, float]:
    try:
        first, second = map(float, text.split(","))
    except ValueError:
        raise ArgumentTypeError("give two numbers, such as 0.15,0.60") from None
    return first, second


def _named_file(text: str) -> tuple[str, str]:
    name, _, file = text.partition("=")
    if not name or not file:
        raise ArgumentTypeError("give a name and a file, such as gpt=predictions.jsonl")
    return name, file
