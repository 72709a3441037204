"""The operators of ONNX Runtime's transformer optimizer, against NumPy."""

import unittest

import numpy as np
from network import SAMPLES, Network, Tensor
from network_case import NetworkCase
from onnx import helper
from tool import snr_db

RUNTIME = "com.microsoft"
TOKENS, HEADS, WIDTH = 5, 2, 8


def by_heads(x):
    return x.reshape(*x.shape[:2], HEADS, -1).transpose(0, 2, 1, 3)


def attention(queries, keys, values, visible=True, bias=0.0, scale=None):
    queries, keys, values = map(by_heads, (queries, keys, values))
    scores = queries @ keys.transpose(0, 1, 3, 2) * (scale or queries.shape[-1] ** -0.5) + bias
    powers = np.exp(scores - scores.max(-1, keepdims=True)) * visible
    result = (powers / powers.sum(-1, keepdims=True) @ values).transpose(0, 2, 1, 3)
    return result.reshape(*result.shape[:2], -1)


def layer_norm(x, gain, bias):
    return (x - x.mean(-1, keepdims=True)) / x.std(-1, keepdims=True) * gain + bias


def rms_norm(x, gain):
    return x / np.sqrt((x**2).mean(-1, keepdims=True)) * gain


def lengths_and_mask(net, tokens=TOKENS):
    lengths = net.random.integers(1, tokens + 1, SAMPLES).astype(np.int32)
    return lengths, (np.arange(tokens) < lengths[:, None]).astype(np.int32)


def self_attention(net, x, mask, visible, sizes=(WIDTH,) * 3, **attributes):
    weights, bias = net.weights(WIDTH, sum(sizes), gain=0.4), net.weights(sum(sizes), gain=0.2)
    parts = np.split(x.value @ weights + bias, np.cumsum(sizes[:2]), -1)
    value = attention(*parts, visible, scale=attributes.get("scale"))
    attributes.update(num_heads=HEADS, qkv_hidden_sizes=sizes)
    return net.add("Attention", [x, weights, bias, mask], value, RUNTIME, **attributes)


class Transformer(NetworkCase):
    def test_bert_layer(self):
        net = Network()
        ids, segments = (
            net.input(value=net.random.integers(0, n, (SAMPLES, TOKENS))) for n in (30, 2)
        )
        mask = net.input(value=lengths_and_mask(net)[1])
        words, positions, kinds = (net.weights(rows, WIDTH) for rows in (30, 9, 2))
        gain, bias, skip_bias = net.weights(3, WIDTH)
        operands = [ids, segments, words, positions, kinds, gain, bias, mask]
        names = [net.name_of(operand) for operand in operands]
        net.nodes.append(
            helper.make_node("EmbedLayerNormalization", names, ["x", "count"], domain=RUNTIME)
        )
        total = words[ids.value] + positions[:TOKENS] + kinds[segments.value]
        x, count = Tensor("x", layer_norm(total, gain, bias)), Tensor("count", mask.value.sum(1))
        y = self_attention(net, x, count, mask.value[:, None, None])
        value = layer_norm(y.value + skip_bias + x.value, gain, bias)
        y = net.add("SkipLayerNormalization", [y, x, gain, bias, skip_bias], value, RUNTIME)
        self.assert_computes(net, y, count)

        net.save(self.model, y)
        design = self.tool.compile(self.model, net.inputs, "--bits", 12)
        self.assertGreater(snr_db(y.value, self.outputs(design, net.inputs)), 30)

    def test_kinds_of_mask(self):
        net = Network()
        x = net.input(TOKENS, WIDTH)
        lengths, mask = lengths_and_mask(net)
        causal = np.tri(TOKENS, dtype=np.int32)
        padding = mask[:, None, None]
        late_start = np.arange(TOKENS) >= 2
        self.assert_computes(
            net,
            self_attention(net, x, None, causal, (4, 4, 6), unidirectional=1, scale=0.3),
            self_attention(net, x, net.input(value=mask), padding * causal, unidirectional=1),
            self_attention(net, x, net.input(value=lengths), padding),
            self_attention(net, x, np.array([TOKENS, 2], np.int32), late_start),
            self_attention(net, x, causal.T[None], causal.T),
        )

    def test_lengths_in_fixed_point(self):
        net = Network()
        lengths, mask = lengths_and_mask(net)
        x = net.input(TOKENS, WIDTH)
        y = self_attention(net, x, net.input(value=lengths), mask[:, None, None])
        design = self.tool.compile(net.save(self.model, y), net.inputs, "--bits", 16)
        self.assertGreater(snr_db(y.value, self.outputs(design, net.inputs)), 45)

    def test_cross_attention_and_packed_parts(self):
        net = Network()
        queries, keys, values = net.input(3, WIDTH), net.input(6, WIDTH), net.input(6, WIDTH)
        mask = net.input(value=lengths_and_mask(net, 6)[1])
        biases, score_bias = net.weights(3, WIDTH), net.weights(1, HEADS, 3, 6)
        parts = [x.value + bias for x, bias in zip((queries, keys, values), biases, strict=True)]
        operands = [queries, keys, values, biases.ravel(), mask, score_bias]
        value = attention(*parts, mask.value[:, None, None], score_bias)
        cross = net.add("MultiHeadAttention", operands, value, RUNTIME, num_heads=HEADS)
        packed = net.input(TOKENS, HEADS, 3, 4)
        value = attention(*(packed.value[:, :, :, i].reshape(-1, TOKENS, WIDTH) for i in range(3)))
        alone = net.add("MultiHeadAttention", [packed], value, RUNTIME, num_heads=HEADS)
        self.assert_computes(net, cross, alone)

    def test_quantized_attention(self):
        net = Network()
        x = net.input(TOKENS, WIDTH)
        names = ["integers", "scale", "zero"]
        net.nodes.append(helper.make_node("DynamicQuantizeLinear", [x.name], names))
        integers, scale, zero = (Tensor(name, x.value) for name in names)
        weights = net.random.integers(-99, 99, (WIDTH, 3 * WIDTH), np.int8)
        bias = net.weights(3 * WIDTH)
        value = attention(*np.split(x.value @ (weights * 0.005) + bias, 3, -1))
        operands = [integers, weights, bias, scale, 0.005, None, zero]
        self.assert_computes(net, net.add("QAttention", operands, value, RUNTIME, num_heads=HEADS))

    def test_quantized_embedding(self):
        net = Network()
        ids = net.input(value=net.random.integers(0, 30, (SAMPLES, TOKENS), np.int32))
        shapes = (30, WIDTH), (9, WIDTH), WIDTH, WIDTH
        integers = [net.random.integers(0, 256, shape, np.uint8) for shape in shapes]
        scales, zeros = [0.01, 0.02, 0.03, 0.04], np.array([128, 100, 0, 90], np.uint8)
        words, positions, gain, bias = (
            (x - float(zero)) * scale
            for x, scale, zero in zip(integers, scales, zeros, strict=True)
        )
        operands = [ids, None, *integers[:2], None, *integers[2:], None]
        for parameters in (scales, zeros):  # none for the segments
            operands += [*parameters[:2], None, *parameters[2:]]
        value = layer_norm(words[ids.value] + positions[:TOKENS], gain, bias)
        self.assert_computes(net, net.add("QEmbedLayerNormalization", operands, value, RUNTIME))

    def test_simplified_norms(self):
        net = Network()
        x, skip = net.input(TOKENS, WIDTH), net.input(TOKENS, WIDTH)
        gain, bias = net.weights(2, WIDTH)
        value = rms_norm(x.value + skip.value + bias, gain)
        fused = net.add("SkipSimplifiedLayerNormalization", [x, skip, gain, bias], value, RUNTIME)
        net.nodes[-1].output.extend(["", "", "sum"])
        plain = net.add("SimplifiedLayerNormalization", [x, gain], rms_norm(x.value, gain))
        self.assert_computes(net, fused, plain, Tensor("sum", x.value + skip.value + bias))

    def test_rotary_embedding(self):
        net = Network()
        x, angles = net.input(TOKENS, WIDTH), net.weights(9, 2)
        first, second = np.split(by_heads(x.value), 2, -1)
        turned = (first + 1j * second) * np.exp(1j * angles[3 : 3 + TOKENS])
        value = np.concatenate([turned.real, turned.imag], -1).transpose(0, 2, 1, 3)
        outputs = [
            net.add(
                "RotaryEmbedding",
                [x, positions, np.cos(angles), np.sin(angles)],
                value.reshape(x.value.shape),
                RUNTIME,
            )
            for positions in ([3], 3 + np.arange(TOKENS)[None])
        ]
        self.assert_computes(net, *outputs)

    def test_cache_is_refused(self):
        net = Network()
        operands = [net.input(1, WIDTH), net.weights(WIDTH, 3 * WIDTH), None, None, net.input(4)]
        net.save(self.model, net.add("Attention", operands, 0, RUNTIME, num_heads=HEADS))
        self.assert_refused("past keys and values", "use_cache=False")


if __name__ == "__main__":
    unittest.main()
