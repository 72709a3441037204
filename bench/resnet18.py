#!/usr/bin/env python3
"""Quantize timm/resnet18.a1_in1k with onnx2hw and with ONNX Runtime, and compare both with float.

The photographs are taken in turn for calibration and for the test, so the two share none, and cut
into seeded random crops. Needs timm, torch, onnx, onnxruntime and pillow.
"""

import argparse
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
import timm
import torch
from accuracy import golden_outputs, snr_db
from numpy.typing import NDArray
from onnxruntime import quantization
from PIL import Image

SIZE = 224
MEAN, DEVIATION = np.array([0.485, 0.456, 0.406]), np.array([0.229, 0.224, 0.225])


def crops(paths: list[Path], count: int) -> NDArray[np.float32]:
    random = np.random.default_rng(1)
    photographs = [Image.open(path).convert("RGB") for path in paths]
    samples = []
    for index in range(count):
        photograph = photographs[index % len(paths)]
        side = int(min(photograph.size) * random.uniform(0.4, 1))
        x, y = (int(random.integers(length - side + 1)) for length in photograph.size)
        crop = photograph.resize((SIZE, SIZE), box=(x, y, x + side, y + side))
        samples.append((np.asarray(crop, np.float32) / 255 - MEAN) / DEVIATION)
    return np.ascontiguousarray(np.transpose(samples, (0, 3, 1, 2)), np.float32)


def export(path: Path) -> None:
    model = timm.create_model("resnet18.a1_in1k", pretrained=True).eval()
    example = (torch.zeros(1, 3, SIZE, SIZE),)
    torch.onnx.export(model, example, path, input_names=["x"], output_names=["y"], dynamo=False)


def runtime_logits(model: Path, samples: NDArray[Any]) -> NDArray[Any]:
    session = onnxruntime.InferenceSession(model)
    return np.concatenate([session.run(None, {"x": sample[None]})[0] for sample in samples])


class Reader:
    """Calibration data as ONNX Runtime asks for it."""

    def __init__(self, samples: NDArray[Any]) -> None:
        self.samples = iter(samples)

    def get_next(self) -> dict[str, NDArray[Any]] | None:
        return next(({"x": sample[None]} for sample in self.samples), None)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path, help="folder for the model and the data")
    parser.add_argument("photographs", type=Path, nargs="+")
    parser.add_argument("--tool", type=Path, default=Path("build/onnx2hw"))
    arguments = parser.parse_args()
    work, photographs = arguments.work, sorted(arguments.photographs, key=lambda path: path.name)
    work.mkdir(exist_ok=True)
    model, peer = work / "resnet18.onnx", work / "peer.onnx"
    export(model)
    calibration, test = crops(photographs[::2], 32), crops(photographs[1::2], 200)
    np.save(work / "calib.npy", calibration)
    np.save(work / "test.npy", test)
    exact = runtime_logits(model, test)

    def report(name: str, logits: NDArray[Any]) -> None:
        agreement = 100 * np.mean(logits.argmax(1) == exact.argmax(1))
        print(f"| {name} | {snr_db(exact, logits):.1f} dB | {agreement:.1f}% |", flush=True)

    print("| quantizer | SNR of the logits | top-1 agrees with float |\n|---|---|---|")
    for method in ("MinMax", "Percentile"):
        quantization.quantize_static(
            model,
            peer,
            Reader(calibration),
            per_channel=True,
            calibrate_method=quantization.CalibrationMethod[method],
        )
        report(f"ONNX Runtime int8, {method}", runtime_logits(peer, test))
    options = ["--calib", work / "calib.npy", "--bits", 8]
    outputs = golden_outputs(arguments.tool, model, work / "test.npy", options, work)
    report("onnx2hw `--bits 8`", outputs["y"])


if __name__ == "__main__":
    main()
