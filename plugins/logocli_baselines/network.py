"""Two convolutions and two dense layers, in torch."""

import numpy as np
import torch
from torch import nn

from logocli import Array, Floats, Pixels, State

DIMENSIONS = 400

_BATCH = 64
_CHUNK = 128
_LEARNING_RATE = 3e-3
_PIXEL_STD = 64


def build_network() -> nn.Sequential:
    return nn.Sequential(
        nn.Conv2d(3, 16, 6, stride=2),
        nn.MaxPool2d(2),
        nn.ReLU(),
        nn.Conv2d(16, 32, 4),
        nn.MaxPool2d(2),
        nn.ReLU(),
        nn.Flatten(),
        nn.Linear(32 * 4 * 4, DIMENSIONS),
        nn.ReLU(),
        nn.Linear(DIMENSIONS, DIMENSIONS),
        nn.ReLU(),
    )


def load_network(state: State) -> nn.Sequential:
    network = build_network()
    network.load_state_dict({name: torch.tensor(array) for name, array in state.items()})
    return network


def run_network(network: nn.Sequential, crops: Pixels) -> Floats:
    """Return (crops, 400) values of unit length."""
    with torch.inference_mode():
        chunks = [network(_normalise(chunk)) for chunk in torch.from_numpy(crops).split(_CHUNK)]
        return nn.functional.normalize(torch.cat(chunks)).numpy()


def train_network(crops: Pixels, classes: Array, steps: int, seed: int) -> State:
    """Train a softmax classifier on the crops; return the weights without its last layer."""
    torch.set_num_threads(1)  # The batches are too small to gain from more.
    rng = np.random.default_rng(seed)
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(seed)
        network = build_network()
        classifier = nn.Sequential(network, nn.Linear(DIMENSIONS, int(classes.max()) + 1))
    optimiser = torch.optim.AdamW(classifier.parameters(), fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, _LEARNING_RATE, total_steps=steps)
    weights = np.bincount(classes)[classes] ** -0.5
    for batch in rng.choice(len(crops), (steps, _BATCH), p=weights / weights.sum()):
        logits = classifier(_normalise(torch.from_numpy(crops[batch])))
        optimiser.zero_grad()
        nn.functional.cross_entropy(logits, torch.from_numpy(classes[batch])).backward()
        optimiser.step()
        schedule.step()
    return {name: tensor.contiguous().numpy() for name, tensor in network.state_dict().items()}


def _normalise(crops: torch.Tensor) -> torch.Tensor:
    """Return (N, H, W, 3) crops as (N, 3, H, W) floats, each with its mean subtracted."""
    values = crops.float()
    return (
        values.sub_(values.mean(dim=(1, 2, 3), keepdim=True)).div_(_PIXEL_STD).permute(0, 3, 1, 2)
    )
