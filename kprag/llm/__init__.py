"""An LLM as a source of keyphrases: back ends, prompts, reply parsing, the cache and usage."""

from kprag.llm.prompt import Prompt, copy_prompt, list_prompts, load_prompt
from kprag.llm.source import CONCURRENCY, LLM, Rendering
from kprag.llm.usage import Estimate, Usage

__all__ = [
    "CONCURRENCY",
    "LLM",
    "Estimate",
    "Prompt",
    "Rendering",
    "Usage",
    "copy_prompt",
    "list_prompts",
    "load_prompt",
]
