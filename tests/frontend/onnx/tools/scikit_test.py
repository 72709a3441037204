"""Pipelines as skl2onnx writes them, against NumPy."""

import unittest

import numpy as np
from network import Network, Tensor
from network_case import NetworkCase
from onnx import TensorProto, helper
from tool import snr_db

ML = "ai.onnx.ml"


def classifier(net, x, weights, labels, scores, **attributes):
    """The label, and the scores that the function `scores` makes of the sums."""
    bias = net.weights(len(weights))
    sums = x.value @ weights.T + bias
    places = sums.argmax(1) if len(weights) > 1 else (sums[:, 0] > 0).astype(int)
    has_names = isinstance(labels[0], str)
    attributes["classlabels_strings" if has_names else "classlabels_ints"] = labels
    attributes.update(coefficients=weights.ravel().tolist(), intercepts=bias.tolist())
    names = [f"{part}{len(net.nodes)}" for part in ("label", "scores")]
    net.nodes.append(helper.make_node("LinearClassifier", [x.name], names, domain=ML, **attributes))
    label = places if has_names else np.array(labels)[places]
    return Tensor(names[0], label), Tensor(names[1], scores(sums))


def softmax(x):
    return np.exp(x) / np.exp(x).sum(1, keepdims=True)


class Pipelines(NetworkCase):
    def test_logistic_regression_down_to_the_rtl(self):
        net = Network()
        offset, scale = np.array([0, 300, -5, 1.0]), np.array([1, 0.01, 0.2, 10])
        x = net.input(value=(net.weights(200, 4) / scale + offset).astype(np.float32))
        scaling = {"offset": offset.tolist(), "scale": scale.tolist()}
        x = net.add("Scaler", [x], (x.value - offset) * scale, ML, **scaling)
        labels = [-7, 3, 1000]
        label, y = classifier(net, x, net.weights(3, 4), labels, softmax, post_transform="SOFTMAX")
        y = net.add("Normalizer", [y], y.value, ML, norm="L1")
        y = net.add("ZipMap", [y], y.value, ML, classlabels_int64s=labels)
        self.assert_computes(net, label, y)
        self.assertEqual(sorted(self.operators()), ["argmax", "conv", "embedding", "softmax"])

        design = self.tool.compile(self.model, net.inputs, "--dsps", 4)
        golden = self.tool.outputs("run", design, net.inputs)
        self.assertEqual(set(golden[label.name]), set(labels))
        self.assertGreater(np.mean(golden[label.name] == label.value), 0.95)
        self.assertGreater(snr_db(y.value, golden[y.name]), 25)
        rtl = self.tool.outputs("sim", design, net.inputs, "--frames", 6, "--simulator", "icarus")
        for name, values in rtl.items():
            np.testing.assert_array_equal(values, golden[name][:6])

    def test_one_score_for_two_classes_and_string_labels(self):
        def both_classes(sums):
            return 1 / (1 + np.exp(np.hstack([sums, -sums])))

        net = Network()
        x = net.input(4)
        self.assert_computes(
            net,
            *classifier(net, x, net.weights(1, 4), [4, 9], both_classes, post_transform="LOGISTIC"),
            *classifier(net, x, net.weights(1, 4), [0, 1], lambda s: np.hstack([1 - s, s])),
            *classifier(net, x, net.weights(3, 4), ["b", "a", "c"], lambda s: s),
        )

    def test_regressor_on_chosen_columns(self):
        net = Network()
        x = net.input(5)
        x = net.add("Imputer", [x], x.value, ML, replaced_value_float=np.nan)
        x = net.add("ArrayFeatureExtractor", [x, [4, 0, 2]], x.value[:, [4, 0, 2]], ML)
        weights = net.weights(2, 3)
        linear = {"coefficients": weights.ravel().tolist(), "intercepts": [1.0, 2.0], "targets": 2}
        self.assert_computes(
            net,
            net.add("LinearRegressor", [x], x.value @ weights.T + [1, 2], ML, **linear),
            net.add("Binarizer", [x], x.value > 0.5, ML, threshold=0.5),
            net.add("ReduceProd", [x], x.value.prod(1, keepdims=True), axes=[1]),
        )

    def test_norms_leave_a_row_of_zeros(self):
        net = Network()
        x = net.input(5)
        x.value[0] = 0

        def divided_by(norms):
            return x.value / np.where(norms == 0, 1, norms)[:, None]

        by_sum = divided_by(np.abs(x.value).sum(1))
        by_length = divided_by(np.linalg.norm(x.value, axis=1))
        self.assert_computes(
            net,
            net.add("Normalizer", [x], divided_by(x.value.max(1)), ML, norm="MAX"),
            net.add("Normalizer", [x], by_sum, ML, norm="L1"),
            net.add("Normalizer", [x], by_length, ML, norm="L2"),
            net.add("LpNormalization", [x], by_sum, p=1),
            net.add("LpNormalization", [x], by_length),
        )

    def test_probabilities_with_a_guard_against_a_sum_of_zero(self):
        """As for SGDClassifier: a mask is added to both sides of a division."""
        net = Network()
        y = net.dense(net.input(value=net.weights(64, 4)), 3)
        y = net.add("Sigmoid", [y], 1 / (1 + np.exp(-y.value)))
        total = net.add("ReduceSum", [y, [1]], y.value.sum(1, keepdims=True))
        guard = net.add("Cast", [net.add("Not", [net.add("Cast", [total], 1, to=9)], 0)], 0, to=1)
        sides = [net.add("Add", [x, guard], x.value) for x in (y, total)]
        y = net.add("Div", sides, y.value / total.value)
        design = self.tool.compile(net.save(self.model, y), net.inputs, "--bits", 16)
        self.assertGreater(snr_db(y.value, self.outputs(design, net.inputs)), 45)

    def test_label_lookups(self):
        net = Network()
        x = net.input(3)
        best = net.add("ArgMax", [x], x.value.argmax(1), axis=1, keepdims=0)
        labels = np.array([5, -2, 80])
        names = helper.make_tensor("", TensorProto.STRING, [3], [b"x", b"y", b"z"])
        mapping = {"keys_int64s": [1, 0], "values_int64s": [7, 30], "default_int64": -4}
        self.assert_computes(
            net,
            net.add("ArrayFeatureExtractor", [labels, best], labels[best.value, None], ML),
            net.add("ArrayFeatureExtractor", [names, best], best.value[:, None], ML),
            net.add("LabelEncoder", [best], np.array([30, 7, -4])[best.value], ML, **mapping),
        )
        net.save(self.model, net.add("ArrayFeatureExtractor", [labels[:2], best], 0, ML))
        self.assert_refused("outside its table")


if __name__ == "__main__":
    unittest.main()
