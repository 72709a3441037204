"""Products, attention, masks and normalisation against NumPy (docs/attention.md)."""

import json
import os
import unittest
from collections import Counter

import numpy as np
from network import Network
from network_case import NetworkCase
from tool import snr_db
from transformer_layers import (
    attend,
    binary,
    block,
    cast,
    normalized,
    rotated,
    self_attention,
    softmax,
    where,
)

FITTED, TESTED = 48, 16  # samples
COUNT = FITTED + TESTED
LEAST = np.finfo(np.float32).min
EFFORT = int(os.environ.get("ONNX2HW_TEST_EFFORT", "1"))


def sequence(net, tokens, channels):
    return net.input(value=net.weights(COUNT, tokens, channels))


def padding_flags(net, tokens, dtype):
    """1 for a word. Calibration sees only the middle positions change, and the test all of them."""
    lengths = net.random.integers(tokens // 2, tokens - 1, COUNT)
    lengths[FITTED:] = np.arange(TESTED) % tokens + 1
    return (np.arange(tokens) < lengths[:, None]).astype(dtype)


class AttentionCase(NetworkCase):
    def compiled_snr(self, net, output, *options, rtl=False):
        """On the samples that calibration did not see."""
        net.save(self.model, output)
        fitted = {name: value[:FITTED] for name, value in net.inputs.items()}
        tested = {name: value[FITTED:] for name, value in net.inputs.items()}
        self.design = self.tool.compile(self.model, fitted, "--dsps", 200, *options)
        actual = self.tool.outputs("run", self.design, tested)[output.name]
        if rtl:
            options = ["--frames", 2, "--stall", 0.3, "--simulator", "icarus"]
            simulated = self.tool.outputs("sim", self.design, tested, *options)[output.name]
            np.testing.assert_array_equal(simulated, actual[:2])
        return snr_db(output.value[FITTED:], actual)

    def assert_follows(self, net, output, wide_db=48, narrow_db=26):
        net.save(self.model, output)
        in_float = self.tool.outputs("run", self.model, net.inputs)[output.name]
        self.assertGreater(snr_db(output.value, in_float), 90)
        self.assertGreater(self.compiled_snr(net, output, "--bits", 16), wide_db)
        self.assertGreater(self.compiled_snr(net, output, "--bits", 8), narrow_db)

    def compiled_layers(self):
        return json.loads((self.design / "design.json").read_text())["graph"]["nodes"]

    def compiled_operators(self):
        return Counter(layer["operator"] for layer in self.compiled_layers())


class Products(AttentionCase):
    def test_random_stacks_and_transposes(self):
        for seed in range(12 * EFFORT):
            with self.subTest(seed=seed):
                net = Network(seed, batch=[1, 4, "n"][seed % 3])
                stack = net.random.integers(1, 4, net.random.integers(0, 3))
                rows, depth, columns = net.random.integers(1, 7, 3)
                operands = []
                for shape in [(rows, depth), (depth, columns)]:
                    own_stack = np.where(net.random.random(len(stack)) < 0.3, 1, stack)
                    is_transposed = net.random.random() < 0.5
                    stored = shape[::-1] if is_transposed else shape
                    x = net.input(value=net.weights(COUNT, *own_stack, *stored))
                    rank = x.value.ndim
                    axes = [*range(rank - 2), rank - 1, rank - 2]
                    operands.append(net.transpose(x, *axes) if is_transposed else x)
                # So few values calibrate an operand that the test's may be clipped.
                self.assert_follows(net, binary(net, "MatMul", *operands), 55, 20)

    def test_a_tensor_times_itself(self):
        net = Network()
        x = net.dense(sequence(net, 5, 4), 6)
        self.assert_follows(net, binary(net, "MatMul", x, net.transpose(x, 0, 2, 1)), 55)
        self.assert_follows(net, binary(net, "MatMul", net.transpose(x, 0, 2, 1), x), 55)

    def test_einsum(self):
        sizes = dict(zip("bhqkdcw", (COUNT, 2, 3, 4, 5, 6, 3), strict=True))
        for equation in [
            "bqhd,bkhd->bhqk",
            "bhqk,bkhd->bqhd",
            "bqc,chd->bqhd",
            "bqhd,hdc->bqc",
            "bqd,dc,bkc->bqk",
            "bq,bk->bqk",
            "bqqd,bkd->bk",
            "bhqd->bdh",
        ]:
            with self.subTest(equation):
                net = Network()
                arrays = [
                    net.weights(*(sizes[label] for label in term))
                    for term in equation.split("->")[0].split(",")
                ]
                operands = [net.input(value=a) if len(a) == COUNT else a for a in arrays]
                y = net.add("Einsum", operands, np.einsum(equation, *arrays), equation=equation)
                self.assert_follows(net, y)

    def test_a_wrong_equation_is_refused(self):
        for equation in ["bq,bk", "bqd,bkd->bqz", "bqd,bdk->bqk", "bqd,bkd->bqq", "", "b.d,bkd"]:
            with self.subTest(equation):
                net = Network()
                operands = [sequence(net, 3, 4), sequence(net, 5, 4)]
                net.save(self.model, net.add("Einsum", operands, 0, equation=equation))
                self.assert_refused("equation does not suit")


class Masks(AttentionCase):
    TOKENS = 8
    CAUSAL = np.tril(np.ones((TOKENS, TOKENS), bool))

    def check(self, net, mask):
        """Two layers share the mask, as in real models."""
        x = sequence(net, self.TOKENS, 8)
        for _ in range(2):
            x = binary(net, "Add", x, self_attention(net, x, 2, mask=mask))
        self.assert_follows(net, x, narrow_db=24)
        self.assertNotIn("softmax", self.compiled_operators())

    def flags(self, net, dtype=np.int64):
        x = net.input(value=padding_flags(net, self.TOKENS, dtype))
        return net.reshape(x, 1, 1, self.TOKENS)

    def adding(self, net, term):
        return lambda scores: binary(net, "Add", scores, term)

    def test_constant_sums(self):
        for hidden in [-np.inf, LEAST, -1e9, -1e4]:
            with self.subTest(hidden):
                net = Network()
                bias = net.weights(2, self.TOKENS, self.TOKENS)
                self.check(net, self.adding(net, np.where(self.CAUSAL, bias, hidden)))

    def test_constant_choices(self):
        for hidden in [-np.inf, LEAST, -1e4]:
            with self.subTest(hidden):
                net = Network()
                self.check(net, lambda s, net=net, h=hidden: where(net, self.CAUSAL, s, float(h)))

    def test_padding_as_bert_spells_it(self):
        for dtype, hidden in [(np.int64, LEAST), (np.float32, -1e4), (np.uint8, -1e9)]:
            with self.subTest(dtype):
                net = Network()
                is_padding = binary(net, "Sub", 1.0, cast(net, self.flags(net, dtype), np.float32))
                self.check(net, self.adding(net, binary(net, "Mul", is_padding, hidden)))

    def test_padding_that_chooses_scores(self):
        net = Network()
        is_word = cast(net, self.flags(net), bool)
        self.check(net, lambda scores: where(net, is_word, scores, -np.inf))

    def test_padding_and_a_causal_mask(self):
        net = Network()
        padding = where(net, cast(net, self.flags(net), bool), 0.0, -np.inf)
        both = binary(net, "Add", padding, np.where(self.CAUSAL, 0, -np.inf))
        self.check(net, self.adding(net, both))

    def test_padding_from_a_length(self):
        net = Network()
        lengths = net.input(value=net.random.integers(1, 9, (COUNT, 1, 1, 1)).astype(np.uint8))
        lead = binary(net, "Sub", cast(net, lengths, np.float32), np.arange(8.0) + 1)
        beyond = net.add("Clip", [lead, -1.0, 0.0], np.clip(lead.value, -1, 0))
        self.check(net, self.adding(net, binary(net, "Mul", beyond, 1e9)))

    def test_an_input_that_holds_the_huge_numbers(self):
        net = Network()
        mask = net.input(value=(padding_flags(net, self.TOKENS, np.float32) - 1) * 1e9)
        self.check(net, self.adding(net, net.reshape(mask, 1, 1, self.TOKENS)))

    def test_weights_that_are_an_output(self):
        net = Network()
        x = sequence(net, self.TOKENS, 8)
        scores = binary(net, "MatMul", net.dense(x, 3), net.transpose(net.dense(x, 3), 0, 2, 1))
        self.assert_follows(net, softmax(net, where(net, self.CAUSAL, scores, -np.inf)))

    def test_minus_infinity_elsewhere_is_refused(self):
        net = Network()
        net.save(self.model, binary(net, "Add", sequence(net, 2, 2), np.array([0, -np.inf])))
        design = self.tool.folder / "design"
        self.refused([self.model, "--target", "dneuro", "-o", design], "holds minus infinity")


class Outliers(AttentionCase):
    def test_channels_of_queries_keys_and_values(self):
        net = Network()
        x = sequence(net, 6, 8)
        gains, offsets = np.logspace(-0.8, 0.8, 16), net.weights(16, gain=20)
        queries = binary(net, "Mul", net.dense(x, 16), gains)
        keys = binary(net, "Add", binary(net, "Mul", net.dense(x, 16), 1 / gains), offsets)
        values = binary(net, "Add", binary(net, "Mul", net.dense(x, 16), gains), offsets)
        # The projection weighs all channels alike again, so that the faint ones count.
        weights = net.weights(16, 8) / gains[:, None]
        y = binary(net, "MatMul", attend(net, queries, keys, values, 2), weights)
        self.assert_follows(net, binary(net, "Sub", y, offsets @ weights))

    def test_a_channel_and_a_token_in_front_of_a_normalisation(self):
        for form in ["operator", "spelt", "rms"]:
            with self.subTest(form):
                net = Network()
                offsets = np.zeros((6, 32))
                offsets[0, 3] = 400
                x = binary(net, "Add", net.dense(sequence(net, 6, 32), 32), offsets)
                y = normalized(net, x, form)
                self.assert_follows(net, binary(net, "Mul", y, 1.0 * (np.arange(32) != 3)))

    def test_many_faint_keys(self):
        net = Network()
        x = sequence(net, 100, 4)
        bias = np.where(np.arange(100) == 0, 6.0, 0.0)
        y = self_attention(net, x, 1, mask=lambda scores: binary(net, "Add", scores, bias))
        self.assert_follows(net, y, narrow_db=28)


class Blocks(AttentionCase):
    def test_cross_attention(self):
        net = Network()
        x, memory = sequence(net, 3, 5), sequence(net, 7, 6)
        y = attend(net, net.dense(x, 8), net.dense(memory, 8), net.dense(memory, 6), 2)
        self.assert_follows(net, y)

    def test_a_classifier_is_lean(self):
        net = Network()
        x = block(net, net.dense(sequence(net, 5, 4), 8), 2, is_fused=True)
        x = normalized(net, x)
        self.assert_follows(net, net.dense(net.add("Gather", [x, 0], x.value[:, 0], axis=1), 3))
        operators = self.compiled_operators()
        # Three normalisations of two passes each, two sums, and two passes for the softmax.
        self.assertEqual(operators["elementwise"], 10)
        self.assertEqual(operators["pool"], 1)
        hidden = [x for x in self.compiled_layers() if x["shape.channels"] == 16]
        self.assertEqual({layer["shape.width"] for layer in hidden}, {1})

    def test_without_samples(self):
        net = Network()
        x = net.input(value=np.tanh(net.weights(COUNT, 6, 8)))
        y = block(net, x, 2, mask=lambda scores: where(net, Masks.CAUSAL[:6, :6], scores, -np.inf))
        design = self.tool.compile(net.save(self.model, y), None, "--dsps", 200)
        self.assertGreater(
            snr_db(y.value, self.tool.outputs("run", design, net.inputs)[y.name]), 35
        )

    def test_random_encoders(self):
        for seed in range(8 * EFFORT):
            with self.subTest(seed=seed):
                net = Network(seed, batch=[1, 4, "n"][seed % 3])
                pick = net.random.choice
                heads, tokens = int(pick([1, 2, 3])), int(pick([1, 2, 5, 7, 18]))
                causal = np.tril(np.ones((tokens, tokens), bool))
                x = net.dense(sequence(net, tokens, 8), heads * int(pick([4, 6])))
                y = block(
                    net,
                    x,
                    heads,
                    norm=pick(["operator", "spelt", "rms"]),
                    norm_first=pick([False, True]),
                    is_fused=pick([False, True]),
                    mask=pick([None, lambda s, n=net, c=causal: where(n, c, s, -np.inf)]),
                    turn=pick([None, lambda x, n=net: rotated(n, x)]),
                )
                self.assert_follows(net, y, 40, 20)
                self.assertGreater(self.compiled_snr(net, y, rtl=seed % 4 == 0), 24)


if __name__ == "__main__":
    unittest.main()
