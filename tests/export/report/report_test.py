"""report.html as Chromium lays it out."""

import html
import json
import re
import subprocess
import unittest
from pathlib import Path

from harness import FASHION, ToolCase, convolution, need_program

# Added to a copy of the page, to describe it in its title.
PROBE = """<script>
const all = selector => [...document.querySelectorAll(selector)];
const middle = element => (box => box.top + box.height / 2)(element.getBoundingClientRect());
document.title = JSON.stringify({
  names: all("#layers .layer th").map(cell => cell.textContent),
  slowest: all("#layers .slowest th").map(cell => cell.textContent),
  rows: all("#layers tbody tr").map(middle),
  dots: all("#graph circle").map(middle),
  skips: all("#graph .skip").length,
  active: all("script, img, link, iframe, [src], [href], [onerror]").length - 1,
  overflow: document.documentElement.scrollWidth - innerWidth,
  cautions: all("#totals mark").length,
  timing: document.querySelector("#timing").innerText,
  bars: all("#timeline .span").map(row => {
    const bar = row.querySelector("div").getBoundingClientRect();
    const axis = document.querySelector("#timeline svg").getBoundingClientRect();
    const place = x => (x - axis.left) / axis.width;
    return [row.cells[0].textContent, row.querySelector(".bound").textContent, place(bar.right)];
  }),
  engine: document.querySelector("#engine")?.innerText,
  registers: all("#registers tbody tr").length,
});
</script>"""


class Report(ToolCase):
    def browse(self, folder, width=1200):
        page = Path("probed.html").resolve()
        page.write_text(Path(folder, "report.html").read_text() + PROBE)
        options = ["--headless", "--no-sandbox", "--disable-background-networking", "--dump-dom"]
        options += ["--user-data-dir=profile", f"--window-size={width},900"]
        dom = subprocess.run(["chromium", *options, page.as_uri()], capture_output=True, text=True)
        title = re.search("<title>(.*?)</title>", dom.stdout)
        assert title, dom.stderr
        return json.loads(html.unescape(title[1]))

    def test_layout(self):
        plan = self.report(FASHION / "model.onnx", "--calib", FASHION / "calib.npy", "-o", "d")
        names = [layer["name"] for layer in plan["layers"]]
        for width in [600, 1200]:
            page = self.browse("d", width)
            self.assertEqual((page["names"], page["slowest"]), (names, [names[plan["bottleneck"]]]))
            self.assertEqual(page["dots"], page["rows"])
            self.assertEqual((page["skips"], page["active"]), (1, 0))
            self.assertLessEqual(page["overflow"], 0)
            self.assertGreater(page["registers"], 4)

    def test_the_timeline_of_a_shared_stage(self):
        options = ["--bits", 8, "--board", "kv260", "--dram", "on", "--dsps", 64, "-o", "d"]
        self.call(FASHION / "model.onnx", "--calib", FASHION / "calib.npy", *options)
        schedule = json.loads(Path("d/design.json").read_text())["schedule"]
        spans, engine = schedule["shared"]["spans"], schedule["shared"]["engine"]
        length = max(span["end"] for span in spans)
        page = self.browse("d", 600)
        for (name, bound, end), span in zip(page["bars"], spans, strict=True):
            self.assertEqual(name, schedule["layers"][span["layer"]]["name"])
            self.assertEqual(bound, span["bound_by"])
            self.assertAlmostEqual(end, span["end"] / length, delta=0.01)
        self.assertIn(f"{engine['pixels']} pixels", page["engine"])
        self.assertEqual(page["dots"], page["rows"])
        self.assertLessEqual(page["overflow"], 0)

    def test_names_stay_text_and_sim_adds_figures(self):
        name = "\"'></th><img src=x onerror=alert(1)><script>%s&amp;"
        options = ["--input-range", "0:1", "--bits", 8, "--dsps", 2, "-o", "d"]
        self.call(convolution((1, 4, 4), 2, name), *options)
        self.assertNotIn("Measured", self.browse("d")["timing"])
        measured = self.report("sim", "d", "--frames", 3)
        page = self.browse("d")
        self.assertEqual((page["names"], page["active"]), ([name], 0))
        self.assertEqual(page["cautions"], 1, "that no accuracy was measured")
        self.assertRegex(page["timing"], rf"(?s)Measured.*\t{measured['cycles_per_frame']}\n")


need_program("chromium")
unittest.main()
