"""The generated driver: under three compilers, on the host, and in the SystemC platform."""

import re
import unittest
from pathlib import Path

import numpy as np
from designs import SYSTEMC, DesignCase, edit, save
from harness import folder_contents
from onnx import TensorProto, helper

TEMPLATES = Path(__file__).resolve().parent / "templates"
STRICT = ["-Wall", "-Wextra", "-Wpedantic", "-Wconversion", "-Wshadow", "-Werror", "-O2"]
SANITIZE = ["-fsanitize=address,undefined,float-cast-overflow", "-fno-sanitize-recover"]
ARM = ["arm-none-eabi-gcc", "-ffreestanding", "-mcpu=cortex-m0", "-mthumb"]


def write(path, contents):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text(contents)


def fake_buffer(root, name, size):
    """Plain files in place of a u-dma-buf device. Returns the folder of its attributes."""
    folder = Path(root, "sys/class/u-dma-buf", name)
    attributes = {
        "phys_addr": "0x0000000870000000\n",
        "size": f"{size}\n",
        "sync_for_cpu": "",
        "sync_for_device": "",
    }
    for attribute, contents in attributes.items():
        write(folder / attribute, contents)
    write(f"{root}/dev/{name}", "b" * size)
    return folder


def fake_uio(root, number, name, byte):
    write(f"{root}/sys/class/uio/uio{number}/name", name + "\n")
    write(f"{root}/dev/uio{number}", byte * 4096)


class Compilers(DesignCase):
    def test_no_warnings(self):
        for options in (
            ["--loadable-weights"],
            ["--bus", "memory-mapped"],
            ["--bus", "dneuro"],
            ["--board", "pynq-z2", "--dsps", 24, "--dram", "on"],
        ):
            folder = options[-1].strip("-")
            self.junction(*options, folder=folder)
            driver = Path(folder, "driver").resolve()
            core = sorted(driver.glob("*.c"))
            flags = ["-std=c99", *STRICT, f"-I{driver}"]
            for compiler in (["gcc"], ["clang"], ARM, [*ARM, "-DNETWORK_NO_FLOAT"]):
                self.execute(*compiler, *flags, "-r", "-nostdlib", *core, "-o", "driver.o")
            # Without floating point it needs only the compiler's integer and copy helpers.
            needed = self.execute("arm-none-eabi-nm", "-u", "driver.o").split()[1::2]
            for symbol in needed:
                self.assertRegex(
                    symbol, r"^(mem(set|cpy)|__aeabi_(uidiv(mod)?|lmul)|__gnu_thumb1_.*)$"
                )
            self.execute("g++", *STRICT, "-fsyntax-only", "-x", "c++", driver / "network.h")
            if folder != "dneuro":
                for compiler in ("gcc", "clang"):
                    self.execute(
                        compiler, *flags, *core, *driver.glob("linux/*.c"), "-o", "example"
                    )
                bare_metal = [f"-I{TEMPLATES}/standalone", driver / "baremetal/example.c"]
                self.execute(*ARM, *flags, "-c", *bare_metal)

    def test_names_stay_text(self):
        inner = "`define [exit] <b>\\ */ // verilator lint_off\n$(shell exit]) ${x}"
        names = ('x */ "\\\n#error ??/ $(touch a) [exit]', inner, "y\n#error é [exit]\\")
        self.chain("--name", "O2H_net", names=names)
        write(
            "main.c",
            '#include "O2H_net.h"\n#include <stdio.h>\n'
            "int main(void) {\n"
            'printf("%s|%s", O2H_net_inputs[0].name, O2H_net_outputs[0].name); }\n',
        )
        self.execute(
            "gcc", "-std=c99", *STRICT, "-Idesign/driver", "main.c", "design/driver/O2H_net.c"
        )
        self.assertEqual(self.execute("./a.out"), f"{names[0]}|{names[2]}")
        self.call("sim", "design", "--simulator", "icarus")
        # Verilog, Tcl, make and Markdown never get a name as it is; C has them as escaped strings.
        for name, contents in folder_contents("design").items():
            if name not in ("design.json", "sim.json", "report.html"):
                self.assertNotIn(b"exit]", contents, name)
        self.execute("make", cwd="design/golden")


class Host(DesignCase):
    def test_two_drivers_in_one_program(self):
        self.chain("--name", "left", folder="left")
        self.junction(
            "--name", "right", "--bus", "memory-mapped", "--loadable-weights", folder="right"
        )
        data = np.load("data.npz")
        for name in data.files:
            data[name][0].tofile(name)
        fake_uio("root", 0, "other", "x")
        fake_uio("root", 3, "left_core@a0000000", "c")
        fake_uio("root", 12, "left_dma0", "d")
        buffer = fake_buffer("root", "left_buffer", 4096)

        files = [
            *Path().glob("*/driver/*.c"),
            "left/driver/linux/left_linux.c",
            TEMPLATES / "two_drivers.c",
        ]
        includes = ["-Ileft/driver", "-Ileft/driver/linux", "-Iright/driver"]
        self.execute("gcc", *SANITIZE, *includes, *files, "-lm")
        self.execute("./a.out")

        for k in (0, 1):
            packed = Path(f"packed{k}").read_bytes()
            self.assertEqual(packed, Path(f"right/sim/input{k}.bin").read_bytes()[: len(packed)])
        golden = self.outputs("right", "data.npz")[0]
        np.testing.assert_array_equal(np.fromfile("unpacked", np.float32), golden.ravel())
        self.assertEqual((buffer / "sync_for_device").read_text(), "0x0000004000000085")
        self.assertEqual((buffer / "sync_for_cpu").read_text(), "0x0000008000000049")

    def test_dram(self):
        options = ["--board", "kv260", "--dram", "on", "--dsps", 24, "--bus", "memory-mapped"]
        size = self.chain(*options)["dram_bytes"]
        overlay = Path("design/syn/overlay.dts").read_text()
        allocated = int(re.search(r"size = <(\d+)>", overlay)[1])
        for root, buffer_size in (("small", size - 64), ("root", allocated)):
            fake_uio(root, 0, "network_core", "c")
            buffer = fake_buffer(root, "network_buffer", buffer_size)
        files = [*Path("design/driver").glob("*.c"), "design/driver/linux/network_linux.c"]
        includes = ["-Idesign/driver", "-Idesign/driver/linux"]
        self.execute("gcc", *SANITIZE, *includes, *files, TEMPLATES / "dram_driver.c")
        self.execute("./a.out")
        self.assertEqual((buffer / "sync_for_device").read_text(), f"0x{size + 5:016X}")


class Platform(DesignCase):
    """Each run also recovers from a timeout and passes the self-test."""

    def check(self, *options):
        self.junction(*options)
        golden = self.outputs("design", "data.npz")
        for stall in (0, 0.5):
            arguments = [*SYSTEMC, "--frames", 9, "--stall", stall]
            rtl = self.outputs("design", "data.npz", *arguments, command="sim")
            np.testing.assert_array_equal(rtl, golden[np.arange(9) % 4])

    def test_dma_with_loadable_weights(self):
        self.check("--loadable-weights")
        blob = Path("design/driver/network_weights.bin")
        blob.write_bytes(blob.read_bytes()[:-1] + b"?!")
        self.refused(["sim", "design", *SYSTEMC], "weight blob")

    def test_memory_mapped_port(self):
        self.check("--bus", "memory-mapped")

    def test_padding_that_needs_no_input_survives_a_reset(self):
        pads = helper.make_node("Constant", [], ["pads"], value_ints=[0, 0, 2, 0, 0, 0, 0, 0])
        pad = helper.make_node("Pad", ["x", "pads"], ["y"])
        save([pads, pad], [("x", TensorProto.FLOAT, (2, 3, 9))], ["y"], {})
        np.savez("data.npz", x=self.random.normal(size=(2, 2, 3, 9)).astype(np.float32))
        self.compile()
        self.call("sim", "design", *SYSTEMC)

    def test_a_driver_that_forgets_the_cache_fails(self):
        self.chain("--name", "accelerator")  # as one of the platform's own headers is called
        edit("design/driver/accelerator_dma.c", "if (platform->invalidate)", "if (0)")
        self.refused(["sim", "design", *SYSTEMC], "differ from the golden model", "_dma.c")


if __name__ == "__main__":
    unittest.main()
