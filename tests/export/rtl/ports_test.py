"""Every port of every bus is registered, as Yosys's netlist of the shell shows."""

import json
import unittest
from pathlib import Path

from designs import DesignCase, edit, sources

# The core stays a box, so that whatever it is made of, the shell alone must cut every path.
SCRIPT = (
    "read_verilog -sv -defer {shell}; read_verilog -sv -lib {core}; hierarchy -top network; proc; "
    "flatten; opt -fine; techmap; opt -fine -purge; write_json shell.json"
)


def bits(cell, direction):
    """Each (port, bit) of the cell that is an "input" or an "output"."""
    ports = [port for port, way in cell["port_directions"].items() if way == direction]
    return [(port, bit) for port in ports for bit in cell["connections"][port]]


class Shell:
    def __init__(self, module):
        self.ports = module["ports"]
        self.core = module["cells"]["core"]
        cells = module["cells"].values()
        self.drivers = {bit: cell for cell in cells for _, bit in bits(cell, "output")}

    def is_register_or_constant(self, bit):
        return isinstance(bit, str) or "DFF" in self.drivers.get(bit, {}).get("type", "")

    def follows_a_pin(self, bit):
        """Whether an input of the top level reaches the bit through gates alone."""
        if self.is_register_or_constant(bit) or self.drivers.get(bit) is self.core:
            return False
        if bit not in self.drivers:
            return True
        return any(self.follows_a_pin(source) for _, source in bits(self.drivers[bit], "input"))

    def faults(self):
        pins = [
            (name, bit)
            for name, port in self.ports.items()
            for bit in port["bits"]
            if port["direction"] == "output"
        ]
        core_inputs = [(port, bit) for port, bit in bits(self.core, "input") if port != "clk_i"]
        direct = pins + [(port, bit) for port, bit in core_inputs if port == "rst_i"]
        found = {name for name, bit in direct if not self.is_register_or_constant(bit)}
        return found | {port for port, bit in core_inputs if self.follows_a_pin(bit)}


class RegisteredPorts(DesignCase):
    def faults(self):
        names = [path.name for path in sources("design", "rtl")]
        names.remove("network_core.sv")
        script = SCRIPT.format(shell=" ".join(names), core="network_core.sv")
        self.execute("yosys", "-qp", script, cwd="design/rtl")
        netlist = json.loads(Path("design/rtl/shell.json").read_text())
        return Shell(netlist["modules"]["network"]).faults()

    def test_each_bus(self):
        for options in [
            ["--bus", "dneuro"],
            ["--bus", "memory-mapped", "--loadable-weights"],
            ["--bus", "axi-stream", "--loadable-weights", "--stream-bits", 64],
            ["--bus", "axi-stream", "--stream-bits", 8, "--output-bits", 16],
        ]:
            with self.subTest(options):
                self.junction(*options)
                self.assertEqual(self.faults(), set())

    def test_a_path_past_the_registers_is_found(self):
        self.chain("--bus", "dneuro")
        edit(
            "design/rtl/network.v", ".out0_ready_i(out0_ready)", ".out0_ready_i(out0_ready & i_en)"
        )
        edit("design/rtl/network.v", ".rst_i(core_reset)", ".rst_i(core_reset & in0_valid)")
        edit("design/rtl/network_skid.sv", "in_ready_o  <= 1'b0;", "")
        edit("design/rtl/network_skid.sv", "in_ready_o  <= advance || !offered;", "")
        edit("design/rtl/network_skid.sv", "endmodule", "assign in_ready_o = advance;\nendmodule")
        self.assertEqual(self.faults(), {"out0_ready_i", "rst_i", "o_en"})


if __name__ == "__main__":
    unittest.main()
