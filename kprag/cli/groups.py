"""The arguments that several commands share."""

from argparse import ArgumentParser, ArgumentTypeError
from typing import Any

COLUMNS = ("title", "body", "keyphrases", "id")


def command(commands: Any, name: str, summary: str) -> ArgumentParser:
    return commands.add_parser(
        name, help=summary, description=f"{summary[0].upper()}{summary[1:]}."
    )


def inputs(parser: ArgumentParser, name: str = "INPUT", count: int | str = "+") -> None:
    parser.add_argument(
        "inputs", nargs=count, metavar=name, help="a file, a folder, or - for stdin"
    )
    columns(parser)


def columns(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("columns, where they cannot be told").add_argument
    for column in COLUMNS:
        add(f"--{column}-column", metavar="NAME")
    add("--separator", metavar="TEXT", help="what stands between the keyphrases in a cell")


def index(parser: ArgumentParser, required: bool = False) -> None:
    parser.add_argument("--index", required=required, metavar="DIR", help="made by `kprag fit`")
    models(parser)


def models(parser: ArgumentParser) -> None:
    parser.add_argument("--language", help="such as fr; English, or the index's, by default")
    parser.add_argument("--encoder", metavar="MODEL", help="a sentence-transformers model")
    device(parser)


def device(parser: ArgumentParser) -> None:
    parser.add_argument("--device", help="cpu, cuda, cuda:1 or mps; a GPU if there is one")


def sources(parser: ArgumentParser) -> None:
    summary = "what to merge, such as extractor,neighbours,llm; or a baseline, such as textrank"
    parser.add_argument("--sources", metavar="NAMES", help=summary)


def ray(parser: ArgumentParser) -> None:
    summary = "use Ray: the cluster at RAY_ADDRESS, or else this machine's cores"
    parser.add_argument("--ray", action="store_const", const=True, help=summary)


def protocol(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--protocol", choices=("kprag", "chan2019"), help="chan2019 compares with published work"
    )


def llm(parser: ArgumentParser, shots: bool = True) -> Any:
    add = parser.add_argument_group("LLM (none is called unless you name one)").add_argument
    add("--llm", metavar="SPEC", help="openai:MODEL, ollama:MODEL or hf:MODEL")
    add("--base-url", metavar="URL", help="an OpenAI-compatible server")
    if shots:
        add("--shots", type=int, metavar="K", help="examples per prompt; 5 with an index, else 0")
        add("--examples", choices=("nearest", "random"))
    add("--prompt", metavar="NAME_OR_FILE", help="see `kprag prompt list`")
    add("--samples", type=int, metavar="N", help="merge N replies by frequency")
    add("--concurrency", type=int, metavar="N", help="requests in flight")
    add("--context", type=int, metavar="TOKENS", help="the model's context length")
    add("--max-tokens", type=int, metavar="TOKENS", help="the limit on a reply")
    add("--cache", choices=("on", "off", "replay"), help="replay: use cached replies alone")
    return add


def other_sources(parser: ArgumentParser, shots: bool = True) -> None:
    add = llm(parser, shots)
    add("--dry-run", action="store_true", help="count requests and tokens; send and write nothing")
    add("--price", type=_prices, metavar="IN,OUT", help="per million input and output tokens")
    parser.add_argument(
        "--with",
        dest="saved",
        action="append",
        type=_named_file,
        metavar="NAME=FILE",
        help="another system's saved predictions, as a source",
    )


def commas(text: str) -> list[str]:
    return [part.strip() for part in text.split(",") if part.strip()]


def _prices(text: str) -> tuple[float, float]:
    try:
        first, second = map(float, text.split(","))
        if not (first >= 0 and second >= 0):
            raise ValueError
    except ValueError:
        raise ArgumentTypeError("give two numbers, such as 0.15,0.60") from None
    return first, second


def _named_file(text: str) -> tuple[str, str]:
    name, _, file = text.partition("=")
    if not name or not file:
        raise ArgumentTypeError("give a name and a file, such as gpt=predictions.jsonl")
    return name, file
