"""Random batches, drawn by worker processes and moved to the device that trains."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import cv2
import numpy as np
import torch
from torch import Tensor
from torch.utils.data import DataLoader, Dataset

from canvas import Rng
from logocli import Array, thread_count

DEVICE = torch.device("cuda" if torch.cuda.is_available() else "cpu")


@dataclass
class _SeededBatches(Dataset[Sequence[Array]]):
    draw: Callable[[Rng], Sequence[Array]]

    def __getitem__(self, seed: int) -> Sequence[Array]:
        return self.draw(np.random.default_rng(seed))


def load_batches(draw: Callable[[Rng], Sequence[Array]], seeds: range) -> Iterator[list[Tensor]]:
    """Yield the batch of each seed, so that a resumed run meets the same ones."""
    cv2.setNumThreads(0)  # OpenCV's threads would hang the forked workers.
    on_gpu = DEVICE.type == "cuda"
    loader = DataLoader(
        _SeededBatches(draw),
        batch_size=None,
        sampler=seeds,
        num_workers=thread_count() - 1 if on_gpu else 0,
        pin_memory=on_gpu,
    )
    for batch in loader:
        yield [tensor.to(DEVICE, non_blocking=True) for tensor in batch]
