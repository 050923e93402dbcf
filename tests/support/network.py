"""The tests share their clock and their network with `ops/bench faults`."""

from ghostroom_ops.benchmarks.faults.network import FakeClock, Network

__all__ = ["FakeClock", "Network"]
