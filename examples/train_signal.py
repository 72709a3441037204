"""Trains signal/model.onnx, a 1-D CNN that names a noisy waveform, and writes its samples."""

from pathlib import Path

import numpy as np
import torch
from torch import nn
from training import export, train

FOLDER = Path(__file__).parent / "signal"
LENGTH = 64


def waveforms(count: int, random: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Signals (N, 1, LENGTH) and their labels: 0 sine, 1 square, 2 sawtooth."""
    labels = random.integers(3, size=count)
    periods = random.uniform(2, 5, (count, 1))
    phase = (np.arange(LENGTH) / LENGTH * periods + random.random((count, 1))) % 1
    shapes = [np.sin(2 * np.pi * phase), np.sign(phase - 0.5), 2 * phase - 1]
    clean = np.choose(labels[:, None], shapes) * random.uniform(0.5, 1, (count, 1))
    return (clean + random.normal(0, 0.2, clean.shape))[:, None], labels


def write_csv(name: str, signals: np.ndarray, labels: np.ndarray) -> None:
    header = ",".join(["label", *(f"t{i}" for i in range(LENGTH))])
    rows = np.column_stack([labels, signals[:, 0].round(2)])
    np.savetxt(FOLDER / name, rows, "%g", ",", header=header, comments="")


def main() -> None:
    torch.manual_seed(1)
    random = np.random.default_rng(1)
    model = nn.Sequential(
        *(nn.Conv1d(1, 8, 7, stride=2), nn.ReLU(), nn.Conv1d(8, 16, 5), nn.ReLU()),
        *(nn.AdaptiveAvgPool1d(1), nn.Flatten(), nn.Linear(16, 3)),
    )
    train(model, *waveforms(20000, random), epochs=4)
    export(model, *waveforms(2000, random), FOLDER / "model.onnx")
    write_csv("calib.csv", *waveforms(60, random))
    write_csv("test.csv", *waveforms(60, random))


if __name__ == "__main__":
    main()
