"""Static word vectors, read from the files of the WordLlama package without importing it."""

from importlib import metadata
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file
from tokenizers import Tokenizer

from rootway.contracts.reasoning import Floats
from rootway.routing.classifier.algebra import sum_of


class WordLlamaVectors:
    def __init__(self) -> None:
        package = metadata.distribution("wordllama")
        folder = Path(str(package.locate_file("wordllama")))
        self._table = load_file(folder / "weights/l2_supercat_256.safetensors")["embedding.weight"]
        self._tokenizer = Tokenizer.from_file(folder / "tokenizers/l2_supercat_tokenizer_config.json").compile()
        self.id = f"wordllama {package.version}"
        self.width: int = self._table.shape[1]

    def knows(self, word: str) -> bool:
        return self._token(word) is not None

    def vector(self, word: str) -> Floats:
        if (token := self._token(word)) is not None:
            whole: Floats = self._table[token].astype(np.float32)
            return whole
        ids = self._tokenizer.encode(word, add_special_tokens=False).ids
        return sum_of(self._table.take(ids, 0).astype(np.float32))

    def _token(self, word: str) -> int | None:
        return self._tokenizer.token_to_id(f"\u2581{word}")  # The mark stands for the space before a word.
