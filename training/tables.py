"""The extractor's starting knowledge of words: MiniLM's word pieces, and their parts of speech."""

import numpy as np
from huggingface_hub import hf_hub_download
from safetensors.numpy import load_file
from textblob.en import lexicon

from kprag.extractor.pieces import Vocabulary
from kprag.retrieval.encoder import ENGLISH

DIMENSIONS = 160
_TAGS = ("NN", "NNS", "NNP", "JJ", "JJR", "VB", "VBZ", "VBG", "VBN", "VBD", "RB", "CD", "IN", "DT")
_SAME_TAG = {"NNPS": "NNP", "JJS": "JJR", "VBP": "VB", "RBR": "RB", "TO": "IN"}


def word_pieces() -> list[str]:
    with open(hf_hub_download(ENGLISH, "vocab.txt"), encoding="utf-8") as lines:
        return [line.rstrip("\n") for line in lines]


def meaning() -> np.ndarray:
    """The principal components of MiniLM's input vectors."""
    table = load_file(hf_hub_download(ENGLISH, "model.safetensors"))
    vectors = table["embeddings.word_embeddings.weight"]
    vectors = vectors - vectors[1000:].mean(0)  # the first rows are unused
    axes = np.linalg.eigh(vectors[1000:].T @ vectors[1000:])[1][:, ::-1][:, :DIMENSIONS]
    reduced = vectors @ axes
    return (0.5 * reduced / reduced[1000:].std()).astype(np.float32)


def grammar(pieces: list[str]) -> np.ndarray:
    """Per piece: the tags of the words that end in it, and how rare it is."""
    vocabulary = Vocabulary(pieces)
    tags = np.zeros((len(pieces), len(_TAGS) + 1))
    for word, tag in lexicon.items():
        if word.isalpha() and (word.islower() or word.lower() not in lexicon):
            tag = _SAME_TAG.get(tag, tag)
            tags[vocabulary.pieces(word.lower())[0], _TAGS.index(tag) if tag in _TAGS else -1] += 1
    tags /= tags.sum(1, keepdims=True).clip(1)
    suffix = np.array([piece.startswith("##") for piece in pieces])
    rarity = np.log((np.arange(len(pieces)) - 1900).clip(100) / 100) / 3  # rows go by frequency
    table = np.column_stack([tags, np.where(suffix, 2, rarity), suffix])
    table[0] = 0
    return 2 * table.astype(np.float32)
