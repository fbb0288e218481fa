"""One step of training. A step's samples, views and learning rate follow from the seed and its number alone."""

import math
from collections import defaultdict
from collections.abc import Mapping

import numpy as np
import torch
from torch import Tensor

from sscn.data.dataset import Dataset
from sscn.errors import InputError
from sscn.experiments.cluster import Cluster
from sscn.experiments.config import Config
from sscn.inference.networks import build_network
from sscn.inference.preprocessing import Batch, make_batch, prepare
from sscn.inference.views import training_view
from sscn.nn import point_loss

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
        parameters = [parameter for parameter in self.network.parameters() if parameter.requires_grad]
        self.optimizer = (
            torch.optim.AdamW(parameters, weight_decay=recipe.weight_decay, fused=True)
            if recipe.optimizer == "adamw"
            else torch.optim.SGD(parameters, momentum=0.9, nesterov=True, weight_decay=recipe.weight_decay, fused=True)
        )
        self._orders: dict[int, np.ndarray] = {}

    def step(self, number: int) -> float:
        """Returns this process's loss."""
        batch, labels = self.batch(number)
        device = self.cluster.device
        loss = point_loss(self._shared_network(batch.x.to(device)), batch.site_of_point.to(device), labels.to(device))
        loss.backward()
        self.update(number)
        return loss.item()

    def batch(self, number: int) -> tuple[Batch, Tensor]:
        """This process's share of a step's samples, and their points' labels."""
        size = self.config.training.batch_size
        places = range(number * size, (number + 1) * size)[self.cluster.rank :: self.cluster.size]
        random = np.random.default_rng([self.config.seed, 1, number, self.cluster.rank])
        clouds = [prepare(self.card, self.samples[self._sample_at(place)]) for place in places]
        views = [training_view(self.card, self.config.augmentation, random) for _ in clouds]
        labels = np.concatenate([np.asarray(cloud.sample.labels)[cloud.usable] for cloud in clouds], dtype=np.int64)
        return make_batch(self.card, clouds, views), torch.from_numpy(labels)

    def update(self, number: int) -> None:
        self.optimizer.param_groups[0]["lr"] = self.learning_rate(number)
        self.optimizer.step()
        self.optimizer.zero_grad()

    def learning_rate(self, number: int) -> float:
        recipe = self.config.training
        if recipe.schedule == "exponential":
            return recipe.learning_rate * math.exp(-recipe.decay * (number * recipe.batch_size // len(self.samples)))
        done = (number + 0.5) / self.steps
        return recipe.learning_rate * min(done / _WARM_UP, (1 - done) / (1 - _WARM_UP))

    def optimizer_tensors(self) -> dict[str, Tensor]:
        state = self.optimizer.state_dict()["state"]
        return {f"{index}.{name}": value for index, entry in state.items() for name, value in entry.items()}

    def restore(self, weights: Mapping[str, Tensor], optimizer_tensors: Mapping[str, Tensor]) -> None:
        self.network.load_state_dict(weights)
        state: dict[int, dict[str, Tensor]] = defaultdict(dict)
        for key, value in optimizer_tensors.items():
            index, name = key.split(".")
            state[int(index)][name] = value.clone()
        self.optimizer.load_state_dict(self.optimizer.state_dict() | {"state": state})

    def _sample_at(self, place: int) -> int:
        """The epochs' shuffles, one after the other, make one stream of samples."""
        epoch, position = divmod(place, len(self.samples))
        if epoch not in self._orders:
            self._orders = {epoch: np.random.default_rng([self.config.seed, 0, epoch]).permutation(len(self.samples))}
        return int(self._orders[epoch][position])
