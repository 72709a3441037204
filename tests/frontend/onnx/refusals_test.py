"""Bad files and files past the limits get a quick refusal that names the cause."""

import unittest

import numpy as np
import onnx
from network import Network, Tensor
from network_case import NetworkCase
from onnx import helper


def field(number, payload):
    """A length-prefixed protobuf field."""
    header, length = [number << 3 | 2], len(payload)
    while length > 127:
        header.append(length & 127 | 128)
        length >>= 7
    return bytes([*header, length]) + payload


class Files(NetworkCase):
    def test_what_users_get_in_place_of_a_model(self):
        net = Network()
        whole = net.save(self.model, net.conv(net.input(3, 4, 4), 8)).read_bytes()
        for contents, word in [
            (b"", "empty"),
            (whole[: len(whole) // 2], "truncated"),
            (b"version https://git-lfs.github.com/spec/v1\n", "git lfs pull"),
            (b"PK\3\4....", "zip archive"),
            (b"<!DOCTYPE html>", "web page"),
            (b"plain words", "not an ONNX model"),
            (whole + field(7, b""), "corrupt"),
        ]:
            with self.subTest(word):
                self.model.write_bytes(contents)
                self.assert_refused(word)

    def test_file_size(self):
        with self.model.open("wb") as sparse:
            sparse.truncate(1 << 31)
        self.assert_refused("limit of 2 GiB", "external data")

    def test_nesting(self):
        graph = b""
        for _ in range(4000):
            graph = field(1, field(5, field(6, graph)))
        self.model.write_bytes(b"\x08\x08" + field(7, graph))
        self.assert_refused("nested deeper")

    def test_too_many_nodes_or_messages(self):
        self.model.write_bytes(b"\x08\x08" + field(7, field(1, b"") * 200_001))
        self.assert_refused("limit of 200000")
        self.model.write_bytes(b"\x08\x08" + field(7, field(1, field(5, b"") * 2_000_000)))
        self.assert_refused("unpacks to more than the limit")

    def test_external_data(self):
        inner = self.tool.folder / "inner"
        inner.mkdir()
        (self.tool.folder / "other.bin").write_bytes(bytes(64))
        (inner / "link.bin").symlink_to(self.tool.folder / "other.bin")
        (inner / "short.bin").write_bytes(bytes(3))
        self.model = inner / "model.onnx"
        for location, word in [
            ("../other.bin", "outside"),
            (str(self.tool.folder / "other.bin"), "outside"),
            ("link.bin", "outside"),
            ("absent.bin", "'absent.bin' is missing"),
            ("short.bin", "truncated"),
        ]:
            with self.subTest(location):
                net = Network()
                weights = onnx.TensorProto(dims=[2, 2], data_type=1, data_location="EXTERNAL")
                weights.external_data.add(key="location", value=location)
                net.save(self.model, net.add("MatMul", [net.input(2), weights], 0))
                self.assert_refused(word)


class Graphs(NetworkCase):
    def test_one_bad_node(self):
        kernel = np.ones((2, 3, 1, 1))
        short = onnx.TensorProto(dims=[2, 3, 1, 1], data_type=1, raw_data=bytes(20))
        cases = [
            ("Conv", [kernel], {"winding": 1}, "'winding'"),
            ("Conv", [kernel], {"strides": [0, 1]}, "strides"),
            ("Conv", [kernel], {"group": 1.0}, "wrong type"),
            ("Conv", [np.ones((2, 5, 1, 1))], {}, "for 5 channels"),
            ("Conv", [np.ones((2, 3, 5, 5))], {}, "larger than its padded input"),
            ("Conv", [kernel * np.nan], {}, "NaN"),
            ("Conv", [short], {}, "holds 20 bytes"),
            ("Add", [Tensor("nowhere", kernel)], {}, "'nowhere'"),
            ("Add", [Tensor("add0", kernel)], {}, "cycle"),
            ("Add", [np.ones(5)], {}, "do not broadcast"),
            ("Reshape", [[7, -1]], {}, "cannot take the shape"),
            ("Expand", [[1 << 20, 1 << 20, 3, 4, 4]], {}, "limit is 2^30"),
            ("Reshape", [[1] * 12 + [48]], {}, "more axes than the limit of 12"),
            ("MaxPool", [], {"kernel_shape": [1, (1 << 24) + 1]}, "limit of 16777216"),
            ("NonZero", [], {}, "multiply by a mask"),
            ("TopK", [[17]], {}, "from 1 to 16"),
            ("GatherND", [[[0, 3]]], {}, "out of range"),
            ("ScatterND", [[[0, 1]], kernel], {}, "shape 1x4x4"),
            ("Gather", [[3]], {"axis": 1}, "out of range"),
            ("Transpose", [], {"perm": [0, 1, 1, 2]}, "twice"),
            ("Resize", [None, [1.0, 1.0, 2.0, 2.0]], {"mode": "cubic"}, "'cubic'"),
            ("QuantizeLinear", [0.0], {}, "positive"),
            ("Relu", [1.0], {}, "at most 1"),
        ]
        for operator, operands, attributes, word in cases:
            with self.subTest(word):
                net = Network()
                y = net.add(operator, [net.input(3, 4, 4), *operands], 0, **attributes)
                net.save(self.model, y)
                self.assert_refused(f"{operator} '{y.name}'", word)

    def test_all_obstacles_are_listed(self):
        net = Network()
        first = net.add("LSTM", [net.input(3, 4)], 0)
        second = net.add("Mod", [net.add("Relu", [first], 0), 2.0], 0)
        third = net.add("Relu", [second], 0, leak=1)
        net.save(self.model, third)
        self.assert_refused("3 obstacles", first.name, second.name, third.name)

    def test_three_dimensional_convolution(self):
        net = Network()
        net.save(self.model, net.add("Conv", [net.input(2, 4, 4, 4), np.ones((3, 2, 2, 2, 2))], 0))
        self.assert_refused("3-D convolution", "depth part of the channels")

    def test_cache_that_grows(self):
        net = Network()
        net.declared = [helper.make_tensor_value_info("past_key", 1, [1, 2, "tokens", 4])]
        net.save(self.model, net.add("Relu", [Tensor("past_key", np.zeros(1))], 0))
        self.assert_refused("cache", "use_cache=False")

    def test_choice_that_would_multiply_nan_by_zero(self):
        net = Network()
        x = net.input(3)
        operands = [net.add("Greater", [x, 0.0], 0), net.add("Log", [x], 0), 0.0]
        net.save(self.model, net.add("Where", operands, 0))
        self.assert_refused("may be undefined")

    def test_operands_of_different_types_do_not_crash(self):
        net = Network()
        x = net.input(value=np.zeros((8, 3), np.uint8))
        net.save(self.model, net.add("Sub", [1.0, x], 0))
        self.call("inspect", self.model)

    def test_folding_stays_within_the_memory_limit(self):
        net = Network()
        filler = net.add("ConstantOfShape", [[1 << 15, 1 << 15]], 0)
        mean = net.add("ReduceMean", [filler], 0)
        net.save(self.model, net.add("Add", [net.input(3), mean], 0))
        self.assert_refused(mean.name, "memory limit")

    def test_channels_count_against_the_memory_limit(self):
        net = Network()
        y = net.add("MaxPool", [net.input(1, 2, 2)], 0, kernel_shape=[2, 2])
        net.save(self.model, y)
        self.assert_refused("memory limit", options=["--input-shape", f"1x{1 << 27}x2x2"])

    def test_reduction_longer_than_a_window(self):
        net = Network()
        long = net.add("Expand", [net.input(1), [1, (1 << 24) + 1]], 0)
        y = net.add("ReduceMax", [long], 0, axes=[1])
        net.save(self.model, y)
        self.assert_refused(f"ReduceMax '{y.name}'", "limit of 16777216")

    def test_function_that_calls_itself(self):
        net = Network()
        body = [helper.make_node("F", ["x"], ["y"], domain="own")]
        net.functions = [helper.make_function("own", "F", ["x"], ["y"], body, [])]
        net.save(self.model, net.add("F", [net.input(3)], 0, "own"))
        self.assert_refused("nested deeper")

    def test_opset_from_the_future(self):
        net = Network(opset=99)
        net.save(self.model, net.add("Relu", [net.input(3)], 0))
        self.assert_refused("opset")


if __name__ == "__main__":
    unittest.main()
