"""Simulate a room from its size and reverberation time, and measure it to ISO 3382."""

from taptone import RoomDesign, measure_acoustics, simulate_room

response = simulate_room(RoomDesign(size_m=(9, 7, 3), reverberation_s=0.8))

for centre_hz, band in measure_acoustics(response).to_json()["bands"].items():
    t30_s = band["t30_s"]
    print(f"{centre_hz:>5} Hz:", f"T30 {t30_s:.2f} s" if t30_s else band["reasons"]["t30_s"])
