"""What participants are told. Nothing here says whether a block's room is constant or varying."""

from taptone.presets.rooms.library import DRY
from taptone.presets.studies.design import ChoiceTask, MaterialTask, RatingTask, SortingTask, sound_name
from taptone.study.plan import TRAINING, Trial
from taptone.study.session import Session

LEVEL_CHECK = ("W1", "M1", "G1")

_TASKS = {
    "material": "You will hear objects being struck, each only once. Say if each is wood, metal or glass. "
    "If you are not sure, guess.",
    "sorting": "Sort the sounds into as many groups as you like, by any rule that makes sense to you. "
    "Then pick the most typical sound of each group.",
    "choice": "Listen to the examples, then give each sound to the example that it belongs with. "
    "If it belongs with none of them, choose Other.",
    "rating": "You will hear pairs of sounds. Say how different the two are, and try to use the whole scale. "
    "Hear all the sounds first, to learn how far apart they can be.",
}


def instructions(session: Session) -> tuple[str, str]:
    """A heading and a few sentences for the pause before the session's next trial."""
    task, trial = session.study.design.task, session.trial
    if trial is None:
        return "Thank you", "That was the last one, and all your answers are saved."
    text = _TASKS[task.kind]
    if not isinstance(task, MaterialTask):
        return task.label, text
    if trial.repeat:
        score = session.training_score(trial.block - 1) or 0.0
        return "A little more practice", (
            f"You had {100 * score:.0f} % right, and the aim is {100 * task.training.criterion:.0f} %. {text}"
        )
    if trial.phase == TRAINING:
        return "Practice", f"{text} In practice, you are shown the right answer."
    blocks = sorted({other.block for other in session.plan if other.phase != TRAINING})
    return f"Part {blocks.index(trial.block) + 1} of {len(blocks)}", f"{text} Rest first if you like."


def preview(session: Session) -> Trial:
    """The sounds that may be heard in a pause, to set the volume or to learn the range."""
    match task := session.study.design.task:
        case MaterialTask():
            return Trial(LEVEL_CHECK, room=DRY)
        case ChoiceTask():
            return Trial(tuple(map(sound_name, task.prototypes.values())))
        case RatingTask():  # in the plan's order, since the list's may give its groups away
            return Trial(tuple(dict.fromkeys(name for trial in session.plan for name in trial.sounds)))
        case SortingTask():
            return Trial(session.plan[0].sounds[: len(LEVEL_CHECK)])
