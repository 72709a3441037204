"""The RTL avoids forms that simulators take, and Quartus Standard and Lite or Yosys 0.23 do not.

Quartus cannot parse the first three. Yosys reads the last as the number 1, without a word.
"""

import re
import unittest
from pathlib import Path

from designs import DesignCase, sources

TEMPLATES = Path(__file__).resolve().parents[3] / "hw"


def unsupported_forms(source):
    code = re.sub(r"//.*", "", source)
    headers = "".join(re.findall(r"^module\b.*?;", code, re.M | re.S))
    outside = re.sub(r"\bgenerate\b.*?\bendgenerate\b", "", code, flags=re.S)
    forms = {
        "genvar in a loop's header": re.search(r"\(\s*genvar\b", code),
        "localparam in a module's header": re.search(r"\blocalparam\b", headers),
        # Only generate blocks have names, and only a module's own items have two spaces of indent.
        "no generate region": re.search(r"\bbegin\s*:|^  (for|if|case) *\(", outside, re.M),
        "'1 in a constant": re.search(r"\b(localparam|parameter)\b[^;]*(?<![\w)])'1\b", code),
    }
    return [form for form, found in forms.items() if found]


class PortableSyntax(DesignCase):
    def check(self, paths):
        self.assertGreater(len(paths), 10)
        found = {path.name: unsupported_forms(path.read_text()) for path in paths}
        self.assertEqual({name: forms for name, forms in found.items() if forms}, {})

    def test_templates(self):
        self.check(list(TEMPLATES.rglob("*.sv")))

    def test_designs(self):
        for options in (["--loadable-weights"], ["--bus", "dneuro"]):
            self.junction("--device", "10as027", *options)
            self.check(sources("design", "rtl"))

    def test_each_form_is_found(self):
        source = "module m #(localparam N = '1);\n  for (genvar i = 0; i < N; i++) begin : g\n"
        self.assertEqual(len(unsupported_forms(source)), 4)


if __name__ == "__main__":
    unittest.main()
