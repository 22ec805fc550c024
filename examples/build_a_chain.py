"""Run a room, an equaliser and a limiter block by block, and write horn-in-hall.wav."""

import numpy as np

from taptone import Band, Chain, Convolver, Equaliser, Limiter, Sound, builtin_sound, load_room, write_sound

horn = builtin_sound("horn")
response = load_room("concert-hall", horn.sample_rate).response

chain = Chain([Convolver(response), Equaliser([Band("high_shelf", 4000, -6, 0.7)]), Limiter()])
chain.prepare(sample_rate=horn.sample_rate, block_size=128, channels=2)

stereo = np.pad(np.repeat(horn.samples, 2, axis=1), ((0, len(response)), (0, 0)))
blocks = [chain.process(stereo[start : start + 128]) for start in range(0, len(stereo), 128)]

write_sound("horn-in-hall.wav", Sound(np.concatenate(blocks), horn.sample_rate))
print(f"Wrote horn-in-hall.wav. The chain delays it by {chain.latency} frames.")
