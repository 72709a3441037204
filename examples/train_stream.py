"""Trains stream/model.onnx, a GRU that remembers the last tone, and writes its samples."""

from pathlib import Path

import numpy as np
import torch
from torch import nn
from training import train

FOLDER = Path(__file__).parent / "stream"
FRAME = 16  # values
UNITS = 16
PERIODS = np.array([np.inf, 12, 7, 4])  # in values; class 0 means that no tone has sounded yet


def stream(frames: int, random: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Noise (frames, FRAME) with a tone in one frame of twelve, and the latest tone of each."""
    tones = random.integers(1, len(PERIODS), frames) * (random.random(frames) < 1 / 12)
    phases = np.arange(FRAME) / PERIODS[tones, None] + random.random((frames, 1))
    levels = random.uniform(0.6, 1, (frames, 1)) * (tones[:, None] > 0)
    latest = np.maximum.accumulate(np.arange(frames) * (tones > 0))
    return levels * np.sin(2 * np.pi * phases) + random.normal(0, 0.2, phases.shape), tones[latest]


class ToneMemory(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.features = nn.Sequential(nn.Linear(FRAME, UNITS), nn.ReLU())
        self.gru = nn.GRU(UNITS, UNITS, batch_first=True)
        self.classes = nn.Linear(UNITS, len(PERIODS))

    def forward(self, frames: torch.Tensor) -> torch.Tensor:
        """For training: whole streams (N, frames, FRAME) to scores (N, classes, frames)."""
        return self.classes(self.gru(self.features(frames))[0]).transpose(1, 2)


class OneFrame(nn.Module):
    """For export: one frame and the state before it, to its scores and the state after it."""

    def __init__(self, model: ToneMemory) -> None:
        super().__init__()
        self.model = model

    def forward(self, frame: torch.Tensor, state: torch.Tensor) -> tuple[torch.Tensor, ...]:
        hidden, state = self.model.gru(self.model.features(frame)[:, None], state)
        return self.model.classes(hidden[:, 0]), state


def write_csv(name: str, frames: np.ndarray, labels: np.ndarray) -> None:
    header = ",".join(["label", *(f"t{i}" for i in range(FRAME))])
    rows = np.column_stack([labels, frames.round(2)])
    np.savetxt(FOLDER / name, rows, "%g", ",", header=header, comments="")


def main() -> None:
    torch.manual_seed(1)
    random = np.random.default_rng(1)
    model = ToneMemory()
    streams = [stream(80, random) for _ in range(8000)]
    sequences, step_labels = map(np.stack, zip(*streams, strict=True))
    train(model, sequences, step_labels, epochs=4)
    frames, labels = stream(20000, random)
    with torch.no_grad():
        predicted = model(torch.tensor(frames[None]).float()).argmax(1)
    print(f"test accuracy {100 * np.mean(predicted.numpy() == labels):.2f}%")
    torch.onnx.export(
        OneFrame(model).eval(),
        (torch.zeros(1, FRAME), torch.zeros(1, 1, UNITS)),
        FOLDER / "model.onnx",
        input_names=["frame", "state"],
        output_names=["scores", "next_state"],
        dynamo=False,
    )
    write_csv("calib.csv", *stream(300, random))
    write_csv("test.csv", *stream(300, random))


if __name__ == "__main__":
    main()
