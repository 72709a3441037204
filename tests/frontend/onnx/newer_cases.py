#!/usr/bin/env python3
"""Write ONNX's backend cases for the operators of transformers into a folder, for backend_test.c.

Debian's test data is older than these operators, so this needs a recent onnx package. It leaves out
the cases in 16-bit floats, whose stored answers are rounded more coarsely than the test allows.
"""

import importlib
import sys
from pathlib import Path

import numpy as np
import onnx
from onnx import numpy_helper

CASES = "onnx.backend.test.case.node"
MODULES = ["attention", "einsum", "gelu", "matmul", "rmsnormalization", "rotaryembedding"]
HALVES = (onnx.TensorProto.FLOAT16, onnx.TensorProto.BFLOAT16)


def write_case(case, folder):
    data = folder / "test_data_set_0"
    data.mkdir(parents=True, exist_ok=True)
    (folder / "model.onnx").write_bytes(case.model.SerializeToString())
    for kind, arrays in zip(("input", "output"), case.data_sets[0], strict=True):
        for index, array in enumerate(arrays):
            tensor = numpy_helper.from_array(np.asarray(array))
            (data / f"{kind}_{index}.pb").write_bytes(tensor.SerializeToString())


def main():
    for module in MODULES:
        importlib.import_module(f"{CASES}.{module}")
    for case in importlib.import_module(CASES)._NodeTestCases:  # what those modules have made
        if case.model.graph.input[0].type.tensor_type.elem_type not in HALVES:
            write_case(case, Path(sys.argv[1]) / case.name)


if __name__ == "__main__":
    main()
