"""How much faster than real time `netsim run` plays: four grid players, period 0.2 s, 10% loss.

python -m tests.bench.virtual_time
"""

import os
import time

from netsim.lab.experiment import Experiment
from netsim.link.grammar import parse_two_way

TARGET = 200
ROUNDS = 9


def speed(experiment):
    started = time.process_time()
    experiment.run()
    return experiment.seconds / (time.process_time() - started)


if __name__ == "__main__":
    experiment = Experiment(parse_two_way("delay 50ms loss 10%"), players=4, period=0.2, seconds=200)
    speeds = sorted(speed(experiment) for _ in range(ROUNDS))
    median = speeds[ROUNDS // 2]
    print(
        f"{median:.0f} times real time, by CPU time (median of {ROUNDS}; {speeds[0]:.0f} to {speeds[-1]:.0f})"
    )
    print(f"target {TARGET}: {'met' if median >= TARGET else 'MISSED'}; load {os.getloadavg()[0]:.1f}")
