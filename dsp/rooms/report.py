"""A room's measurements, verdict and correction on one self-contained page."""

from collections.abc import Sequence

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from taptone.dsp.files.figures import new_figure
from taptone.dsp.files.report import Report
from taptone.dsp.rooms.correction import Correction
from taptone.dsp.rooms.resonances import MODE_HEADER, mode_rows, placed_in
from taptone.dsp.rooms.survey import Position, mean_curve, missing_values, parameter_table
from taptone.dsp.rooms.targets import Judgement, band_name

SMOOTHING_OCTAVES = 1 / 6
SHOWN_RANGE_DB = 60
FREQUENCY_TICKS_HZ = (20, 50, 100, 200, 500, 1000, 2000, 5000, 10_000, 20_000)


def room_report(
    positions: list[Position],
    judgement: Judgement,
    size_m: tuple[float, float, float] | None = None,
    correction: Correction | None = None,
) -> Report:
    """The page, to which more can be added before it is saved."""
    report = Report(judgement.headline, judgement.describe_target())
    report.bullets(judgement.advice)
    report.figure(
        _reverberation(positions, judgement), "T30, or T20 where noise forbids it, against the target."
    )
    if swept := [position for position in positions if position.swept]:
        report.figure(
            _frequency_response(swept, correction), "Frequency response, smoothed to a sixth of an octave."
        )
    if correction is not None and correction.bands:
        caption = f"{correction.name}, after a preamp of {correction.safe_preamp_db:.1f} dB"
        report.table(*correction.band_table(), caption)
    for position in positions:
        report.heading(position.name)
        report.table(*parameter_table(position.octaves), "ISO 3382 parameters")
        report.bullets(missing_values(position.octaves))
        report.figure(_in_time(position), "The response's envelope, and each octave's decay with its fit.")
        if position.swept:
            report.figure(_waterfall(position), "How the bass dies away. A mode shows as a tall streak.")
            report.table(MODE_HEADER, mode_rows(placed_in(position.modes, size_m)), "Low modes")
    return report


def _frequency_axes(figure: Figure, label: str, ticks_hz: Sequence[int] = FREQUENCY_TICKS_HZ) -> Axes:
    axes = figure.add_subplot(xscale="log", xlabel="Frequency", ylabel=label)
    axes.set_xticks(ticks_hz, [band_name(tick_hz) for tick_hz in ticks_hz])
    axes.minorticks_off()
    axes.grid(True)
    return axes


def _reverberation(positions: list[Position], judgement: Judgement) -> Figure:
    figure, target = new_figure(height_in=3.2), judgement.target
    axes = _frequency_axes(figure, "Reverberation time (s)", list(positions[0].octaves.bands))
    axes.fill_between(target.span_hz, target.shortest_s, target.longest_s, color="0.85", label="Target")
    for position in positions:
        bands = position.octaves.bands
        axes.plot(
            list(bands),
            [band.reverberation_s or np.nan for band in bands.values()],
            "o-",
            label=position.name,
        )
    axes.set_ylim(bottom=0)
    axes.legend()
    return figure


def _frequency_response(positions: list[Position], correction: Correction | None) -> Figure:
    figure = new_figure()
    axes = _frequency_axes(figure, "Level (dB)")
    mean = mean_curve(positions)
    curves = [(position.name, position.curve) for position in positions]
    if len(positions) > 1:
        curves.append(("Average", mean))
    if correction is not None:
        curves.append(("Corrected (predicted)", correction.applied_to(mean)))
    for name, curve in curves:
        axes.plot(curve.frequencies_hz, curve.smoothed(SMOOTHING_OCTAVES).levels_db, label=name)
    axes.set(xlim=(20, 20_000), ylim=(mean.pink_level_db() - 30, mean.pink_level_db() + 20))
    axes.legend()
    return figure


def _in_time(position: Position) -> Figure:
    figure = new_figure(height_in=3.2)
    envelope, decays = figure.subplots(1, 2)
    envelope.plot(*position.envelope, linewidth=0.6)
    envelope.set(xlabel="Time (s)", ylabel="Level (dB)", ylim=(-100, 0))
    for index, (octave, band) in enumerate(position.octaves.bands.items()):
        if band.decay is not None:
            colour = colormaps["viridis"](0.9 * index / len(position.octaves.bands))
            decays.plot(*band.decay.outline(), linewidth=1, color=colour, label=band_name(octave))
            if fit := band.best_fit:
                decays.plot(*fit.down_to(-SHOWN_RANGE_DB), ":", linewidth=0.8, color=colour)
    decays.set(xlabel="Time (s)", ylabel="Energy to come (dB)", ylim=(-SHOWN_RANGE_DB, 0))
    if decays.lines:
        decays.legend(fontsize=7)
    return figure


def _waterfall(position: Position) -> Figure:
    figure, slices = new_figure(height_in=3.2), position.waterfall
    axes = _frequency_axes(figure, "Time (s)", FREQUENCY_TICKS_HZ[:6])
    levels_db = slices.levels_db.T
    mesh = axes.pcolormesh(
        slices.frequencies_hz, slices.times_s, levels_db, vmin=-SHOWN_RANGE_DB, cmap="magma", rasterized=True
    )
    figure.colorbar(mesh, label="Level (dB)")
    return figure
