import itertools
from collections import Counter

import pytest
from hypothesis import given, strategies as st

from taptone.dsp.errors import TaptoneError
from taptone.presets.studies.design import Design, MaterialTask
from taptone.study.participants import new_code, parse_code, starts_in_varying_room
from taptone.study.plan import heard_stimuli, plan_trials
from taptone.study.study import open_study


def blocks_of(trials):
    return [list(block) for _, block in itertools.groupby(trials, key=lambda trial: trial.block)]


def test_the_full_design_is_the_papers():
    plan = [trial for trial in plan_trials(open_study("material-full").design, "P1") if not trial.repeat]
    blocks = blocks_of(plan)
    assert [len(block) for block in blocks] == [150, 105] + [30, 105] * 15
    assert all(trial.truth and trial.room == "dry" for block in blocks[::2] for trial in block)
    tests = [trial for block in blocks[1::2] for trial in block]
    assert not any(trial.truth for trial in tests)
    assert len({trial.sounds for trial in tests}) == 210
    assert len({(trial.context, trial.room, trial.sounds) for trial in tests}) == len(tests) == 210 * 4 * 2
    gaps = [trial.gap_s for trial in plan]
    assert 1.4 <= min(gaps) < 1.41
    assert 1.59 < max(gaps) <= 1.6


def test_the_short_design_takes_about_ten_minutes_at_a_second_an_answer():
    plan = plan_trials(open_study("material-short").design, "P1")
    assert 8 < sum(trial.gap_s + 1 for trial in plan if not trial.repeat) / 60 < 11


@given(
    rooms=st.integers(1, 6),
    steps=st.sets(st.integers(0, 20), min_size=1, max_size=5),
    blocks_per_room=st.integers(1, 3),
    seed=st.integers(0, 999),
)
def test_any_design_is_balanced_and_never_repeats_a_room_in_a_varying_block(
    rooms, steps, blocks_per_room, seed
):
    task = MaterialTask(
        rooms=list("abcdef"[:rooms]), circles=[3], steps=list(steps), blocks_per_room=blocks_per_room
    )
    tests = [trial for trial in plan_trials(Design(title="t", seed=seed, task=task), "P1") if trial.context]
    counts = Counter((trial.context, trial.room, trial.sounds) for trial in tests)
    assert set(counts.values()) == {1}
    assert len(counts) == 2 * (rooms + 1) * len(heard_stimuli(task))
    for block in blocks_of(tests):
        changes = [one.room != other.room for one, other in itertools.pairwise(block)]
        assert all(changes) if block[0].context == "varying" else not any(changes)


def test_the_plan_follows_the_seed_and_the_code_alone():
    design = open_study("rating-objects").design
    assert plan_trials(design, "P1") == plan_trials(design, "P1")
    assert plan_trials(design, "P1") != plan_trials(design, "P3")
    assert plan_trials(design, "P1") != plan_trials(design.model_copy(update={"seed": 1}), "P1")


def test_every_pair_is_rated_once_and_in_either_order():
    design = open_study("rating-objects").design
    pairs = [trial.sounds for trial in plan_trials(design, "P1")]
    assert sorted(map(sorted, pairs)) == sorted(map(sorted, itertools.combinations(design.task.names, 2)))
    assert 8 < sum(pair in set(itertools.combinations(design.task.names, 2)) for pair in pairs) < 28


def test_new_participants_are_counterbalanced():
    design, codes = open_study("material-short").design, []
    for _ in range(10):
        codes.append(new_code(codes))
    first = [next(trial.context for trial in plan_trials(design, code) if trial.context) for code in codes]
    assert Counter(first) == {"constant": 5, "varying": 5}
    assert [context == "varying" for context in first] == [starts_in_varying_room(code) for code in codes]


@pytest.mark.parametrize("name", ["Maria", "maria 12", "", "=A1", "007", "../P1"])
def test_a_name_is_not_a_code(name):
    with pytest.raises(TaptoneError, match="not a participant's code"):
        parse_code(name)
