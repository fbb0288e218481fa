"""One step of training. A step's samples, views and learning rate follow from the seed and its number alone."""

import math
from collections.abc import Mapping

import numpy as np
import torch
from torch import Tensor, nn

from sscn.data.dataset import Dataset
from sscn.errors import InputError
from sscn.experiments.config import Config, Training
from sscn.experiments.training.cluster import Cluster
from sscn.experiments.training.loss import batch_loss
from sscn.experiments.training.muon import Muon, hidden_weights
from sscn.experiments.training.thinning import random_part
from sscn.inference.networks import build_network
from sscn.inference.preprocessing import Batch, make_batch, prepare
from sscn.inference.views import training_view

_WARM_UP = 0.05


class Trainer:
    def __init__(self, config: Config, dataset: Dataset, cluster: Cluster) -> None:
        recipe = config.training
        if recipe.batch_size % cluster.size:
            raise InputError(
                f"training.batch_size is {recipe.batch_size}, which {cluster.size} processes cannot share."
            )
        self.config, self.cluster, self.card = config, cluster, config.card(dataset)
        self.samples = dataset.split("train")
        self.steps = recipe.steps(len(self.samples))
        self.network = build_network(self.card, config.seed).to(cluster.device)
        self._shared_network = cluster.wrap(self.network)
        self.optimizers = _optimizers(self.network, recipe)
        self._orders: dict[int, np.ndarray] = {}

    def step(self, number: int) -> float:
        """Returns this process's loss."""
        batch = self.batch(number)
        loss = self.loss(self._shared_network(batch.x.to(self.cluster.device)), batch)
        loss.backward()
        self.update(number)
        return loss.item()

    def batch(self, number: int) -> Batch:
        """This process's share of a step's samples."""
        size = self.config.training.batch_size
        places = range(number * size, (number + 1) * size)[self.cluster.rank :: self.cluster.size]
        random = np.random.default_rng([self.config.seed, 1, number, self.cluster.rank])
        samples = [self.samples[self._sample_at(place)] for place in places]
        clouds = [prepare(self.card, random_part(sample, self.config, random)) for sample in samples]
        return make_batch(
            self.card, clouds, [training_view(self.card, self.config.augmentation, random) for _ in clouds]
        )

    def loss(self, logits: Tensor, batch: Batch) -> Tensor:
        return batch_loss(logits, batch, self.card.taxonomy, self.config.training.category_weight)

    def update(self, number: int) -> None:
        for optimizer in self.optimizers:
            optimizer.param_groups[0]["lr"] = self.learning_rate(number)
            optimizer.step()
            optimizer.zero_grad()

    def learning_rate(self, number: int) -> float:
        recipe = self.config.training
        if recipe.schedule == "exponential":
            return recipe.learning_rate * math.exp(-recipe.decay * (number * recipe.batch_size // len(self.samples)))
        done = (number + 0.5) / self.steps
        return recipe.learning_rate * min(done / _WARM_UP, (1 - done) / (1 - _WARM_UP))

    def optimizer_tensors(self) -> dict[str, Tensor]:
        """Named `parameter:quantity`."""
        return {
            f"{name}:{quantity}": value
            for name, parameter in self.network.named_parameters()
            for optimizer in self.optimizers
            for quantity, value in optimizer.state.get(parameter, {}).items()
        }

    def restore(self, weights: Mapping[str, Tensor], optimizer_tensors: Mapping[str, Tensor]) -> None:
        self.network.load_state_dict(weights)
        owners = {weight: one for one in self.optimizers for weight in one.param_groups[0]["params"]}
        for key, value in optimizer_tensors.items():
            name, quantity = key.split(":")
            parameter = self.network.get_parameter(name)
            owners[parameter].state[parameter][quantity] = value.to(parameter.device, copy=True)

    def _sample_at(self, place: int) -> int:
        """The epochs' shuffles, one after the other, make one stream of samples."""
        epoch, position = divmod(place, len(self.samples))
        if epoch not in self._orders:
            self._orders = {epoch: np.random.default_rng([self.config.seed, 0, epoch]).permutation(len(self.samples))}
        return int(self._orders[epoch][position])


def _optimizers(network: nn.Module, recipe: Training) -> list[torch.optim.Optimizer]:
    hidden = hidden_weights(network) if recipe.optimizer == "muon" else []
    rest = [weight for weight in network.parameters() if weight.requires_grad and all(weight is not w for w in hidden)]
    if recipe.optimizer == "sgd":
        return [torch.optim.SGD(rest, momentum=0.9, nesterov=True, weight_decay=recipe.weight_decay, fused=True)]
    adamw = torch.optim.AdamW(rest, weight_decay=recipe.weight_decay, fused=True)
    return [adamw, Muon(hidden, recipe.weight_decay)] if hidden else [adamw]
