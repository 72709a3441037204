"""The commands in examples/README.md run as written."""

import os
import re
import shutil
import subprocess
import unittest
from pathlib import Path

from harness import ROOT, TOOL, ToolCase


class Examples(ToolCase):
    def test_as_written(self):
        shutil.copytree(ROOT / "examples", "examples")
        environment = {**os.environ, "PATH": f"{Path(TOOL).parent}:{os.environ['PATH']}"}
        blocks = re.findall(r"(?s)```sh\n(.*?)```", Path("examples/README.md").read_text())
        printed = "".join(
            subprocess.check_output(["sh", "-ec", block], env=environment, text=True)
            for block in blocks
        )
        scores = [float(score) for score in re.findall(r"top-1 accuracy ([\d.]+)%", printed)]
        self.assertGreaterEqual(len(scores), 4)
        self.assertGreaterEqual(min(scores), 85)
        self.assertEqual(Path("segments.png").read_bytes()[1:4], b"PNG")


unittest.main()
