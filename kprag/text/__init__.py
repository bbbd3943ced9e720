"""Words with offsets, and the phrase identity that every stage shares."""

from kprag.text.language import Language, get_language
from kprag.text.text import Text

__all__ = ["Language", "Text", "get_language"]
