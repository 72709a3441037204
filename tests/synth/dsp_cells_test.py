"""The cells that `synth` counts as one DSP on UltraScale+ are absorbed whole where Yosys can: on xc7."""

import itertools
import json
import unittest
from pathlib import Path

from harness import ToolCase
from tool import run_program

ARITHMETIC = Path(__file__).resolve().parents[2] / "hw" / "arith"
WIDTHS = [(25, 18, 48), (25, 8, 36), (9, 8, 24)]  # of the operands and the sum
# What the DSP48E2 has too (UG579), with the values that may be used: the input, product and result
# registers, and the adder on the C port, the cascade or its own result. So no pre-adder, no
# pattern detector and no SIMD.
ALLOWED = {
    "AREG": {1, 2},
    "BREG": {1, 2},
    "MREG": {0, 1},
    "PREG": {0, 1},
    "USE_DPORT": {"FALSE"},
    "USE_MULT": {"MULTIPLY"},
    "USE_SIMD": {"ONE48"},
}

PRODUCT = """
module {name} (input clk, input [{a}-1:0] a, input [{b}-1:0] b, output [{a}+{b}-1:0] product);
  o2h_product #({a}, {b}) dsp (clk, a, b, product);
endmodule
"""
CHAIN = """
module {name} (
    input clk, restart, input [{length}*{a}-1:0] a, input [{length}*{b}-1:0] b,
    input [{sum}-1:0] first, output [{sum}-1:0] last);
  wire [({length}+1)*{sum}-1:0] sums;
  assign sums[0+:{sum}] = {first};
  assign last = sums[{length}*{sum}+:{sum}];
  for (genvar n = 0; n < {length}; n++) begin : g_link
    o2h_mac #(
        .A_BITS({a}), .B_BITS({b}), .SUM_BITS({sum}), .EXTRA_STAGE({extra}),
        .ACCUMULATES({accumulates})
    ) dsp (
        .clk_i(clk), .restart_i(restart), .a_i(a[n*{a}+:{a}]), .b_i(b[n*{b}+:{b}]),
        .sum_i(sums[n*{sum}+:{sum}]), .sum_o(sums[(n+1)*{sum}+:{sum}]));
  end
endmodule
"""


def is_net(bit):
    return isinstance(bit, int)  # a constant is a string


def parameter(cell, name):
    text = cell["parameters"][name]
    return int(text, 2) if set(text) <= {"0", "1"} else text


class WholeDsps(ToolCase):
    def mapped(self, forms):
        """The cells of each (template, settings), from one run of Yosys."""
        names = [f"form{index}" for index in range(len(forms))]
        modules = [text.format(name=n, **form) for n, (text, form) in zip(names, forms)]
        instances = "".join(f"(* keep, keep_hierarchy *) {name} u_{name} ();" for name in names)
        Path("forms.sv").write_text("".join(modules) + f"module top; {instances} endmodule\n")
        script = (
            "hierarchy -top top; synth_xilinx -family xc7 -flatten -noiopad -noclkbuf -run :check; "
            "json -o cells.json form*"
        )
        cells = [ARITHMETIC / "o2h_product.sv", ARITHMETIC / "o2h_mac.sv"]
        run_program("yosys", "-q", "-p", script, *cells, "forms.sv")
        netlist = json.loads(Path("cells.json").read_text())["modules"]
        return [list(netlist[name]["cells"].values()) for name in names]

    def test_every_form_takes_dsps_alone(self):
        forms = [(PRODUCT, {"a": a, "b": b}) for a, b, _ in WIDTHS]
        # Yosys 0.23 uses the cascade only in a chain that starts from zero, and else the C port.
        chains = [(1, 0, "first"), (1, 1, "first"), (3, 0, "first"), (3, 0, "0")]
        for widths, extra, chain in itertools.product(WIDTHS, (0, 1), chains):
            keys = ("a", "b", "sum", "extra", "length", "accumulates", "first")
            forms.append((CHAIN, dict(zip(keys, (*widths, extra, *chain)))))

        for (_, form), cells in zip(forms, self.mapped(forms)):
            with self.subTest(form):
                length = form.get("length", 1)
                self.assertEqual([cell["type"] for cell in cells], ["DSP48E1"] * length)
                cascaded = [cell for cell in cells if is_net(cell["connections"]["PCIN"][0])]
                if form.get("first") == "0":
                    self.assertEqual(len(cascaded), length - 1)
                for cell, (name, values) in itertools.product(cells, ALLOWED.items()):
                    self.assertIn(parameter(cell, name), values, name)


if __name__ == "__main__":
    unittest.main()
