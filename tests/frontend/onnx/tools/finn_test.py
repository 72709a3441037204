"""FINN's and QONNX's operators, and TopK, against NumPy. Integer networks must be exact."""

import unittest

import numpy as np
import onnx
from network import SAMPLES, Network, Tensor, convolve, windows
from network_case import NetworkCase
from onnx import helper

GENERAL = "qonnx.custom_op.general"
LAST = "qonnx.custom_op.channels_last"


def thresholded(net, x, thresholds, axis=1, scale=1.0, bias=0.0, **attributes):
    counts = (np.moveaxis(x.value, axis, -1)[..., None] >= thresholds.astype(np.float32)).sum(-1)
    value = scale * np.moveaxis(counts, -1, axis) + bias
    attributes.update(out_scale=scale, out_bias=bias, out_dtype="INT8")
    return net.add("MultiThreshold", [x, thresholds], value, GENERAL, **attributes)


def whole(net, low, high, *shape):
    return net.random.integers(low, high + 1, shape).astype(np.float32)


def even_thresholds(net, channels, count, span):
    steps = (np.arange(count) - count / 2) * span / count
    return steps * net.random.uniform(0.5, 2, (channels, 1)) + net.weights(channels, 1)


def top_k(net, x, k, axis, largest=1):
    order = np.argsort(-x.value if largest else x.value, axis, kind="stable")
    order = order.take(range(k), axis)
    names = [f"{part}{len(net.nodes)}" for part in ("values", "indices")]
    operands = [x.name, net.name_of([k])]
    net.nodes.append(helper.make_node("TopK", operands, names, axis=axis, largest=largest))
    return Tensor(names[0], np.take_along_axis(x.value, order, axis)), Tensor(names[1], order)


class FinnCase(NetworkCase):
    def note_type(self, tensor, name):
        """As FINN tells that a float tensor holds integers."""
        model = onnx.load(self.model)
        note = model.graph.quantization_annotation.add(tensor_name=tensor.name)
        note.quant_parameter_tensor_names.add(key="finn_datatype", value=name)
        onnx.save(model, self.model)

    def assert_design_is_exact(self, net, y, calibration=None):
        design = self.tool.compile(self.model, calibration)
        np.testing.assert_array_equal(self.outputs(design, net.inputs), y.value)


class Thresholds(FinnCase):
    def streamlined(self, make_thresholds):
        net = Network()
        x = net.input(value=whole(net, 0, 15, SAMPLES, 3, 6, 6))
        weights = whole(net, -1, 1, 5, 3, 3, 3)
        sums = net.add("Conv", [x, weights], convolve(x.value, weights))
        y = thresholded(net, sums, make_thresholds(net), bias=-4.0)
        self.assert_computes(net, y)
        self.note_type(x, "UINT4")
        self.assert_design_is_exact(net, y)

    def test_rounded_even_thresholds_cost_nothing(self):
        self.streamlined(lambda net: np.ceil(even_thresholds(net, 5, 15, 90)))
        self.assertEqual(self.operators(), ["conv"])

    def test_uneven_and_repeated_thresholds(self):
        self.streamlined(lambda net: whole(net, -6, 6, 5, 7) * 9)

    def test_layouts_and_real_inputs(self):
        net = Network()
        x = net.input(3, 4, 5)
        self.assert_computes(
            net,
            thresholded(net, x, even_thresholds(net, 3, 7, 3), scale=0.3, bias=0.1),
            thresholded(net, x, net.weights(5, 3), axis=3, data_layout="NHWC"),
            thresholded(net, x, np.array([[0.1]]), scale=2.0, bias=-1.0),
            thresholded(net, net.reshape(x, 12, 5), net.weights(5, 2), axis=2, scale=-1.0),
        )
        net.save(self.model, net.add("MultiThreshold", [x, net.weights(5, 3)], 0, GENERAL))
        self.assert_refused("data_layout")

    def test_xnor_and_average_pool(self):
        net = Network()
        x = net.input(value=net.random.integers(0, 2, (SAMPLES, 4, 4, 9), np.uint8))
        weights = whole(net, 0, 1, 9, 3)
        agreeing = (x.value[..., None] == weights).sum(-2)
        real = net.add("Cast", [x], x.value, to=1)
        y = net.add("XnorPopcountMatMul", [real, weights], agreeing, GENERAL)
        # Four numbers of 4 bits have a sum of 6.
        sums = agreeing.reshape(SAMPLES, 2, 2, 2, 2, 3).sum((2, 4))
        sizes = {"kernel": 2, "stride": 2, "ibits": 4, "obits": 4, "signed": 0}
        y = net.add("QuantAvgPool2d", [y], sums >> 2, GENERAL, data_layout="NHWC", **sizes)
        self.assert_computes(net, y)
        self.assert_design_is_exact(net, y)


class ChannelsLast(FinnCase):
    def test_layers(self):
        net = Network()
        x, weights = net.input(6, 5, 3), net.weights(4, 3, 2, 3)
        y = convolve(x.value.transpose(0, 3, 1, 2), weights.transpose(0, 3, 1, 2))
        y = net.add("Conv", [x, weights], y.transpose(0, 2, 3, 1), LAST, kernel_shape=[3, 2])
        gain, bias, mean, variance = net.weights(4, 4) ** 2 + 0.1
        value = (y.value - mean) / np.sqrt(variance + 1e-5) * gain + bias
        y = net.add("BatchNormalization", [y, gain, bias, mean, variance], value, LAST)
        value = value.reshape(SAMPLES, 2, 2, 2, 2, 4).max((2, 4))
        window = {"kernel_shape": [2, 2], "strides": [2, 2]}
        self.assert_computes(net, net.add("MaxPool", [y], value, LAST, **window))
        self.assertEqual(self.operators(), ["conv", "pool"])
        self.assert_computes(net, net.add("MaxPoolNHWC", [y], value, GENERAL, **window))

    def test_im2col(self):
        net = Network()
        x = net.input(6, 5, 3)
        taps = windows(x.value.transpose(0, 3, 1, 2), (2, 3), (2, 1), (2, 1), (1, 0, 0, 2), 1)
        value = taps.transpose(0, 2, 3, 4, 5, 1).reshape(SAMPLES, *taps.shape[2:4], -1)
        window = {"kernel_size": [2, 3], "stride": [2, 1], "dilations": [2, 1]}
        padding = {"pad_amount": [1, 0, 0, 2], "pad_value": 1}
        self.assert_computes(net, net.add("Im2Col", [x], value, GENERAL, **window, **padding))

    def test_quant_without_a_domain(self):
        net = Network()
        x = net.input(9)
        value = np.rint(x.value * 4).clip(-8, 7) / 4
        self.assert_computes(net, net.add("Quant", [x, 0.25, 0.0, 4.0], value, narrow=0, signed=1))


class TopK(FinnCase):
    def test_axes_and_directions(self):
        net = Network()
        x = net.input(6, 4)
        self.assert_computes(
            net, *top_k(net, x, 1, -1), *top_k(net, x, 3, 1), *top_k(net, x, 4, 2, largest=0)
        )

    def test_ties_keep_their_order_in_fixed_point(self):
        net = Network()
        x = net.input(value=net.random.integers(-2, 2, (64, 7), np.int8) * 50)
        x.value[0] = 7
        _, indices = top_k(net, x, 6, 1)
        self.assert_computes(net, indices)
        self.assert_design_is_exact(net, indices, net.inputs)


if __name__ == "__main__":
    unittest.main()
