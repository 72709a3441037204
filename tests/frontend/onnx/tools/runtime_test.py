"""The operators of ONNX Runtime's optimized and dynamically quantized files, against NumPy."""

import math
import unittest

import numpy as np
from network import Network, Tensor, convolve
from network_case import NetworkCase
from onnx import helper
from tool import snr_db

RUNTIME = "com.microsoft"


def sigmoid(x):
    return 1 / (1 + np.exp(-x))


def gelu(x):
    return x / 2 * (1 + np.vectorize(math.erf)(x / math.sqrt(2)))


def fast_gelu(x):
    return x / 2 * (1 + np.tanh(math.sqrt(2 / math.pi) * (x + 0.044715 * x**3)))


class Fused(NetworkCase):
    def test_conv_with_a_sum_and_each_activation(self):
        net = Network()
        x, skip = net.input(3, 5, 4), net.input(4, 5, 4)
        weights, bias = net.weights(4, 3, 3, 3, gain=0.3), net.weights(4)
        y = convolve(x.value, weights, pads=(1, 1, 1, 1)) + bias[:, None, None] + skip.value
        outputs = [
            net.add(
                "FusedConv",
                [x, weights, bias, skip],
                value,
                RUNTIME,
                pads=[1, 1, 1, 1],
                activation=name,
                activation_params=parameters,
            )
            for name, parameters, value in [
                ("Relu", None, np.maximum(y, 0)),
                ("Tanh", None, np.tanh(y)),
                ("Clip", [-0.5, 1.0], y.clip(-0.5, 1)),
                ("LeakyRelu", [0.3], np.maximum(y, 0.3 * y)),
                ("HardSigmoid", [0.3, 0.4], (0.3 * y + 0.4).clip(0, 1)),
            ]
        ]
        self.assert_computes(net, *outputs)

    def test_gemm(self):
        net = Network()
        x, weights, bias = net.input(5), net.weights(3, 5), net.weights(3)
        y = 0.5 * x.value @ weights.T + 2 * bias
        common = {"alpha": 0.5, "beta": 2.0, "transB": 1}
        selu = {"activation": "Selu", "activation_alpha": 1.5, "activation_gamma": 0.7}
        outputs = [
            net.add("FusedGemm", [x, weights, bias], value, RUNTIME, **common, **attributes)
            for attributes, value in [
                ({"activation": "LeakyRelu"}, np.maximum(y, 0.01 * y)),
                (selu, 0.7 * np.where(y > 0, y, 1.5 * np.expm1(y))),
            ]
        ]
        self.assert_computes(net, *outputs)

    def test_matmul_with_transposes(self):
        net = Network()
        x, weights = net.input(4, 3), net.weights(5, 4)
        y = 0.25 * x.value.transpose(0, 2, 1) @ weights.T
        stack = net.weights(3, 1, 2)  # 1 x 3 x 2 once its batch axis is in front
        first = net.add("FusedMatMul", [x, weights], y, RUNTIME, transA=1, transB=1, alpha=0.25)
        second = net.add("FusedMatMul", [x, stack], x.value @ stack[:, 0], RUNTIME, transBatchB=1)
        self.assert_computes(net, first, second)

    def test_gelus(self):
        net = Network()
        x, bias = net.input(3, 6), net.weights(6)
        self.assert_computes(
            net,
            net.add("Gelu", [x], gelu(x.value), RUNTIME),
            net.add("BiasGelu", [x, bias], gelu(x.value + bias), RUNTIME),
            net.add("FastGelu", [x, bias], fast_gelu(x.value + bias), RUNTIME),
            net.add("QuickGelu", [x], x.value * sigmoid(1.702 * x.value), RUNTIME),
            net.add("QuickGelu", [x], x.value * sigmoid(x.value), RUNTIME, alpha=1.0),
        )

    def test_advice(self):
        for operator, domain, words in [
            ("ReorderInput", "com.microsoft.nchwc", "ORT_ENABLE_EXTENDED"),
            ("GroupQueryAttention", RUNTIME, "use_cache=False"),
            ("TreeEnsembleRegressor", "ai.onnx.ml", "decision trees"),
        ]:
            net = Network()
            net.save(self.model, net.add(operator, [net.input(3)], 0, domain))
            self.assert_refused(operator, words)


def dynamic_quantize(net, x):
    names = [f"{x.name}_{part}" for part in ("integers", "scale", "zero")]
    net.nodes.append(helper.make_node("DynamicQuantizeLinear", [x.name], names))
    return [Tensor(name, x.value) for name in names]


def quantized_weights(net, *shape):
    """Integers, their scale and zero point, and the real numbers that they stand for."""
    integers = net.random.integers(0, 256, shape).astype(np.uint8)
    return integers, np.float32(0.004), np.uint8(120), (integers - 120.0) * 0.004


class Dynamic(NetworkCase):
    def layer(self, net, operator, x, shape, compute):
        """As quantize_dynamic writes it."""
        integers, scale, zero = dynamic_quantize(net, x)
        weights, weight_scale, weight_zero, reals = quantized_weights(net, *shape)
        sums = net.add(operator, [integers, weights, zero, weight_zero], 0)
        scales = net.add("Mul", [scale, weight_scale], 0)
        return net.add("Mul", [net.add("Cast", [sums], 0, to=1), scales], compute(x.value, reals))

    def test_network_is_calibrated_as_a_float_one(self):
        net = Network()
        y = self.layer(net, "ConvInteger", net.input(2, 4, 4), (3, 2, 3, 3), convolve)
        y = self.layer(net, "MatMulInteger", net.reshape(y, 12), (12, 5), np.matmul)
        self.assert_computes(net, y)
        self.assertEqual(self.operators(), ["conv", "conv"])
        design = self.tool.compile(self.model, net.inputs, "--bits", 8)
        self.assertGreater(snr_db(y.value, self.outputs(design, net.inputs)), 30)

    def test_fused_forms(self):
        net = Network()
        x, bias = net.input(3, 6), net.weights(4)
        weights = net.random.integers(-127, 128, (6, 4)).astype(np.int8)
        scales = np.abs(net.weights(4, gain=0.01))
        y = x.value @ (weights * scales) + bias
        integers, scale, zero = dynamic_quantize(net, x)
        operands = [integers, weights, scale, scales, zero, None, bias]
        self.assert_computes(
            net,
            net.add("DynamicQuantizeMatMul", [x, weights, scales, None, bias], y, RUNTIME),
            net.add("MatMulIntegerToFloat", operands, y, RUNTIME),
        )

    def test_lstm_equals_the_float_one(self):
        net = Network()
        x = net.transpose(net.input(5, 3), 1, 0, 2)
        first, scale, zero, first_reals = quantized_weights(net, 2, 3, 16)
        second, _, _, second_reals = quantized_weights(net, 2, 4, 16)
        common = {"hidden_size": 4, "direction": "bidirectional"}
        bias, parameters = net.weights(2, 32), [np.full(2, scale), np.full(2, zero)]
        operands = [x, first, second, bias, None, None, None, None, *parameters, *parameters]
        fused = net.add("DynamicQuantizeLSTM", operands, 0, RUNTIME, **common)
        reals = [weights.transpose(0, 2, 1) for weights in (first_reals, second_reals)]
        plain = net.add("LSTM", [x, *reals, bias], 0, **common)
        results = self.tool.outputs("run", net.save(self.model, fused, plain), net.inputs)
        self.assertGreater(snr_db(results[plain.name], results[fused.name]), 100)

    def test_weights_of_four_bits(self):
        net = Network()
        x = net.input(40)
        nibbles, zeros = (net.random.integers(0, 16, (3, 3, n), np.uint8) for n in (16, 1))
        scales = np.abs(net.weights(3, 3, 1))
        padded_zeros = np.pad(zeros[..., 0], [(0, 0), (0, 1)])
        packed = [pairs[..., 0::2] | pairs[..., 1::2] << 4 for pairs in (nibbles, padded_zeros)]
        outputs = [
            net.add(
                "MatMulNBits",
                [x, packed[0], scales.ravel(), given],
                x.value @ ((nibbles - zero) * scales).reshape(3, 48)[:, :40].T,
                RUNTIME,
                K=40,
                N=3,
                bits=4,
                block_size=16,
            )
            for given, zero in ((None, 8.0), (packed[1], zeros.astype(float)))
        ]
        self.assert_computes(net, *outputs)

    def test_integers_themselves_are_refused(self):
        net = Network()
        net.save(self.model, dynamic_quantize(net, net.input(3))[0])
        self.assert_refused("quantize_static")


if __name__ == "__main__":
    unittest.main()
