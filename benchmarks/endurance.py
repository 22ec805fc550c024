"""Long runs. `live MINUTES` and `hours HOURS` run one kind; with no arguments, a short one of each runs.

`live` runs the window on a JACK server at 128 frames, while a MIDI controller plays and changes rooms.
`hours` loops a file through the instrument as fast as the analysis can take it.
"""

import itertools
import os
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import psutil
from control import PassThrough
from harness import report

from support.display import virtual_display
from support.jack import JackServer
from support.midi import controller
from support.window import close_test_window, open_test_window, run_for
from taptone import DeviceChoice, ImpactHeard, Instrument, Sound, builtin_sound, list_rooms, write_sound
from taptone.dsp.descriptors.catalogue import DEFAULT_STRIPS
from taptone.ui.shell.launch import tuned_for_drawing

RATE = 48_000
PAD_ON, PROGRAM_CHANGE, PADS = 0x99, 0xC0, (36, 37, 38)
NOTE_EVERY_S, NOTES_IN_A_ROOM = 0.5, 6
LOOP_S, STRIKE_AT_S = 4, 0.5


def memory_mb():
    """Taptone's processes together: with the pages that they share counted once, and counted for each."""
    own = psutil.Process()
    helpers = [child for child in own.children() if any("taptone." in word for word in child.cmdline())]
    readings = [process.memory_full_info() for process in (own, *helpers)]
    return np.sum([(each.pss, each.rss) for each in readings], axis=0) / 1e6


def report_memory(name, readings_mb):
    """Growth is judged by the resident sets, which other programs' use of the same libraries cannot move."""
    shared_once, resident = np.transpose(readings_mb)
    quarters = ", ".join(f"{part.mean():.0f}" for part in np.array_split(resident, 4))
    report(f"{name}: peak memory", shared_once.max(), "MB", f"resident sets by quarter: {quarters} MB")


def live(minutes):
    name = f"{minutes:g} min live"
    with (
        virtual_display("1280x800"),
        JackServer(synchronous=False),
        controller() as pads,
        tuned_for_drawing(),
    ):
        shell = open_test_window(devices=DeviceChoice())
        instrument, rooms = shell.instrument, itertools.cycle(range(1, len(list_rooms()) + 1))
        strikes, changes, memory, latencies_s = set(), [], [], []
        instrument.subscribe(lambda event: event.type == "impact" and strikes.add(event.impact.strike_id))
        instrument.subscribe(lambda event: event.type == "room" and changes.append(event.name))
        instrument.controls.set("monitor", True)
        run_for(2)
        notes = round(60 * minutes / NOTE_EVERY_S)
        with PassThrough() as control:
            for note in range(notes):
                if note % NOTES_IN_A_ROOM == 0:
                    pads.send_message([PROGRAM_CHANGE, next(rooms)])
                if note % (notes // 20) == 0:
                    memory.append(memory_mb())
                pads.send_message([PAD_ON, PADS[note % len(PADS)], 100])
                run_for(NOTE_EVERY_S)
                latencies_s.append(instrument.status().latency_s)
        dropped_s = instrument.status().analysis_dropped_s
        close_test_window(shell)
    against = f"jack_thru {100 * control.lost_share:.2f} %"
    report(f"{name}: lost blocks", 100 * control.engine_lost_share, "%", against)
    report(
        f"{name}: latency", 1e3 * np.median(latencies_s), "ms", f"range {1e3 * np.ptp(latencies_s):.2f} ms"
    )
    played = f"{notes} played, in {len(changes)} rooms; {dropped_s:.1f} s not analysed"
    report(f"{name}: strikes heard", len(strikes), "", played)
    report_memory(name, memory)


def hours(count):
    name, loops = f"{count:g} h of audio", round(3600 * count / LOOP_S)
    loop = np.random.default_rng(0).normal(0, 1e-4, LOOP_S * RATE).astype(np.float32)
    strike, start = builtin_sound("wood").mono()[:RATE], round(STRIKE_AT_S * RATE)
    loop[start : start + len(strike)] += strike
    path = Path(os.environ["TAPTONE_HOME"], "loop.wav")
    write_sound(path, Sound(loop, RATE))

    times_s, memory = [], []

    def note_strike(event):
        if isinstance(event, ImpactHeard) and event.impact.final and event.impact.tap == "dry":
            times_s.append(event.impact.time_s)

    instrument = Instrument(DeviceChoice(None, None, paced=False), descriptors=DEFAULT_STRIPS)
    instrument.subscribe(note_strike)
    instrument.engine.use_file(path, loop=True)
    instrument.engine.set_room("classroom").result()
    with instrument:
        started_s = time.perf_counter()
        while instrument.history.now_s < loops * LOOP_S:
            time.sleep(1)
            memory.append(memory_mb())
        report(f"{name}: speed", instrument.history.now_s / (time.perf_counter() - started_s), "× real time")
    heard_s = np.array(times_s[:loops])
    drift_s = np.ptp(heard_s - LOOP_S * np.arange(len(heard_s)))
    report(f"{name}: drift of event times", 1e3 * drift_s, "ms", f"{len(heard_s)} of {loops} strikes heard")
    report_memory(name, memory)


if __name__ == "__main__":
    runs = [sys.argv[1:]] if sys.argv[1:] else [("live", 0.5), ("hours", 0.1)]
    with tempfile.TemporaryDirectory() as home:
        os.environ["TAPTONE_HOME"] = home
        for kind, length in runs:
            {"live": live, "hours": hours}[kind](float(length))
