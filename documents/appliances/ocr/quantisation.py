"""Makes a network's convolutions run on 8-bit integers.

One scale for a whole layer ruins these networks, because their channels differ widely in range. So each channel gets
a scale of its own, which is folded into the weights (the idea of SmoothQuant). The ranges come from `calibration`.
"""

import zlib
from pathlib import Path

import numpy as np

from documents.appliances.ocr.networks import Model, Networks, Node, nodes, ops, source

_WEIGHT_LIMIT = 63  # Seven bits: without VNNI, a sum of two products must fit into 16 bits.
_BALANCE = 0.6  # How much of the difference between channels moves from activations into weights.


def layers(model: Model) -> list[Node]:
    """Return the convolutions that are worth quantising: wide ones, over the whole picture."""
    return [
        node
        for node in nodes(model, "Convolution")
        if min(_weights(node).shape[:2]) >= 24 and node.get_output_partial_shape(0)[3].is_dynamic
    ]


def ranges_file(model: Model) -> Path:
    """Return the file of a model's ranges. It is named after the weights, so other models find none."""
    checksum = 0
    for layer in layers(model)[:4]:
        checksum = zlib.crc32(_weights(layer).tobytes(), checksum)
    return Path(__file__).parent / "ranges" / f"{checksum:08x}.npy"


def quantised(model: Model, networks: Networks) -> Model:
    if not networks.integers or not (file := ranges_file(model)).exists():
        return model
    chosen = layers(model)
    ends = np.cumsum([_weights(layer).shape[1] for layer in chosen])
    for layer, ranges in zip(chosen, np.split(np.load(file).astype(np.float32), ends[:-1], axis=1), strict=True):
        low, high, mean = ranges
        if _weights(layer).shape[2:] == (1, 1) or low.min() >= 0:  # Padding must still stand for zero.
            _replace(layer, np.minimum(low, 0), high, mean)
    return model


def _weights(layer: Node) -> np.ndarray:
    return source(layer, 1).get_data()


def _by_channel(values: np.ndarray | float) -> np.ndarray:
    return np.asarray(values, np.float32).reshape(1, -1, 1, 1)


def _replace(layer: Node, low: np.ndarray, high: np.ndarray, mean: np.ndarray) -> None:
    weights, extent = _weights(layer), np.maximum(high - low, 1e-3)
    step = extent**_BALANCE / (np.abs(weights).max(axis=(0, 2, 3)) + 1e-6) ** (1 - _BALANCE)
    step *= (extent / step).max() / 255
    low = np.rint((low - (255 * step - extent) / 2 * (low < -0.2)) / step) * step  # Spare levels go to both ends.
    scaled = weights * _by_channel(step)
    unit = np.abs(scaled).max(axis=(1, 2, 3), keepdims=True) / _WEIGHT_LIMIT + 1e-12
    whole = np.rint(scaled / unit)
    # Puts back the offset, and the mean error of rounding the weights.
    bias = weights.sum(axis=(2, 3)) @ mean - (whole * unit).sum(axis=(2, 3)) @ ((mean - low) / step)
    limits = map(_by_channel, (low, low + 255 * step, 0, 255))
    levels = ops.fake_quantize(layer.input_value(0), *limits, 256)
    kernel = ops.multiply(ops.convert(ops.constant(whole.astype(np.int8)), np.float32), unit.astype(np.float32))
    result = ops.convolution(levels, kernel, **layer.get_attributes())
    layer.output(0).replace(ops.add(result, _by_channel(bias)).output(0))
