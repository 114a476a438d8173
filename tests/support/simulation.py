"""A made-up program whose runs vary as real ones do, for the error rates of gate and trend."""

import math
import random


class Program:
    """Some 300 methods under a tree of callers. From run to run the machine's speed, whole subtrees
    and single methods vary, and each count has its sampling error on top."""

    SAMPLES = 5000
    MACHINE, SUBTREE, METHOD = 0.01, 0.04, 0.04

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.stacks = [
            f"app.Main.main;app.Part.part{i % 5};app.Step.step{i % 30};app.Leaf.leaf{i}"
            for i in range(270)
        ]
        costs = [1 / (rank + 3) for rank in range(len(self.stacks))]
        self.shares = [cost / sum(costs) for cost in costs]

    def run(self, heavier=None, points=0.0, scale=1.0):
        """One run's stacks, where leaf `heavier` has gained so many points by doing more work."""
        vary = self.random.lognormvariate
        machine = self.SAMPLES * scale * vary(0, self.MACHINE)
        parts = [vary(0, self.SUBTREE) for _ in range(5)]
        stacks = {}
        for i, (stack, share) in enumerate(zip(self.stacks, self.shares)):
            if i == heavier:
                share += points / 100 / (1 - share - points / 100)
            mean = share * machine * parts[i % 5] * vary(0, self.METHOD)
            stacks[stack] = max(0, round(self.random.gauss(mean, math.sqrt(mean))))
        return stacks
