"""The processes that `torchrun` started, or this one alone. Only the leader reads or writes the run's folder."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import torch
from torch import Tensor, distributed, nn

from sscn.inference.segmenter import default_device


@dataclass(frozen=True)
class Cluster:
    device: torch.device
    rank: int = 0
    size: int = 1

    @property
    def leads(self) -> bool:
        return self.rank == 0

    def wrap(self, network: nn.Module) -> nn.Module:
        """The module to train. Making it copies the leader's weights to the others."""
        return nn.parallel.DistributedDataParallel(network) if self.size > 1 else network

    def total(self, values: Tensor) -> Tensor:
        """The sum over all processes."""
        if self.size > 1:
            distributed.all_reduce(values := values.to(self.device))
        return values

    def share(self, content: bytes = b"") -> bytes:
        """The leader's content, in every process. torch's own way to send objects would unpickle them."""
        if self.size == 1:
            return content
        length = int(self.total(torch.tensor(len(content) if self.leads else 0)))
        buffer = torch.frombuffer(bytearray(content.ljust(length + 1)), dtype=torch.uint8).to(self.device)
        distributed.broadcast(buffer, 0)
        return buffer[:length].numpy(force=True).tobytes()


@contextmanager
def joined() -> Iterator[Cluster]:
    device = default_device()
    if int(os.environ.get("WORLD_SIZE", "1")) == 1:
        yield Cluster(device)
        return
    if device.type == "cuda":
        torch.cuda.set_device(int(os.environ["LOCAL_RANK"]))
    distributed.init_process_group("nccl" if device.type == "cuda" else "gloo")
    try:
        yield Cluster(device, distributed.get_rank(), distributed.get_world_size())
    finally:
        distributed.destroy_process_group()
