"""Say what a sound is, dry and in a church: python describe_a_sound.py [FILE]"""

import sys

from taptone import analyze, builtin_sound

sound = sys.argv[1] if len(sys.argv) > 1 else builtin_sound("glass")

for room in (None, "church"):
    report = analyze(sound, room=room)
    loudness = report.descriptors.values["loudness_max_sone"]
    print(f"{room or 'dry'}: {report.category.label}, {loudness or 0:.1f} sone")
    for strike in report.impacts:
        print(f"  {strike.time_s:.2f} s: {strike.material.label} ({'; '.join(strike.material.cues)})")
