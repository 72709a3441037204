"""The simulated DRAM keeps the rules that docs/simulation.md states."""

import unittest
from pathlib import Path

from harness import ROOT, ToolCase
from tool import run_program

BANDWIDTH, FLOOD_CYCLES = 11.5, 4000  # as in dram_bench.v


class Model(ToolCase):
    def setUp(self):
        super().setUp()
        Path("blob.bin").write_bytes(bytes(range(20)))
        model = (ROOT / "sim/templates/bench/dram").glob("*.v")
        run_program("iverilog", "-g2001", "-o", "b.vvp", ROOT / "tests/sim/dram_bench.v", *model)

    def lines(self, *plusargs):
        return run_program("vvp", "b.vvp", *(f"+{a}" for a in plusargs)).stdout.splitlines()

    def flood(self, *plusargs):
        """The beats that each port read, then those that each wrote; and the bytes charged."""
        beats, charged = self.lines("scenario=flood", *plusargs)
        return [int(count) for count in beats.split()[1:]], int(charged.split()[1])

    def test_a_read_gives_the_blob_or_garbage_after_the_latency(self):
        self.assertEqual(self.lines("offset=4104"), ["read 0f0e0d0c0b0a0908 0 40"])
        self.assertRegex(self.lines("offset=4112")[0], "13121110 0 40$")
        self.assertRegex(self.lines("offset=8")[0], "^read (?!0{8})[0-9a-f]{16} 0 40$")

    def test_a_write_shows_only_after_its_response(self):
        (old,) = self.lines()
        new = old[: len("read 01234567")] + "55667788 0 40"
        self.assertEqual(self.lines("scenario=write", "strobes=15"), ["response 0", old, new])

    def test_bus_errors(self):
        (old,) = self.lines()
        self.assertEqual(self.lines("scenario=write", "fail_writes"), ["response 2", old, old])
        self.assertRegex(self.lines("fail_reads")[0], " 2 40$")

    def test_all_share_the_bandwidth_and_idle_time_earns_nothing(self):
        beats, charged = self.flood("readers=3", "writers=3", "beats=16")
        self.assertAlmostEqual(charged, BANDWIDTH * FLOOD_CYCLES, delta=128)
        self.assertAlmostEqual(8 * sum(beats), charged, delta=32)
        self.assertLess(max(beats) - min(beats), 48)

        beats, _ = self.flood("readers=3", "beats=16", "dma_bytes=4")
        self.assertAlmostEqual(8 * sum(beats) / FLOOD_CYCLES, BANDWIDTH - 4, delta=0.1)
        beats, _ = self.flood("readers=3", "beats=9")
        self.assertAlmostEqual(8 * sum(beats) / FLOOD_CYCLES, BANDWIDTH * 72 / 128, delta=0.1)

    def test_a_port_has_one_beat_a_cycle_and_eight_open_bursts(self):
        self.assertEqual(self.flood("readers=1", "beats=16")[0], [FLOOD_CYCLES - 40, 0, 0, 0])
        self.assertEqual(self.lines("scenario=withdraw")[0], "opened 8")

    def test_stalls_slow_a_port_a_few_times(self):
        beats, _ = self.flood("readers=1", "writers=2", "beats=16", "stall=26000")
        for count in (beats[0], beats[3]):
            self.assertTrue(FLOOD_CYCLES / 5 < count < FLOOD_CYCLES / 1.4, beats)

    def test_a_broken_rule_fails(self):
        for finding, *plusargs in (
            ("outside the buffer", "offset=65536"),
            ("outside the buffer", "offset=-8", "scenario=write"),
            ("crosses 4 KiB", "offset=4088", "beats=2"),
            ("over 16 beats", "beats=17"),
            ("not of whole beats", "offset=4"),
            ("not of whole beats", "size=2"),
            ("not INCR", "kind=2"),
            ("WLAST is wrong", "scenario=write", "forgets_wlast"),
            ("changed while it waited", "scenario=withdraw"),
        ):
            self.assertRegex("\n".join(self.lines(*plusargs)), f"FAIL: DRAM port 0: .*{finding}")


if __name__ == "__main__":
    unittest.main()
