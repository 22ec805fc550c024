"""How `taptone live` shows events: results on standard output, and notices on standard error."""

from typing import TYPE_CHECKING

from taptone.commands.console import note, print_json

if TYPE_CHECKING:
    from taptone.realtime.events import Event

RESULTS = frozenset({"started", "impact", "category", "room", "status", "device_lost", "stopped"})


class EventPrinter:
    def __init__(self, as_json: bool) -> None:
        self._as_json = as_json
        self._category = ""

    def __call__(self, event: "Event") -> None:
        if event.type == "notice":
            note(event.to_json()["message"])
        elif self._as_json and event.type in RESULTS:
            print_json(event.to_json())
        elif not self._as_json and (line := self._in_words(event)):
            print(line, flush=True)

    def _in_words(self, event: "Event") -> str:
        from taptone.realtime import events

        match event:
            case events.Started(stream):
                return f"{stream.label}, {stream.sample_rate} Hz, {stream.block_size} frames. Ctrl-C stops."
            case events.RoomChanged(name, notes):
                return ". ".join([f"Room: {name or 'dry'}", *notes])
            case events.DeviceLost(message):
                return message
            case events.ImpactHeard(impact) if impact.final:
                verdict = impact.material
                shares = ", ".join(f"{name} {share:.0%}" for name, share in verdict.probabilities.items())
                strike = f"strike {impact.strike_id}, {impact.tap}"
                return f"{impact.time_s:8.2f} s  {strike}: {verdict.label} ({shares})"
            case events.CategoryHeard(time_s, verdict) if verdict.label != self._category:
                self._category = verdict.label
                return f"{time_s:8.2f} s  {verdict.label}"
        return ""
