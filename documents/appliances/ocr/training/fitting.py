"""What the training of both networks shares: layers, the optimisers and the export."""

import sys
import time
from collections.abc import Callable
from pathlib import Path

import onnx
import torch
from torch import nn

_RATE = 0.004
_HAS_BF16 = torch.cpu._is_avx512_bf16_supported()

Pair = tuple[int, int]


def convolution(inputs: int, outputs: int, kernel: Pair = (3, 3), stride: Pair = (1, 1), reach: int = 1) -> nn.Module:
    """A convolution with batch norm and ReLU. `reach` spreads its kernel along the row."""
    padding = ((kernel[0] - 1) // 2, (kernel[1] - 1) // 2 * reach)
    layer = nn.Conv2d(inputs, outputs, kernel, stride, padding, (1, reach), bias=False)
    return nn.Sequential(layer, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))


def fit(network: nn.Module, loss_of_batch: Callable[[], torch.Tensor], minutes: float) -> None:
    """Train for so many minutes of one core. Inner layers learn by Muon, which needs fewer steps than Adam."""
    network.to(memory_format=torch.channels_last).train()
    inner = [layer.weight for layer in network.modules() if isinstance(layer, nn.Conv2d)][1:-1]
    matrices = [nn.Parameter(_flat(weight.data)) for weight in inner]  # Muon takes only these. They share memory.
    others = [weight for weight in network.parameters() if all(weight is not each for each in inner)]
    optimisers = [
        torch.optim.Muon(matrices, weight_decay=0.04, ns_steps=4, adjust_lr_fn="match_rms_adamw"),
        torch.optim.AdamW(others, betas=(0.9, 0.98), weight_decay=0.01, fused=True),
    ]
    start, losses = time.process_time(), []
    while (done := (time.process_time() - start) / (60 * minutes)) < 1:
        with torch.autocast("cpu", torch.bfloat16, enabled=_HAS_BF16):
            loss = loss_of_batch()
        network.zero_grad()
        loss.backward()
        for matrix, weight in zip(matrices, inner, strict=True):
            matrix.grad = _flat(weight.grad)
        for optimiser in optimisers:
            optimiser.param_groups[0]["lr"] = _RATE * min((len(losses) + 1) / 150, 1.004 - done)
            optimiser.step()
        losses.append(loss.item())
        if len(losses) % 500 == 0:
            print(f"{done:4.0%}, {len(losses)} steps, loss {sum(losses[-500:]) / 500:.4f}", file=sys.stderr)


def _flat(weight: torch.Tensor) -> torch.Tensor:
    return weight.permute(0, 2, 3, 1).reshape(len(weight), -1)


def export(network: nn.Module, example: torch.Tensor, free_axes: list[int], path: Path, **facts: str) -> None:
    axes = {"picture": {axis: f"axis{axis}" for axis in free_axes}}
    torch.onnx.export(network.eval(), (example,), path, input_names=["picture"], dynamic_axes=axes, dynamo=False)
    model = onnx.load(path)
    onnx.helper.set_model_props(model, facts)
    onnx.save(model, path)
