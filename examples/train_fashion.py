"""Trains fashion/model.onnx, a CNN with a skip connection, and writes its samples."""

from pathlib import Path

import numpy as np
import torch
from PIL import Image
from torch import nn
from training import conv_block, export, fashion_mnist, train

FOLDER = Path(__file__).parent / "fashion"
CLASSES = "tshirt trouser pullover dress coat sandal shirt sneaker bag boot"


class Classifier(nn.Module):
    """Takes pixels from 0 to 255."""

    def __init__(self) -> None:
        super().__init__()
        self.stem = conv_block(1, 12, stride=2)
        self.branch = nn.Sequential(
            conv_block(12, 12), nn.Conv2d(12, 12, 3, padding=1, bias=False), nn.BatchNorm2d(12)
        )
        self.head = nn.Sequential(
            nn.MaxPool2d(2), conv_block(12, 16), nn.Flatten(), nn.Linear(16 * 7 * 7, 10)
        )

    def forward(self, pixels: torch.Tensor) -> torch.Tensor:
        x = self.stem(pixels / 255)
        return self.head(torch.relu(x + self.branch(x)))


def write_images(images: np.ndarray, labels: np.ndarray) -> None:
    for label, name in enumerate(CLASSES.split()):
        folder = FOLDER / "images" / f"{label}_{name}"
        folder.mkdir(parents=True, exist_ok=True)
        for index in np.flatnonzero(labels == label)[:2]:
            Image.fromarray(images[index]).save(folder / f"{index}.png")


def main() -> None:
    torch.manual_seed(1)
    images, labels = fashion_mnist("train")
    test_images, test_labels = fashion_mnist("t10k")
    model = Classifier()
    train(model, images[:, None], labels, epochs=4)
    export(model, test_images[:, None], test_labels, FOLDER / "model.onnx")
    np.save(FOLDER / "calib.npy", images[:100, None])
    np.save(FOLDER / "test.npy", test_images[:300, None])
    np.save(FOLDER / "labels.npy", test_labels[:300])
    write_images(test_images, test_labels)


if __name__ == "__main__":
    main()
