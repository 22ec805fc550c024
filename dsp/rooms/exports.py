"""Responses, parameters and corrections, written in the format that a file's suffix asks for."""

from pathlib import Path

from taptone.dsp.audio import Sound
from taptone.dsp.errors import TaptoneError
from taptone.dsp.files.atomic import check_writable, write_text
from taptone.dsp.files.sounds import write_sound
from taptone.dsp.files.tables import write_csv
from taptone.dsp.rooms.correction import Correction
from taptone.dsp.rooms.curve_files import curve_text
from taptone.dsp.rooms.filter_files import camilladsp_text, equalizer_apo_text
from taptone.dsp.rooms.survey import Position, mean_curve

MEASUREMENT_FORMATS = {
    ".wav": "Impulse response",
    ".txt": "Frequency response for REW",
    ".csv": "ISO 3382 parameters",
}
CORRECTION_FORMATS = {
    ".txt": "Equalizer APO filters",
    ".yml": "CamillaDSP filters",
    ".wav": "FIR filter",
    ".csv": "Gain curve",
}


def export_measurements(path: Path, positions: list[Position], *, overwrite: bool) -> None:
    """A WAV holds the last position, REW's text the average, and the CSV every band of every position."""
    suffix = require_format(path, MEASUREMENT_FORMATS)
    if suffix == ".wav":
        write_sound(path, positions[-1].response, overwrite=overwrite)
    elif suffix == ".txt":
        title = ", ".join(position.name for position in positions if position.swept)
        write_text(path, curve_text(mean_curve(positions), title), overwrite=overwrite)
    else:
        keys = list(dict.fromkeys(key for position in positions for key in position.octaves.broadband.values))
        rows = [
            [
                position.name,
                width,
                centre,
                *map(band.to_json().get, keys),
                ". ".join(dict.fromkeys(band.reasons.values())),
            ]
            for position in positions
            for width, acoustics in (("octave", position.octaves), ("third", position.thirds))
            for centre, band in acoustics.bands.items()
        ]
        write_csv(path, ["position", "bandwidth", "band_hz", *keys, "reasons"], rows, overwrite=overwrite)


def export_correction(path: Path, correction: Correction, sample_rate: int, *, overwrite: bool) -> None:
    """For CamillaDSP, a FIR correction also writes its filter beside the file, as NAME-fir.wav."""
    suffix = require_format(path, CORRECTION_FORMATS)
    check_writable(path, overwrite=overwrite)
    if suffix == ".wav":
        write_sound(path, Sound(correction.fir(sample_rate), sample_rate), overwrite=overwrite)
    elif suffix == ".txt":
        write_text(path, equalizer_apo_text(correction), overwrite=overwrite)
    elif suffix == ".csv":
        shape = correction.shape.shifted(correction.safe_preamp_db)
        rows = zip(shape.frequencies_hz.round(3).tolist(), shape.levels_db.round(3).tolist(), strict=True)
        write_csv(path, ["frequency", "equalization"], rows, overwrite=overwrite)
    else:
        fir_path = path.with_name(f"{path.stem}-fir.wav")
        if correction.curve is not None:
            export_correction(fir_path, correction, sample_rate, overwrite=overwrite)
        write_text(path, camilladsp_text(correction, fir_path), overwrite=overwrite)


def require_format(path: Path, formats: dict[str, str]) -> str:
    suffix = path.suffix.lower().replace(".yaml", ".yml")
    if suffix not in formats:
        choices = ", ".join(f"{known} ({meaning})" for known, meaning in formats.items())
        raise TaptoneError(f"Cannot tell which format {path} should have. End it in {choices}.")
    return suffix
