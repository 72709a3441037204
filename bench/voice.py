#!/usr/bin/env python3
"""How often silero_vad's design decides as its float model does, on a long stream.

    bench/voice.py CASE [--frames N] [--audio FILE...] [-- COMPILE OPTIONS]

CASE is a folder with model.onnx, calib.npy, test.npy and the import's options in meta.json. The
stream is cut from recordings of 16-bit mono at 16 kHz, as WAV or raw files. Without any, it is cut
from the case's own samples, which calibration has partly seen. Either way the pieces come at
random levels, with noise and pauses, and the state is never cleared.
"""

import argparse
import json
import subprocess
import sys
import tempfile
import wave
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

HOP, CONTEXT = 512, 64  # each frame has HOP new values, after the last CONTEXT of the one before
RATE = 16000
WANTED_AGREEMENT = 0.99


def read_recording(path: Path) -> NDArray[Any]:
    if path.suffix != ".wav":
        return np.fromfile(path, "<i2") / 32768
    with wave.open(str(path)) as file:
        if (file.getframerate(), file.getnchannels(), file.getsampwidth()) != (RATE, 1, 2):
            sys.exit(f"{path} is not 16-bit mono at 16 kHz")
        return np.frombuffer(file.readframes(file.getnframes()), "<i2") / 32768


def make_stream(
    recordings: list[NDArray[Any]], peak: float, frames: int, seed: int
) -> NDArray[Any]:
    random = np.random.default_rng(seed)
    pieces = [np.zeros(CONTEXT)]
    while sum(map(len, pieces)) < CONTEXT + frames * HOP:
        recording = recordings[random.integers(len(recordings))]
        length = min(int(random.uniform(1, 4) * RATE), len(recording))
        start = random.integers(len(recording) - length + 1)
        gain = peak / np.abs(recording).max() * random.uniform(0.25, 1)
        pause = np.zeros(int(random.uniform(0, 1) * RATE))
        piece = np.concatenate([gain * recording[start : start + length], pause])
        pieces.append(piece + random.normal(0, 10 ** random.uniform(-3.5, -2), len(piece)))
    windows = np.lib.stride_tricks.sliding_window_view(np.concatenate(pieces), CONTEXT + HOP)
    return windows[::HOP][:frames].astype(np.float32)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("case", type=Path)
    parser.add_argument("options", nargs="*", default=["--board", "pynq-z2"])
    parser.add_argument("--tool", default="build/onnx2hw")
    parser.add_argument("--audio", nargs="+", type=Path, default=[])
    parser.add_argument("--frames", type=int, help="default: ten times those of test.npy")
    parser.add_argument("--streams", type=int, default=5, help="each with a seed of its own")
    arguments = parser.parse_intermixed_args()
    case = arguments.case
    model = [case / "model.onnx", *json.loads((case / "meta.json").read_text())["options"]]
    calibration, test = (
        np.load(case / name).reshape(-1, CONTEXT + HOP) for name in ("calib.npy", "test.npy")
    )
    own = [frames[:, CONTEXT:].ravel() for frames in (calibration, test)]
    recordings = [read_recording(path) for path in arguments.audio] or own

    def call(*words: object) -> dict[str, Any]:
        command = [arguments.tool, *map(str, words), "--json"]
        return dict(json.loads(subprocess.check_output(command)))

    with tempfile.TemporaryDirectory() as folder:
        design, data, results = (Path(folder, name) for name in ("design", "in.npy", "out.npy"))

        def speech(*subject: object) -> NDArray[Any]:
            call("run", *subject, "--input", data, "--output", results)
            return np.load(results).ravel()

        summary = call(*model, "--calib", case / "calib.npy", "-o", design, *arguments.options)
        print(f"{summary['cycles_per_frame']} cycles per frame")
        agreements = []
        for seed in range(arguments.streams):
            frames = arguments.frames or 10 * len(test)
            np.save(data, make_stream(recordings, np.abs(calibration).max(), frames, seed))
            exact, fixed = speech(*model), speech(design)
            agreements.append(np.mean((exact > 0.5) == (fixed > 0.5)))
            print(
                f"stream {seed}: {frames} frames, {np.mean(exact > 0.5):.0%} speech; "
                f"{agreements[-1]:.2%} of the decisions agree; "
                f"the probabilities differ by {np.abs(exact - fixed).mean():.4f} on average"
            )
    sys.exit(int(min(agreements) < WANTED_AGREEMENT))


if __name__ == "__main__":
    main()
