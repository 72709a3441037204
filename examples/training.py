"""What the training scripts share. They need PyTorch, onnx and Pillow; the examples do not."""

import gzip
from pathlib import Path

import numpy as np
import torch
from torch import nn

FASHION_MNIST = Path("/usr/share/datasets/fashion-mnist")


def fashion_mnist(split: str) -> tuple[np.ndarray, np.ndarray]:
    """Images (N, 28, 28) and labels of "train" or "t10k", from Debian's dataset-fashion-mnist."""
    images = gzip.decompress((FASHION_MNIST / f"{split}-images-idx3-ubyte.gz").read_bytes())
    labels = gzip.decompress((FASHION_MNIST / f"{split}-labels-idx1-ubyte.gz").read_bytes())
    return (
        np.frombuffer(images, np.uint8, offset=16).reshape(-1, 28, 28),
        np.frombuffer(labels, np.uint8, offset=8),
    )


def conv_block(inputs: int, outputs: int, stride: int = 1) -> nn.Module:
    return nn.Sequential(
        nn.Conv2d(inputs, outputs, 3, stride, 1, bias=False), nn.BatchNorm2d(outputs), nn.ReLU()
    )


def train(model: nn.Module, inputs: np.ndarray, labels: np.ndarray, epochs: int) -> None:
    batch_size = 64
    x, y = torch.tensor(inputs), torch.tensor(labels).long()
    optimizer = torch.optim.AdamW(model.parameters())
    steps = epochs * -(-len(x) // batch_size)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, 0.01, total_steps=steps)
    for epoch in range(epochs):
        for batch in torch.randperm(len(x)).split(batch_size):
            loss = nn.functional.cross_entropy(model(x[batch].float()), y[batch])
            optimizer.zero_grad()
            loss.backward()
            optimizer.step()
            schedule.step()
        print(f"epoch {epoch + 1}: loss {loss.item():.3f}", flush=True)
    model.eval()


def export(model: nn.Module, inputs: np.ndarray, labels: np.ndarray, path: Path) -> None:
    """Prints the accuracy on the given test set, and writes the model."""
    x = torch.tensor(inputs).float()
    with torch.no_grad():
        predicted = torch.cat([model(part).argmax(1) for part in x.split(500)])
    print(f"test accuracy {100 * np.mean(predicted.numpy() == labels):.2f}%")
    torch.onnx.export(
        model, (x[:1],), path, input_names=["input"], output_names=["scores"], dynamo=False
    )
