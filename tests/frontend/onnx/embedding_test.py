"""Gather by computed indices: exact for every valid index, and an error for any other."""

import unittest
from pathlib import Path

import numpy as np
from network import SAMPLES, Network
from network_case import NetworkCase
from tool import run_program, snr_db

# Packs the 64-bit integers on its standard input with each of the driver's calls that take them.
PACKER = r"""
#include "network.h"
#include <stdio.h>
int main(void) {
    static network_frame frame;
    int64_t indices[NETWORK_INPUT0_ELEMENTS];
    float reals[NETWORK_INPUT0_ELEMENTS];
    for (unsigned i = 0; i < NETWORK_INPUT0_ELEMENTS; i++) {
        long long number;
        if (scanf("%lld", &number) != 1)
            return 1;
        reals[i] = (float)(indices[i] = number);
    }
    printf("%d ", (int)network_pack_float(&frame, &network_inputs[0], reals));
    printf("%d", (int)network_pack_indices(&frame, &network_inputs[0], indices));
    for (unsigned i = 0; i < NETWORK_INPUT0_BYTES; i++)
        printf(" %d", frame.bytes[i]);
    return 0;
}
"""


def indices(net, low, high, *shape, kind=np.int64):
    return net.input(value=net.random.integers(low, high, (SAMPLES, *shape)).astype(kind))


def embed(net, ids, rows, channels=4):
    table = net.weights(rows, channels)
    return net.add("Gather", [table, ids], table[ids.value.astype(int)])


def cast(net, x, to):
    return net.add("Cast", [x], x.value.astype(np.float32 if to == 1 else np.int32), to=to)


def column(net, x, index):
    return net.add("Gather", [x, index], x.value[:, index], axis=1)


class EmbeddingCase(NetworkCase):
    def assert_design_follows(self, net, *outputs, least_db=35):
        """In float, and in a design that was calibrated on the first two samples only."""
        self.assert_computes(net, *outputs)
        few = {name: value[:2] for name, value in net.inputs.items()}
        design = self.tool.compile(self.model, few, "--bits", 8)
        actual = self.tool.outputs("run", design, net.inputs)
        for output in outputs:
            self.assertGreater(snr_db(output.value, actual[output.name]), least_db)
        return design

    def assert_out_of_range(self, subject, net, place, value, *words):
        data = {name: array.copy() for name, array in net.inputs.items()}
        data["input0"][(3, *place)] = value
        arguments = ["--input", self.tool.save(data)]
        self.refused(["run", subject, *arguments], "sample 3", "out of range", *words)
        return arguments


class Forms(EmbeddingCase):
    def test_types_batches_and_negative_indices(self):
        for kind, batch in ((np.int64, 1), (np.int32, 4), (np.int8, "N")):
            with self.subTest(kind.__name__):
                net = Network(batch=batch)
                ids = indices(net, -90, 90, 2, 3, kind=kind)
                wide = cast(net, ids, 6) if kind == np.int8 else ids
                self.assert_design_follows(net, embed(net, net.reshape(wide, 6), 90))

    def test_other_axis(self):
        net = Network()
        ids = indices(net, 0, 5, 3)
        table = net.weights(1, 2, 5, 4)
        taken = np.stack([np.take(table, row[None], 2)[0] for row in ids.value])
        self.assert_computes(net, net.add("Gather", [table, ids], taken, axis=2))

    def test_largest_table(self):
        net = Network()
        ids = indices(net, 0, 1 << 16, 5)
        ids.value[4, :2] = 0, 65535
        self.assert_design_follows(net, embed(net, ids, 1 << 16, 2))

    def test_a_table_for_each_column(self):
        net = Network()
        ids = net.input(value=net.random.integers(0, [3, 400], (SAMPLES, 2)))
        outputs = embed(net, column(net, ids, 0), 3), embed(net, column(net, ids, 1), 400)
        design = self.assert_design_follows(net, *outputs)
        self.assert_out_of_range(design, net, [0], 3, "-3 to 2")

    def test_offsets_into_one_table(self):
        net = Network()
        ids = indices(net, 1, 300, 3)
        offsets = np.array([-1, 300, 700])
        shifted = net.add("Add", [ids, offsets], ids.value + offsets)
        design = self.assert_design_follows(net, embed(net, shifted, 1000))
        self.assert_out_of_range(design, net, [2], 300)

    def test_clamp_makes_large_indices_valid(self):
        net = Network()
        ids = indices(net, 0, 2000, 6)
        self.assert_design_follows(
            net, embed(net, net.add("Clip", [ids, 0, 999], ids.value.clip(0, 999)), 1000)
        )

    def test_as_keras_writes_it(self):
        net = Network()
        ids = cast(net, indices(net, -300, 300, 7, kind=np.float32), 6)
        is_negative = net.add("Less", [ids, np.int32(0)], ids.value < 0)
        raised = net.add("Add", [ids, np.int32(300)], ids.value + 300)
        wrapped = net.add("Where", [is_negative, raised, ids], ids.value % 300)
        design = self.assert_design_follows(net, embed(net, wrapped, 300))
        self.assertEqual(self.operators(), ["embedding"])
        self.assert_out_of_range(design, net, [0], 1.5)

    def test_two_tables_and_a_mask_from_one_input(self):
        net = Network()
        ids = indices(net, 0, 30000, 6)
        ids.value[:, 3:] = net.random.integers(100, 103, (SAMPLES, 3))
        is_padding = net.add("Equal", [ids, 101], ids.value == 101)
        tables = embed(net, ids, 30000, 1), embed(net, ids, 30500, 2)
        design = self.assert_design_follows(net, *tables, cast(net, is_padding, 1))
        # Here -1 and 29999 would not mean the same.
        self.assert_out_of_range(design, net, [0], -1, "0 to 29999")

    def test_large_row_that_calibration_never_saw(self):
        net = Network()
        table, weights = net.weights(40, 6), net.weights(6, 5)
        table[39] *= 6
        ids = indices(net, 0, 40, 9)
        ids.value[:, 0] = 39
        rows = net.add("Gather", [table, ids], table[ids.value])
        y = net.add("MatMul", [rows, weights], rows.value @ weights)
        y = net.dense(net.add("Relu", [y], np.maximum(y.value, 0)), 3)
        net.save(self.model, y)
        calibration = {"input0": net.random.integers(0, 30, (64, 9))}
        design = self.tool.compile(self.model, calibration, "--bits", 8)
        self.assertGreater(snr_db(y.value, self.outputs(design, net.inputs)), 30)

    def test_integer_mask_is_exact(self):
        net = Network()
        mask = indices(net, 0, 2, 6)
        y = cast(net, mask, 1)
        y = net.add("Mul", [y, 3.0], y.value * 3)
        design = self.assert_design_follows(net, y, least_db=200)
        self.assert_out_of_range(design, net, [0], 2, "mask", "--input-range")
        design = self.tool.compile(self.model, net.inputs, "--input-range", "0:2")
        self.assertAlmostEqual(self.outputs(design, {"input0": np.full((1, 6), 2)})[0, 0], 6, 1)


class Errors(EmbeddingCase):
    def test_index_out_of_range(self):
        net = Network()
        design = self.assert_design_follows(net, embed(net, indices(net, 0, 20, 3), 20))
        self.assert_out_of_range(self.model, net, [1], -21)
        arguments = self.assert_out_of_range(design, net, [1], 20, "'input0'", "-20 to 19")
        self.refused(["sim", design, *arguments, "--frames", 4], "out of range")
        self.refused([self.model, "--calib", arguments[1], "-o", "other"], "out of range")

        driver = design / "driver"
        Path("packer.c").write_text(PACKER)
        run_program("gcc", f"-I{driver}", "packer.c", *driver.glob("*.c"), "-o", "packer")

        def packed(numbers):
            return run_program("sh", "-c", f"echo {numbers} | ./packer").stdout.split()

        self.assertEqual(packed("19 -1 -20"), ["0", "0", "19", "19", "0"])
        for numbers in ("0 20 0", "0 0 -21", f"{1 << 32} 0 0"):
            self.assertEqual(packed(numbers)[:2], ["-2", "-2"])

    def test_refusals(self):
        net = Network()
        ids = indices(net, 0, 3, 2)
        real = net.input(3)
        doubled = net.add("Mul", [ids, 2], ids.value * 2)
        mixed = [embed(net, cast(net, column(net, real, 0), 6), 9), net.dense(real, 2)]
        for outputs, words in [
            ([embed(net, doubled, 6)], "make them an input"),
            ([embed(net, ids, 65537, 1)], "65537 rows"),
            ([net.add("Gather", [real, ids], 0, axis=1)], "one of them must be constant"),
            ([net.add("Gather", [[0, 1, 1 << 20], ids], 0)], "16 bits cannot tell apart"),
            (mixed, "an input of their own"),
        ]:
            with self.subTest(words):
                net.save(self.model, *outputs)
                self.assert_refused(words)


if __name__ == "__main__":
    unittest.main()
