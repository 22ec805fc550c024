"""Play three pads through the default output, and print the instrument's verdict on each."""

import queue

from taptone import DeviceChoice, ImpactHeard, Instrument

verdicts = queue.Queue()


def on_event(event):  # Called on the instrument's threads, so it only hands over.
    if isinstance(event, ImpactHeard) and event.impact.final and event.impact.tap == "room":
        verdicts.put(event.impact.material)


instrument = Instrument(DeviceChoice(input=None))  # Leave the choice out to hear the microphone too.
instrument.subscribe(on_event)
instrument.engine.set_room("studio").result()

with instrument:
    for pad in ("wood", "metal", "glass"):
        instrument.controls.trigger(f"pad.{pad}")
        verdict = verdicts.get(timeout=60)
        print(f"The {pad} pad is heard as {verdict.best} ({verdict.probabilities[verdict.best]:.0%})")
