"""--state and --input-value, in float against NumPy."""

import unittest

import numpy as np
from network import SAMPLES, Network
from network_case import NetworkCase
from recurrence import add_layer, new_layer, run_layer, streaming_lstm


class State(NetworkCase):
    def assert_streams(self, frames, expected, options):
        """The frames are the data of the first input, and the first output is the only result."""
        results = self.tool.outputs("run", self.model, {"input0": frames}, *options)
        self.assertEqual(len(results), 1)
        np.testing.assert_allclose(*results.values(), expected, rtol=1e-4, atol=1e-5)

    def test_a_stream_equals_one_long_sequence(self):
        for steps in (1, 3):
            with self.subTest(steps=steps):
                net = Network(opset=14)
                layer = new_layer(net, "LSTM", 3, 4)
                options = streaming_lstm(net, layer, steps, self.model)
                frames = net.weights(700, steps, 3)  # more than one batch of the threads
                whole = run_layer(layer, frames.reshape(1, -1, 3))[0]
                self.assert_streams(frames, whole.reshape(700, steps, 1, 4), options)

    def test_stacked_state_comes_apart(self):
        net = Network(opset=14)
        options = streaming_lstm(net, new_layer(net, "LSTM", 3, 4), 1, self.model)
        operators = [x["operator"] for x in self.report("inspect", self.model, *options)["layers"]]
        self.assertEqual(operators.count("feedback"), 2)
        self.assertNotIn("gather", operators)

    def test_the_cache_of_a_convolution(self):
        net = Network()
        x, cache = net.input(3, 1, 2), net.input(3, 1, 4)
        both = net.add("Concat", [cache, x], np.zeros((SAMPLES, 3, 1, 6)), axis=3)
        kept = net.add("Slice", [both, [2], [6], [3]], 0)
        weights = net.weights(5, 3, 1, 5)
        net.save(self.model, net.add("Conv", [both, weights], 0), kept)
        signal = np.pad(np.concatenate(x.value[:, :, 0], 1), [(0, 0), (4, 0)])
        windows = np.lib.stride_tricks.sliding_window_view(signal, 5, 1)
        whole = np.einsum("ctk,mck->mt", windows, weights[:, :, 0])
        expected = whole.reshape(5, 1, SAMPLES, 2).transpose(2, 0, 1, 3)
        self.assert_streams(x.value, expected, ["--state", f"{kept.name}={cache.name}"])

    def running_sum(self):
        net = Network()
        x, before = net.input(3), net.input(3)
        net.save(self.model, net.add("Add", [x, before], 0))
        return x.value

    def test_state_that_is_also_the_result(self):
        x = self.running_sum()
        options = ["--state", "add0=input1"]
        self.assert_refused("no result", "--stop-at 'add0'", options=options, status=2)
        self.assert_streams(x, x.cumsum(0), [*options, "--stop-at", "add0"])

    def test_suggestion(self):
        net = Network(opset=14)
        layer = new_layer(net, "LSTM", 4, 4)
        x, h, c = net.input(1, 4), net.input(1, 4), net.input(1, 4)
        hidden, last_h, last_c = add_layer(net, layer, x, [h, c])
        net.save(self.model, net.reshape(hidden, 1, 4), last_h, last_c)
        options = [f"{last_h.name}={h.name}", f"{last_c.name}={c.name}"]
        advice = "add: --state '{}' --state '{}'\n".format(*options)
        self.assertIn(advice, self.call("inspect", self.model).stderr)
        followed = self.call("inspect", self.model, "--state", options[0], "--state", options[1])
        self.assertEqual(followed.stderr, "")
        self.running_sum()
        self.assertEqual(self.call("inspect", self.model).stderr, "")

    def test_wrong_options(self):
        net = Network()
        x, cache = net.input(3), net.input(2)
        grown = net.add("Concat", [cache, x], 0, axis=1)
        net.save(self.model, net.add("Neg", [grown], 0), grown)
        for option, word in [
            ("concat0", "OUTPUT=INPUT"),
            ("concat=input1", "nearest name is 'concat0'"),
            ("concat0=cache", "'input0', 'input1'"),
            ("input1=concat0", "as in concat0=input1"),
        ]:
            self.assert_refused(word, options=["--state", option], status=2)
        self.assert_refused("a cache that grows", options=["--state", "concat0=input1"])


class InputValue(NetworkCase):
    def setUp(self):
        super().setUp()
        self.net = Network()
        self.x = self.net.input(3)
        factor = self.net.input(value=np.ones((SAMPLES, 3), np.int32))
        del self.net.inputs[factor.name]
        self.y = self.net.add("Mul", [self.x, self.net.add("Cast", [factor], 0, to=1)], 0)

    def test_one_number_or_all(self):
        for text, numbers in [("2", 2), ("1,-2,3", [1, -2, 3])]:
            self.y.value = self.x.value * numbers
            self.assert_computes(self.net, self.y, options=["--input-value", f"input1={text}"])

    def test_wrong_values(self):
        self.net.save(self.model, self.y)
        for option, word, status in [
            ("input1", "NAME=16000", 2),
            ("input1=two", "NAME=16000", 2),
            ("rate=2", "'input0', 'input1'", 2),
            ("input1=1,2", "shape is 1x3", 1),
            ("input1=0.5", "int32 cannot hold", 1),
        ]:
            self.assert_refused(word, options=["--input-value", option], status=status)


if __name__ == "__main__":
    unittest.main()
