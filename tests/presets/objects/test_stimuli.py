from collections import Counter

import numpy as np
import pytest
from scipy.signal import lfilter

from taptone.dsp.audio import to_db
from taptone.dsp.files.sounds import read_sound
from taptone.dsp.files.tables import read_table
from taptone.dsp.synthesis.continua import render_stimulus
from taptone.dsp.synthesis.render import render_modes
from taptone.presets.objects.stimuli import paper_stimuli
from taptone.presets.rooms.library import load_room

RATE = 44_100


def test_the_circles_are_those_of_the_paper():
    stimuli = paper_stimuli()
    assert Counter(each.circle for each in stimuli) == {0: 126, 1: 126, 2: 63}
    assert len({each.name for each in stimuli}) == 315
    originals = [each.name for each in stimuli if each.is_original]
    assert originals == [f"{material}{number}" for number in range(1, 6) for material in "WMG"]
    assert [stimuli[index].name for index in (125, 251, 314)] == ["G2-W1-20", "G4-W3-20", "G5-W5-20"]
    assert stimuli[63].angle == pytest.approx(np.pi)


def test_from_wood_to_metal_each_step_rings_longer():
    lengths_s = [each.object().strike().lifetimes_s(1e-3).max() for each in paper_stimuli()[:22]]
    assert (np.diff(lengths_s) > 0).all()


def test_a_stimulus_is_cut_to_two_seconds_and_faded_over_the_last_half_second():
    metal = paper_stimuli()[21]
    shaped = render_stimulus(metal, RATE).samples[:, 0]
    plain = render_modes(metal.object().strike(), RATE, duration_s=2).samples[:, 0]
    time_s = np.arange(2 * RATE) / RATE
    ramp = np.cos(np.pi * np.maximum(time_s - 1.5, 0)) ** 2
    np.testing.assert_allclose(shaped, plain * ramp * shaped.max() / plain.max(), atol=1e-5)


@pytest.mark.parametrize("room", [None, "church"])
def test_stimuli_have_one_fast_level_and_do_not_clip(room):
    response = room and load_room(room, RATE).response
    smoothing = np.exp(-1 / (0.125 * RATE))
    for stimulus in paper_stimuli()[::21]:
        samples = render_stimulus(stimulus, RATE, response).samples
        fast = lfilter([1 - smoothing], [1, -smoothing], np.square(samples).mean(axis=1))
        assert to_db(np.sqrt(fast.max())) == pytest.approx(-30, abs=0.05)
        assert np.abs(samples).max() < 0.9


def test_the_command_writes_each_sound_in_each_room_with_a_list(taptone, tmp_path):
    folder = tmp_path / "new folder"
    outcome = taptone("stimuli", folder, "--originals", "--room", "dry", "--room", "Studio")
    assert outcome.code == 0
    assert "stand-ins" in outcome.err
    rows = read_table(folder / "stimuli.csv", ["file", "room"])
    assert Counter(row["room"] for row in rows) == {"dry": 15, "studio": 15}
    last = read_sound(folder / rows[-1]["file"])
    assert (last.sample_rate, last.duration_s, last.channels) == (RATE, 2, 2)


def test_the_command_writes_nothing_if_a_file_is_in_the_way_or_a_room_is_unknown(taptone, tmp_path):
    mine = tmp_path / "dry" / "G5.wav"
    mine.parent.mkdir()
    mine.write_text("mine")
    assert "--force" in taptone("stimuli", tmp_path, "--originals").err
    assert "cave" in taptone("stimuli", tmp_path, "--force", "--room", "dry", "--room", "cave").err
    assert [path for path in tmp_path.rglob("*") if path.is_file()] == [mine]
    assert mine.read_text() == "mine"
    assert taptone("stimuli", tmp_path, "--originals", "--force").code == 0
    assert read_sound(mine).duration_s == 2
