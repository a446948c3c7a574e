"""Tiny ONNX models whose results can be worked out by hand."""

import numpy as np
from onnx import TensorProto, helper, numpy_helper, save
from tokenizers import Tokenizer, normalizers, pre_tokenizers, processors
from tokenizers.models import WordLevel

#: The words of one concept share a direction, and every other word has none.
CONCEPTS = (
    "car automobile vehicle",
    "slow sluggish latency",
    "money payment invoice",
    "river",
    "list",
)


def embedder(folder, concepts=CONCEPTS):
    groups = [concept.split() for concept in concepts]
    rows = [np.zeros(len(groups))] * 3
    rows += [np.eye(len(groups))[n] for n, group in enumerate(groups) for _ in group]
    nodes = [helper.make_node("Gather", ["table", "input_ids"], ["out"])]
    return _save(folder, [word for group in groups for word in group], rows, nodes)


def reranker(folder, favourite):
    """A cross-encoder that likes one word."""
    nodes = [
        helper.make_node("Gather", ["table", "input_ids"], ["each"]),
        helper.make_node("ReduceMax", ["each"], ["out"], axes=[1], keepdims=0),
    ]
    return _save(folder, [favourite], [[0], [0], [0], [10]], nodes)


def _save(folder, words, rows, nodes):
    (folder / "onnx").mkdir(parents=True)
    vocabulary = {word: n for n, word in enumerate(["[UNK]", "[CLS]", "[SEP]", *words])}
    tokenizer = Tokenizer(WordLevel(vocabulary, "[UNK]"))
    tokenizer.normalizer = normalizers.Lowercase()
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    tokenizer.post_processor = processors.BertProcessing(("[SEP]", 2), ("[CLS]", 1))
    tokenizer.save(str(folder / "tokenizer.json"))
    graph = helper.make_graph(
        nodes,
        "tiny",
        [helper.make_tensor_value_info("input_ids", TensorProto.INT64, [1, None])],
        [helper.make_tensor_value_info("out", TensorProto.FLOAT, None)],
        [numpy_helper.from_array(np.array(rows, np.float32), "table")],
    )
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 13)], ir_version=8)
    save(model, folder / "onnx" / "model_quantized.onnx")
    return str(folder)
