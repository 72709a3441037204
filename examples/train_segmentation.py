"""Trains segmentation/model.onnx, which labels each pixel of a scene, and writes its samples."""

from pathlib import Path

import numpy as np
import torch
from PIL import Image
from torch import nn
from training import conv_block, export, fashion_mnist, train

FOLDER = Path(__file__).parent / "segmentation"
# Fashion-MNIST's classes as 1 clothing, 2 footwear and 3 bag; 0 is the background.
GROUPS = np.array([1, 1, 1, 1, 1, 2, 1, 2, 3, 2])


class Segmenter(nn.Module):
    """Takes pixels from -1 to 1."""

    def __init__(self) -> None:
        super().__init__()
        self.detail = conv_block(1, 4)
        self.context = nn.Sequential(
            *(conv_block(4, 8, 2), conv_block(8, 16, 2), conv_block(16, 16), conv_block(16, 16)),
            *(conv_block(16, 8), nn.Upsample(scale_factor=4)),
        )
        self.classify = nn.Conv2d(12, 4, 1)

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        detail = self.detail(x)
        return self.classify(torch.cat([detail, self.context(detail)], 1))


def scenes(split: str, count: int) -> tuple[np.ndarray, np.ndarray]:
    """Pictures (N, 32, 96) of three articles side by side, and the class of each pixel."""
    images, labels = fashion_mnist(split)
    pictures = np.pad(images[: 3 * count], ((0, 0), (2, 2), (2, 2)))
    classes = (pictures > 24) * GROUPS[labels[: 3 * count], None, None]

    def side_by_side(tiles: np.ndarray) -> np.ndarray:
        return np.concatenate([tiles[0::3], tiles[1::3], tiles[2::3]], 2)

    return side_by_side(pictures), side_by_side(classes)


def main() -> None:
    torch.manual_seed(1)
    pictures, classes = scenes("train", 14000)
    test_pictures, test_classes = scenes("t10k", 300)
    model = Segmenter()
    train(model, pictures[:, None] / np.float32(127.5) - 1, classes, epochs=4)
    export(model, test_pictures[:, None] / 127.5 - 1, test_classes, FOLDER / "model.onnx")
    (FOLDER / "calib").mkdir(exist_ok=True)
    for index in range(12):
        Image.fromarray(pictures[index]).save(FOLDER / "calib" / f"{index}.png")
    varied = next(i for i, scene in enumerate(test_classes) if len(np.unique(scene)) == 4)
    Image.fromarray(test_pictures[varied]).save(FOLDER / "scene.png")


if __name__ == "__main__":
    main()
