"""LSTM, GRU and RNN, and the Loop and Scan that stand for them, in float against NumPy."""

import unittest

import numpy as np
from network import SAMPLES, Network, Tensor
from network_case import NetworkCase
from onnx import helper
from recurrence import add_layer, new_layer, random_stack


class Layers(NetworkCase):
    def test_random_layers(self):
        for seed in range(60):
            with self.subTest(seed):
                net = Network(seed, batch=[1, 2][seed % 2], opset=14)
                self.assert_computes(net, *random_stack(net, SAMPLES))

    def test_sequences_of_one_sample_start_afresh(self):
        net = Network(opset=14)
        x = net.input(3, 4, 5)
        rows = net.add("Reshape", [x, [3, 4, 5]], x.value.reshape(-1, 4, 5))
        starts = [net.weights(3, 2, 6), net.weights(3, 2, 6)]
        layer = new_layer(net, "LSTM", 5, 6, direction="bidirectional")
        outputs = [
            net.reshape(y, y.value.size // SAMPLES) for y in add_layer(net, layer, rows, starts)
        ]
        self.assert_computes(net, *outputs)

    def test_the_layers_do_not_grow_with_the_steps(self):
        def operators(steps):
            net = Network(opset=14)
            net.save(
                self.model, add_layer(net, new_layer(net, "GRU", 3, 4), net.input(steps, 3))[0]
            )
            return self.operators()

        self.assertEqual(operators(2), operators(300))
        self.assertEqual(operators(2).count("feedback"), 1)
        self.assertNotIn("feedback", operators(1))

    def test_refusals(self):
        for words, change in [
            (["sequence_lens", "--input-value"], lambda net, node: (4, net.name_of(np.int32([2])))),
            (["weights must be constant"], lambda net, node: (1, node.input[0])),
            (["biases should have the shape 1x24"], lambda net, node: (3, node.input[1])),
            (["initial state should have the shape 1x1x4"], lambda net, node: (5, node.input[1])),
        ]:
            with self.subTest(words[0]):
                net = Network(opset=14)
                y = add_layer(net, new_layer(net, "GRU", 3, 4, layout=1), net.input(5, 3))[0]
                index, name = change(net, net.nodes[-1])
                net.nodes[-1].input[index] = name
                net.save(self.model, y)
                self.assert_refused(*words)


def body_of(inner, inputs, outputs):
    declared = [
        [helper.make_empty_tensor_value_info(t.name) for t in ts] for ts in (inputs, outputs)
    ]
    return helper.make_graph(inner.nodes, "body", *declared)


class Loops(NetworkCase):
    """The cell is h = tanh(x W + h R), or the softmax of that sum, which cannot run in a loop."""

    def start(self, steps, function="Tanh", batch=1):
        self.net = net = Network(batch=batch)
        self.inner = Network()
        self.inner.initializers = net.initializers  # so that the body reads them from outside
        self.function = function
        self.x = net.input(steps, 3)
        self.w, self.r = net.weights(3, 4), net.weights(4, 4, gain=0.4)
        self.first = np.tile(net.weights(1, 4), (batch, 1))

    def inside(self, operator, *operands, **attributes):
        self.inner.nodes.append(
            helper.make_node(
                operator,
                [self.inner.name_of(operand) for operand in operands],
                [f"inner{len(self.inner.nodes)}"],
                **attributes,
            )
        )
        return Tensor(self.inner.nodes[-1].output[0], np.zeros(0))

    def cell(self, x, h, r):
        sums = self.inside("MatMul", x, self.w), self.inside("MatMul", h, r)
        return self.inside(self.function, self.inside("Add", *sums))

    def expected(self, order):
        h, steps = self.first[:1], []
        for t in order:
            total = self.x.value[:, t] @ self.w + h @ self.r
            powers = np.exp(total)
            h = np.tanh(total) if self.function == "Tanh" else powers / powers.sum(1, keepdims=True)
            steps.append(h)
        return np.stack(steps, 1)

    def add_loop(self, steps, indices=None):
        """As tf2onnx writes it: the loop counts by itself, and hands its weights on."""
        number, goes_on, count, h, r = (Tensor(name, np.zeros(0)) for name in "ngchr")
        index = count if indices is None else self.inside("Gather", indices, number)
        after = self.cell(self.inside("Gather", self.x, index, axis=1), h, r)
        next_count = self.inside("Add", count, 1)
        outputs = [self.inside("Less", next_count, steps), next_count, after, r, after]
        body = body_of(self.inner, [number, goes_on, count, h, r], outputs)
        inputs = [self.net.name_of(operand) for operand in (None, True, 0, self.first, self.r)]
        self.net.nodes.append(
            helper.make_node("Loop", inputs, ["count", "last", "r_", "all"], body=body)
        )
        values = self.expected(range(steps) if indices is None else indices)
        every = self.net.add("Transpose", [Tensor("all", values)], values, perm=[1, 0, 2])
        return every, Tensor("last", values[:, -1])

    def test_a_loop_becomes_one_cell(self):
        for batch in (1, 2):
            self.start(40, batch=batch)
            self.assert_computes(self.net, *self.add_loop(39))
            self.assertEqual(self.operators().count("conv"), 2)

    def test_a_loop_that_takes_its_steps_in_any_order(self):
        self.start(5)
        self.assert_computes(self.net, *self.add_loop(4, [4, 0, 0, -2]))

    def test_scan(self):
        self.start(6)
        h, x = Tensor("h", np.zeros(0)), Tensor(self.x.name, np.zeros(0))  # it hides the sequence
        after = self.cell(x, h, self.r)
        ways = {
            f"scan_{side}_{what}": [1]
            for side in ("input", "output")
            for what in ("axes", "directions")
        }
        inputs = [self.net.name_of(self.first), self.x.name]
        body = body_of(self.inner, [h, x], [after, after])
        self.net.nodes.append(
            helper.make_node("Scan", inputs, ["last", "all"], body=body, num_scan_inputs=1, **ways)
        )
        values = self.expected(range(6)[::-1])
        negated = self.net.add("Neg", [self.x], -self.x.value)
        self.assert_computes(
            self.net, Tensor("all", values[:, ::-1]), Tensor("last", values[:, -1]), negated
        )
        self.assertIn("feedback", self.operators())

    def test_other_bodies_are_unrolled_up_to_a_limit(self):
        self.start(4, "Softmax")
        self.assert_computes(self.net, *self.add_loop(4))
        self.assertEqual(self.operators().count("softmax"), 4)
        self.start(33, "Softmax")
        self.net.save(self.model, *self.add_loop(33))
        self.assert_refused("limit for that is 32 steps", "--state")

    def test_a_loop_that_the_data_ends_or_that_runs_past_its_input(self):
        self.start(4)
        outputs = self.add_loop(4)
        body = self.net.nodes[0].attribute[0].g
        body.node[-1].input[0] = "h"
        self.net.save(self.model, *outputs)
        self.assert_refused("the data decides when it ends", "--state")
        body.node[-1].input[0] = body.node[-2].output[0]
        body.node[-1].input[1] = self.net.name_of(5)
        self.net.save(self.model, *outputs)
        self.assert_refused("index 4 is out of range")


if __name__ == "__main__":
    unittest.main()
