"""Decides when a further process of an appliance is worth loading.

Loading one costs as much as reading several documents. It gains nothing while other work keeps every core busy.
"""

import time

LOOK_SECONDS = 0.05
WORTH_A_PROCESS = 0.25  # Seconds of one core.
MOST_CREDIT = 1  # So many seconds of overload make up for later gaps.
LONGEST_WAIT = 2  # Seconds. One slow document must not hold up the others, however busy the cores are.


class SpareTime:
    """Adds up the time of the cores that had no work while requests were waiting for one appliance."""

    def __init__(self, cores: int) -> None:
        self._cores = cores
        self._seconds = 0.0
        self.resume(busy_processes=cores)

    def resume(self, busy_processes: int) -> None:
        """Count from now on, with so many processes of all appliances at work."""
        self._busy, self._since, self._own_cpu = busy_processes, time.monotonic(), time.process_time()

    def count(self, busy_processes: int) -> None:
        unused = (self._cores - self._busy) * (time.monotonic() - self._since) - (time.process_time() - self._own_cpu)
        self._seconds = max(self._seconds + unused, -MOST_CREDIT)
        self.resume(busy_processes)

    def pays_for_a_process(self, seconds_without_an_answer: float) -> bool:
        """Say whether to start one now. If so, counting begins anew."""
        if self._seconds < WORTH_A_PROCESS and seconds_without_an_answer < LONGEST_WAIT:
            return False
        self._seconds = 0
        return True
