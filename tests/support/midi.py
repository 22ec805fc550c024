"""Virtual MIDI devices on the private JACK server, and an instrument to connect them to."""

import contextlib

import pytest

from taptone.realtime.devices import NO_DEVICE
from taptone.realtime.events import ImpactHeard, Notice
from taptone.realtime.instrument import Instrument


@contextlib.contextmanager
def virtual_port(direction, client, port):
    rtmidi = pytest.importorskip("rtmidi")
    device = getattr(rtmidi, direction)(rtmidi.API_UNIX_JACK, client)
    device.open_virtual_port(port)
    try:
        yield device
    finally:
        device.delete()


def controller(name="Pad Controller"):
    return virtual_port("MidiOut", name, "pads")


def synthesiser(name="Synthesiser"):
    return virtual_port("MidiIn", name, "notes")


class Watched(Instrument):
    """An instrument on the clock that keeps its events."""

    def __init__(self, **options):
        super().__init__(NO_DEVICE, views=False, **options)
        self.events = []
        self.subscribe(self.events.append)

    def notices(self, topic):
        return [each.message for each in self.events if isinstance(each, Notice) and each.topic == topic]

    def final_impacts(self):
        impacts = [each.impact for each in self.events if isinstance(each, ImpactHeard)]
        return [impact for impact in impacts if impact.final and impact.tap == "dry"]


@pytest.fixture
def idle_instrument():
    """Every control works, but no audio runs. `strikes` collects what would have been played."""
    instrument = Watched()
    instrument.strikes = []
    instrument.engine.strike = instrument.strikes.append
    yield instrument
    instrument.close()
