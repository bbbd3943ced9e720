"""The `kprag` command: parse arguments, call the API, print."""

import io
import logging
import os
import sys
from collections.abc import Sequence

from kprag.cli.arguments import build_parser
from kprag.errors import KpragError

log = logging.getLogger("kprag")


def main(argv: Sequence[str] | None = None) -> int:
    parser = build_parser()
    arguments, unknown = parser.parse_known_args(argv)
    if unknown:
        parser.prog += f" {arguments.command}"
        parser.error(f"unrecognized arguments: {' '.join(unknown)}")
    os.environ.setdefault("TRANSFORMERS_VERBOSITY", "error")
    os.environ.setdefault("HF_HUB_VERBOSITY", "error")
    if isinstance(sys.stdout, io.TextIOWrapper):  # Windows would write a file in a legacy encoding
        sys.stdout.reconfigure(encoding=None if sys.stdout.isatty() else "utf-8", errors="replace")
    messages = _Messages()
    log.addHandler(messages)
    log.setLevel(logging.INFO)
    try:
        from kprag.cli import commands, research

        module = commands if hasattr(commands, arguments.command) else research
        return getattr(module, arguments.command)(arguments) or 0
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # for the flush at exit
        return 141
    except KeyboardInterrupt:
        _end_bars()
        resumes = arguments.command in ("finetune", "compare")
        resumes |= bool(vars(arguments).get("llm")) and vars(arguments).get("cache") != "off"
        log.error("Interrupted.%s", " The same command resumes from what was saved." * resumes)
        return 130
    except (KpragError, OSError) as error:
        _end_bars()
        log.error("%s", error)
        return 1
    finally:
        log.removeHandler(messages)


def _end_bars() -> None:
    from tqdm import tqdm

    for bar in list(getattr(tqdm, "_instances", ())):
        bar.close()


class _Messages(logging.Handler):
    """One line each on standard error, above any progress bar."""

    def emit(self, record: logging.LogRecord) -> None:
        from tqdm import tqdm

        from kprag.io.display import one_line

        label = f"{record.levelname.lower()}: " if record.levelno > logging.INFO else ""
        tqdm.write(label + one_line(record.getMessage()), file=sys.stderr)
