"""What the training of both networks shares: layers, the optimisers, and saving and loading."""

import sys
import time
from collections.abc import Callable
from pathlib import Path

import onnx
import torch
from torch import nn

_RATE, _FURTHER_RATE, _DECAY = 0.004, 0.0009, 0.04
_TRAINED_WEIGHT = 0.1  # About the size at which the weights of a convolution settle.
_HAS_BF16 = torch.cpu._is_avx512_bf16_supported()

Pair = tuple[int, int]


def convolution(inputs: int, outputs: int, kernel: Pair = (3, 3), stride: Pair = (1, 1), reach: int = 1) -> nn.Module:
    """A convolution with batch norm and ReLU. `reach` spreads its kernel along the row."""
    padding = ((kernel[0] - 1) // 2, (kernel[1] - 1) // 2 * reach)
    layer = nn.Conv2d(inputs, outputs, kernel, stride, padding, (1, reach), bias=False)
    return nn.Sequential(layer, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))


def fit(network: nn.Module, loss_of_batch: Callable[[], torch.Tensor], minutes: float, start: Path | None) -> None:
    """Train for so many minutes of one core, from nothing or from the exported network at `start`."""
    network.to(memory_format=torch.channels_last).train()
    if start:
        _restore(network, start, loss_of_batch)
    inner = [layer.weight for layer in network.modules() if isinstance(layer, nn.Conv2d)][1:-1]
    momenta = list(map(torch.zeros_like, inner))
    others = [weight for weight in network.parameters() if all(weight is not each for each in inner)]
    adam = torch.optim.AdamW(others, betas=(0.9, 0.98), weight_decay=0.01, fused=True)
    began, losses = time.process_time(), list[float]()
    while (done := (time.process_time() - began) / (60 * minutes)) < 1:
        with torch.autocast("cpu", torch.bfloat16, enabled=_HAS_BF16):
            loss = loss_of_batch()
        network.zero_grad()
        loss.backward()
        rate = (_FURTHER_RATE if start else _RATE) * min((len(losses) + 1) / 150, 1.004 - done)
        adam.param_groups[0]["lr"] = rate
        adam.step()
        for weight, momentum in zip(inner, momenta, strict=True):
            _muon_step(weight.data, weight.grad, momentum, rate)
        losses.append(loss.item())
        if len(losses) % 500 == 0:
            print(f"{done:4.0%}, {len(losses)} steps, loss {sum(losses[-500:]) / 500:.4f}", file=sys.stderr)


def _muon_step(weight: torch.Tensor, gradient: torch.Tensor, momentum: torch.Tensor, rate: float) -> None:
    """Step along the orthogonalised momentum, which needs fewer steps than Adam.

    PyTorch's Muon insists on bf16, and so triples the training's time on a CPU without it.
    """
    step = gradient.lerp(momentum.lerp_(gradient, 0.05), 0.95).flatten(1)
    step /= step.norm() + 1e-7
    for _ in range(4):  # Newton-Schulz iterations, with Muon's coefficients.
        gram = step @ step.T
        step = 3.4445 * step + (2.0315 * gram @ gram - 4.775 * gram) @ step
    weight.mul_(1 - rate * _DECAY).sub_(step.view(weight.shape), alpha=rate * 0.2 * max(step.shape) ** 0.5)


@torch.no_grad()
def _restore(network: nn.Module, path: Path, run_batch: Callable[[], object]) -> None:
    """Load an exported network. The export folded each batch norm into its convolution, so take them apart again."""
    graph = onnx.load(path).graph
    values = {value.name: torch.tensor(onnx.numpy_helper.to_array(value)) for value in graph.initializer}
    saved = ([values[name] for name in node.input[1:]] for node in graph.node if node.op_type == "Conv")
    layers = [layer for layer in network.modules() if isinstance(layer, nn.Conv2d | nn.BatchNorm2d)]
    for layer in layers:
        if isinstance(layer, nn.Conv2d):
            weight, bias = next(saved)
            is_last = layer is layers[-1]
            scale = torch.ones(len(weight)) if is_last else weight.square().mean((1, 2, 3)).sqrt() / _TRAINED_WEIGHT
            layer.weight.copy_(weight / scale.view(-1, 1, 1, 1))
        else:
            layer.weight.copy_(scale)
        if layer.bias is not None:
            layer.bias.copy_(bias)

    def undo_normalising(norm: nn.BatchNorm2d, inputs: tuple[torch.Tensor]) -> None:
        variance, mean = torch.var_mean(inputs[0], (0, 2, 3))
        norm.bias += norm.weight * mean
        norm.weight *= (variance + norm.eps).sqrt()

    hooks = [layer.register_forward_pre_hook(undo_normalising) for layer in layers if isinstance(layer, nn.BatchNorm2d)]
    run_batch()
    for hook in hooks:
        hook.remove()


def export(network: nn.Module, example: torch.Tensor, free_axes: list[int], path: Path, **facts: str) -> None:
    axes = {"picture": {axis: f"axis{axis}" for axis in free_axes}}
    torch.onnx.export(network.eval(), (example,), path, input_names=["picture"], dynamic_axes=axes, dynamo=False)
    model = onnx.load(path)
    onnx.helper.set_model_props(model, facts)
    onnx.save(model, path)
