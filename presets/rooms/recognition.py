"""What a room does to material recognition: the built-in strikes, judged dry and in the room."""

from pathlib import Path

from taptone.dsp.audio import ANALYSIS_RATE, Sound
from taptone.dsp.convolution.offline import in_room
from taptone.dsp.files.atomic import check_writable
from taptone.dsp.material.adaptation import RoomEstimate
from taptone.dsp.rooms.conditioning import condition
from taptone.dsp.rooms.correction import Correction
from taptone.dsp.rooms.survey import Position
from taptone.dsp.rooms.targets import Judgement
from taptone.dsp.strikes.recording import Recording
from taptone.dsp.verdict import MATERIALS, Verdict
from taptone.presets.materials import load_material_model
from taptone.presets.objects.library import builtin_sound

RECOGNITION_HEADER = ("Strike", "Dry", "In this room", "Room allowed for")


def recognition_in(response: Sound) -> dict[str, tuple[Verdict, Verdict, Verdict]]:
    """For each material: the verdict dry, in the room, and in the room when the model is told of it."""
    model = load_material_model()
    room, _ = condition(Sound(response.samples[:, 0], response.sample_rate), ANALYSIS_RATE)
    known = RoomEstimate.of_response(room.mono())
    verdicts = {}
    for material in MATERIALS:
        strike = builtin_sound(material)
        dry, wet = Recording.of(strike.mono()), Recording.of(in_room(strike, room.samples).mono())
        verdicts[material] = (model.judge(dry), model.judge(wet), model.judge(wet, known))
    return verdicts


def recognition_rows(response: Sound) -> list[list[str]]:
    """Rows for `RECOGNITION_HEADER`: each verdict, with the probability given to the true material."""

    def cell(verdict: Verdict, material: str) -> str:
        share = f"{100 * verdict.probabilities[material]:.0f} % {material}"
        return share if verdict.label == material else f"{share}, reads {verdict.label}"

    return [
        [material.title(), *(cell(verdict, material) for verdict in verdicts)]
        for material, verdicts in recognition_in(response).items()
    ]


def save_report(
    path: Path,
    positions: list[Position],
    judgement: Judgement,
    size_m: tuple[float, float, float] | None = None,
    correction: Correction | None = None,
    *,
    overwrite: bool,
) -> None:
    """Write the room's HTML report, ending with what the first position does to recognition."""
    from taptone.dsp.rooms.report import room_report

    check_writable(path, overwrite=overwrite)
    report = room_report(positions, judgement, size_m, correction)
    report.heading("Material recognition")
    report.table(RECOGNITION_HEADER, recognition_rows(positions[0].response), "The built-in strikes")
    report.save(path, overwrite=overwrite)
