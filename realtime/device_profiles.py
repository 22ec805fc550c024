"""Gives each device that opens what is remembered for it: volume, correction and level calibration."""

from taptone.dsp.descriptors.calibration import Calibration
from taptone.dsp.errors import TaptoneError, explain
from taptone.presets.profiles import OutputProfile, edit_output_profile, input_profile, output_profile
from taptone.realtime.devices import StreamInfo
from taptone.realtime.engine import VOLUME, Engine
from taptone.realtime.events import Notice


class DeviceProfiles:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._output: str | None = None
        self._stored_volume_db = VOLUME.default

    def calibration(self, stream: StreamInfo) -> Calibration:
        try:
            return Calibration(input_profile(stream.input.name).pascals_per_unit if stream.input else None)
        except (TaptoneError, OSError) as error:
            self._warn(error)
            return Calibration()

    def apply_to_output(self, stream: StreamInfo) -> None:
        """Set the correction, and the volume if the device is a new one. With no output, change nothing."""
        if stream.output is None:
            return
        engine, name = self._engine, stream.output.name
        try:
            profile = output_profile(name)
            correction = profile.correction()
            engine.set_correction(correction.effect(stream.sample_rate) if correction else None)
        except (TaptoneError, OSError) as error:
            self._warn(error)
            profile = OutputProfile(volume_db=min(engine.volume_db, VOLUME.default))
            engine.set_correction(None)
        if name != self._output:
            was_set_by_hand = self._output is None and engine.volume_was_set
            self.store_volume()
            if not was_set_by_hand:
                engine.set_volume_db(profile.volume_db)
                if profile.volume_db != VOLUME.default:
                    message = f"The volume is {engine.volume_db:+.0f} dB, as it was left on {name}."
                    engine.events.publish(Notice(message, topic="volume"))
            self._output, self._stored_volume_db = name, engine.volume_db

    def store_volume(self) -> None:
        if self._output is None or self._engine.volume_db == self._stored_volume_db:
            return
        try:
            with edit_output_profile(self._output) as profile:
                profile.volume_db = self._stored_volume_db = self._engine.volume_db
        except (TaptoneError, OSError) as error:
            self._warn(error)

    def _warn(self, error: TaptoneError | OSError) -> None:
        self._engine.events.publish(Notice(explain(error), "warning", "profile"))
