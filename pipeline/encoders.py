"""Running the local ONNX models. This is the one module that loads them."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache
from typing import Any, TypeVar

import numpy as np
from tokenizers import Tokenizer

from omni_memory.pipeline.models import identity, locate
from omni_memory.pipeline.vectors import Floats, unit
from omni_memory.workspace.errors import OmniError

#: The most tokens of a memory that its vector stands for.
MAX_TOKENS = 192
_CHARS_PER_TOKEN = 10
_THREADS = 4

Result = TypeVar("Result")


class Model:
    """Each text is run alone: in a batch, a quantised model's result depends on the others."""

    def __init__(self, name: str, weights: str, tokenizer: str) -> None:
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # it is on by default, and read at import
        import onnxruntime

        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.log_severity_level = 4
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_EXTENDED
        self.name = name
        try:
            self._session = onnxruntime.InferenceSession(weights, options, ["CPUExecutionProvider"])
            self._tokenizer = Tokenizer.from_file(tokenizer)
        except Exception as error:  # neither library has an error class of its own to catch
            raise self._failure(error) from error
        self._inputs = [given.name for given in self._session.get_inputs()]
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(MAX_TOKENS)

    def tokens(self, text: str, limit: int = MAX_TOKENS) -> tuple[Any, Floats]:
        """Return a text's encoding, and a vector for each of its first tokens."""
        encoding = self._tokenizer.encode(text[: limit * _CHARS_PER_TOKEN])
        kept = [*range(min(len(encoding), limit) - 1), len(encoding) - 1]
        return encoding, self._run(np.array(encoding.ids)[kept], np.zeros(len(kept)))

    def embed(self, text: str) -> Floats:
        return unit(self.tokens(text)[1].mean(axis=0))

    def judge(self, query: str, text: str) -> float:
        """Return a cross-encoder's logit for how well the text answers the query."""
        most = MAX_TOKENS * _CHARS_PER_TOKEN
        encoding = self._tokenizer.encode(query[:most], text[:most])
        return float(self._run(encoding.ids, encoding.type_ids).ravel()[-1])

    def _run(self, ids: Any, types: Any) -> Floats:
        given = {"input_ids": ids, "token_type_ids": types, "attention_mask": np.ones(len(ids))}
        try:
            feed = {name: np.array([given[name]], np.int64) for name in self._inputs}
            output: Floats = np.atleast_2d(self._session.run(None, feed)[0][0])
        except Exception as error:
            raise self._failure(error) from error
        return output

    def _failure(self, error: Exception) -> OmniError:
        return OmniError(
            f"cannot run the model {self.name}; fetch it again or set another: {error}"
        )


def in_parallel(work: Callable[[str], Result], texts: Sequence[str]) -> list[Result]:
    """Run a model on each text. It lets go of the interpreter while it works."""
    with ThreadPoolExecutor(min(os.cpu_count() or 1, _THREADS)) as pool:
        return list(pool.map(work, texts))


def load(name: str) -> Model | None:
    """Return a model if it is on this machine. A long-lived process loads each one once."""
    files = locate(name)
    return _load(name, *files, identity(name)) if files else None


@lru_cache(maxsize=2)
def _load(name: str, weights: str, tokenizer: str, _identity: str) -> Model:
    return Model(name, weights, tokenizer)
