"""o2h_product and o2h_mac as whole DSPs: absorbed by Yosys on xc7, and replaced on ECP5."""

import itertools
import json
import unittest
from pathlib import Path

from harness import ToolCase
from tool import run_program

ROOT = Path(__file__).resolve().parents[2]
ARITHMETIC = ROOT / "hw" / "arith"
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

# Yosys has no model of the ECP5's multiplier. This one has only the signed mode, with the registers
# that its parameters ask for, so it checks the wiring and the latency and not the silicon.
MULTIPLIER_MODEL = """
module MULT18X18D #(parameter REG_INPUTA_CLK = "", REG_INPUTB_CLK = "", REG_OUTPUT_CLK = "") (
    input CLK0, CE0, RST0, SIGNEDA, SIGNEDB, SOURCEA, SOURCEB, {A}, {B}, {C}, output {P});
  reg signed [17:0] a, b;
  reg signed [35:0] p;
  wire is_set_up = {{CE0, RST0, SIGNEDA, SIGNEDB, SOURCEA, SOURCEB}} == 6'b101100
      && {{REG_INPUTA_CLK, REG_INPUTB_CLK, REG_OUTPUT_CLK}} == {{3{{"CLK0"}}}};
  always @(posedge CLK0) begin a <= {{{A}}}; b <= {{{B}}}; p <= a * b; end
  assign {{{P}}} = is_set_up ? p : 36'bx;
endmodule
"""
COMPARISON = """
module bench;
  reg clk = 0;
  reg [{a}-1:0] a;
  reg [{b}-1:0] b;
  wire [{a}+{b}-1:0] expected, found;
  integer equal = 0;
  o2h_product #({a}, {b}) plain (clk, a, b, expected);
  replacement #({a}, {b}) mapped (clk, a, b, found);
  initial begin
    repeat (501) begin
      {{a, b}} = {{$random, $random}};
      #1 clk = 1;
      #1 clk = 0;
      if (found == expected) equal = equal + 1;
    end
    $display("%0d equal", equal);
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
        modules = [
            text.format(name=n, **form) for n, (text, form) in zip(names, forms, strict=True)
        ]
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
            forms.append((CHAIN, dict(zip(keys, (*widths, extra, *chain), strict=True))))

        for (_, form), cells in zip(forms, self.mapped(forms), strict=True):
            with self.subTest(form):
                length = form.get("length", 1)
                self.assertEqual([cell["type"] for cell in cells], ["DSP48E1"] * length)
                cascaded = [cell for cell in cells if is_net(cell["connections"]["PCIN"][0])]
                if form.get("first") == "0":
                    self.assertEqual(len(cascaded), length - 1)
                for cell, (name, values) in itertools.product(cells, ALLOWED.items()):
                    self.assertIn(parameter(cell, name), values, name)

    def test_the_ecp5_primitive_is_wired_as_the_cell(self):
        widths = {"A": 18, "B": 18, "C": 18, "P": 36}
        pins = {k: ", ".join(f"{k}{i}" for i in reversed(range(n))) for k, n in widths.items()}
        replacement = (ROOT / "export/templates/yosys/o2h_ecp5.v").read_text()
        models = MULTIPLIER_MODEL.format(**pins) + replacement.replace("o2h_product", "replacement")
        for a, b in [(18, 18), (9, 12)]:
            Path("bench.sv").write_text(models + COMPARISON.format(a=a, b=b))
            run_program("iverilog", "-g2012", "bench.sv", ARITHMETIC / "o2h_product.sv")
            self.assertEqual(run_program("vvp", "a.out").stdout, "500 equal\n")


if __name__ == "__main__":
    unittest.main()
