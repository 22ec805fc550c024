"""`taptone live` on a private JACK server: how soon it starts, answers, and notices a lost device."""

import os
import statistics
import tempfile
import time

import numpy as np
import psutil
from harness import command, race, report, seconds

from support.jack import JackServer, wait_until
from support.live import LiveCommand
from taptone import builtin_sound

REPEATS = 10


def first_verdict_s(server, live):
    """From the block that carries a strike to the line that reports it."""
    strike = np.pad(builtin_sound("wood").mono()[:14_400], (0, 14_400))
    blocks, sent_at = list(strike.reshape(-1, server.block_size)), []
    known = len(live.of("impact", tap="dry", final=False))

    def microphone(_):
        sent_at.append(time.perf_counter())
        return blocks.pop(0) if blocks else 0

    with server.patch(microphone):
        wait_until(lambda: len(live.of("impact", tap="dry", final=False)) > known)
        took_s = time.perf_counter() - sent_at[0]
        time.sleep(1)
    return took_s


def share_of_a_core(live, duration_s=5):
    parent = psutil.Process(live.process.pid)

    def used_s():
        return sum(sum(process.cpu_times()[:2]) for process in (parent, *parent.children()))

    before_s = used_s()
    time.sleep(duration_s)
    return (used_s() - before_s) / duration_s


def main():
    race("`--help`", command("--help"))
    with JackServer(synchronous=False) as server:
        race("`doctor`", command("doctor"), repeats=1)
        race("`devices`", command("devices"))
        began_s = time.perf_counter()
        with LiveCommand("--room", "church") as live:
            report("`live`: from the command to `started`", time.perf_counter() - began_s, "s")
            delays_ms = [1e3 * first_verdict_s(server, live) for _ in range(REPEATS)]
            slowest = f"slowest of {REPEATS}: {max(delays_ms):.0f} ms"
            report("`live`: from a strike to its first verdict", statistics.median(delays_ms), "ms", slowest)
            report("`live` in a church, all processes", 100 * share_of_a_core(live), "% of a core")
            lost_s = seconds(lambda: (server.stop(), wait_until(lambda: live.of("device_lost"))))
            report("`live`: from stopping the server to `device_lost`", lost_s, "s")
            time.sleep(3)
            back_s = seconds(lambda: (server.start(), wait_until(lambda: len(live.of("started")) > 1)))
            report("`live`: from starting it again to `started`", back_s, "s")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        os.environ["TAPTONE_HOME"] = home
        main()
