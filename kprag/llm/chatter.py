"""What a model says around its list, or in place of one."""

import re

_THINKING = re.compile(r"\A.*(?:</think(?:ing)?>|\[/THINK\])|(?:<think(?:ing)?>|\[THINK\]).*", re.S)
_ENGLISH = (
    r"sorry[,.!]|unfortunately,|as an ai\b|my apologies|there (?:is|are) no\b"
    r"|no key ?(?:words|phrases)\b|(?:none|n/a)\W*$|i(?:['’]m| am) (?:\w+ )?(?:sorry|afraid|unable|"
    r"not able)|i (?:apologi[sz]e|can['’]?t|cannot|can not|won['’]t|will not|do not|don['’]t)\b"
)
# Prompts ask for the document's language, and a refusal comes in it too.
_FOREIGN = (
    "je suis désolée?|désolée?,|je ne (?:peux|suis)|(?:es )?tut mir leid|entschuldigung,"
    "|leider kann ich|ich kann [^.:]*(?:nicht|keine?)|lo siento|lo lamento|no puedo|mi dispiace"
    "|non posso|desculpe|sinto muito|não posso|het spijt me|ik kan [^.:]*(?:niet|geen)"
    "|jag kan inte|tyvärr|beklager|jeg kan ikke|valitettavasti|en voi|sajnálom|îmi pare rău"
    "|nu pot|извините|к сожалению|я не могу"
)
REFUSAL = re.compile(rf"\W*(?:{_ENGLISH}|(?:{_FOREIGN})(?!\w))", re.I)
_WILL_NOT = re.compile(r".*(?:can['’]?t|cannot|unable to|won['’]t) (?:help|assist|comply|fulfil)")
_PLEASANTRY = re.compile(
    r"(?:sure|certainly|of course|okay)[,.!]|(?:here (?:are|is)|here['’]s|let me|i hope|"
    r"hope this|feel free|would you|if you|these (?:are|key\w+)|note:)\s",
    re.I,
)
_SENTENCE = re.compile(r"[A-Z][^;,]* (?:is|are|was|has|does|cannot|could) [^;]*[.…]$")


def answer(reply: str) -> str:
    """The reply without the model's reasoning."""
    return _THINKING.sub("", reply).strip()


def declines(text: str) -> bool:
    """Firmly, so that a list which follows is advice and not an answer."""
    return bool(REFUSAL.match(text) and _WILL_NOT.match(text))


def is_chatter(line: str) -> bool:
    asks_or_announces = line.rstrip("*").endswith((":", "!", "?"))
    return asks_or_announces or bool(_PLEASANTRY.match(line) or _SENTENCE.match(line))
