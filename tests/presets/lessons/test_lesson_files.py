import shutil

from taptone.presets.lessons.library import lesson_files, load_lesson


def test_the_stored_sample_still_opens_after_the_lessons_that_ship(stored, home):
    (home / "lessons").mkdir()
    shutil.copy(stored / "lesson-v1.toml", home / "lessons")
    lesson = load_lesson(lesson_files()[-1])
    (step,) = lesson.steps
    assert (lesson.title, step.scene.room, step.scene.layout.hide_answer) == ("Echoes", "car-park", True)
