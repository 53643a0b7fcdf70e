#!/usr/bin/env python3
"""Times torch's mean and median of 32 resident frames of 24 MP at 16 bits, as a peer for gpu_stack_bench."""

import importlib
import statistics
import time
from collections.abc import Callable


def main() -> None:
    try:
        torch = importlib.import_module("torch")
    except ImportError:
        print("torch is not installed, so it was skipped.")
        return

    def milliseconds(work: Callable[[], object]) -> float:
        times = []
        for _ in range(8):
            start = time.perf_counter()
            work()
            torch.cuda.synchronize()
            times.append(1000 * (time.perf_counter() - start))
        return statistics.median(times[1:])

    # torch reduces no unsigned 16-bit type, and its median is the lower of the middle two.
    frames = (torch.randn(32, 4000, 6000, device="cuda") * 131 + 16384).to(torch.int16)
    mean = milliseconds(lambda: frames.mean(0, dtype=torch.float32))
    median = milliseconds(lambda: frames.median(0))
    print(f"torch {torch.__version__}: mean {mean:.2f} ms, median {median:.2f} ms")


if __name__ == "__main__":
    main()
