"""Runs onnx2hw as a user would, in a temporary folder."""

import json
import subprocess
import tempfile
from pathlib import Path

import numpy as np


def snr_db(expected, actual):
    assert expected.shape == actual.shape, f"shape {actual.shape}, expected {expected.shape}"
    expected = expected.astype(np.float64)
    noise = max(np.sum((expected - actual) ** 2), 1e-30)
    return 10 * np.log10(max(np.sum(expected**2), 1e-12) / noise)


def run_program(*command, status=0, cwd=None):
    """Runs any program, which must exit with `status` unless that is None."""
    words = list(map(str, command))
    done = subprocess.run(words, cwd=cwd, capture_output=True, text=True, timeout=1200)
    assert status in (None, done.returncode), (
        f"{words[0]} exited with {done.returncode}, not {status}:\n{done.stdout}{done.stderr}"
    )
    return done


class Tool:
    def __init__(self, path):
        self.path = path
        self.scratch = tempfile.TemporaryDirectory()
        self.folder = Path(self.scratch.name)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.scratch.cleanup()

    def call(self, *arguments, status=0):
        return run_program(self.path, *arguments, status=status)

    def report(self, *arguments, status=0):
        return json.loads(self.call(*arguments, "--json", status=status).stdout)

    def save(self, inputs):
        if len(inputs) == 1:
            np.save(self.folder / "inputs.npy", *inputs.values())
            return self.folder / "inputs.npy"
        np.savez(self.folder / "inputs.npz", **inputs)
        return self.folder / "inputs.npz"

    def outputs(self, command, subject, inputs, *options):
        """By name. `inputs` is arrays by name, or the path of any data."""
        data = self.save(inputs) if isinstance(inputs, dict) else inputs
        path = self.folder / "outputs.npz"
        self.call(command, subject, "--input", data, "--output", path, *options)
        with np.load(path) as stored:
            return dict(stored)

    def compile(self, model, calibration, *options):
        design = self.folder / "design"
        data = ["--calib", self.save(calibration)] if calibration else []
        self.report(model, "--target", "dneuro", "-o", design, *data, *options)
        return design


def any_case_fails(path, noun, cases, check):
    """Calls check(tool, case) for each case, in a new folder, and prints those that fail.

    `noun` says what a case is, such as "seed".
    """
    failures = 0
    for case in cases:
        with Tool(path) as tool:
            try:
                check(tool, case)
            except AssertionError as failure:
                print(f"{noun} {case}: {failure}", flush=True)
                failures += 1
    print(f"{len(cases) - failures} of {len(cases)} {noun}s pass")
    return failures > 0


def any_seed_fails(path, first, count, check):
    return any_case_fails(path, "seed", range(first, first + count), check)
