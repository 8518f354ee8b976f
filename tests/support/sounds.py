"""Sounds that are not speech, and files of them."""

import io

import av
import numpy as np

RATE = 16_000


def noises(seed=0):
    random, t = np.random.default_rng(seed), np.arange(4 * RATE) / RATE
    white = random.normal(0, 0.1, len(t))
    pink = np.fft.irfft(np.fft.rfft(white) / np.sqrt(np.arange(1, len(t) // 2 + 2)))
    notes = np.repeat(random.choice([262, 330, 392, 523], 8), len(t) // 8)
    sounds = {
        "silence": 0 * t,
        "hiss": white / 100,
        "white": white,
        "pink": pink / np.abs(pink).max(),
        "bursts": white * (np.sin(2 * np.pi * 2 * t) > 0.3),
        "hum": 0.3 * np.sin(2 * np.pi * 120 * t),
        "beeps": 0.3 * np.sin(2 * np.pi * 440 * t) * (t % 1 < 0.4),
        "tune": sum(np.sin(2 * np.pi * notes * k * t) / k for k in (1, 2, 3))
        * np.exp(-8 * (t % 0.5))
        / 3,
        "clicks": 0.8 * (random.random(len(t)) < 2e-4),
    }
    return {name: sound.astype(np.float32) for name, sound in sounds.items()}


def recorded(samples, container="wav", codec="pcm_s16le", rate=RATE, layout="mono"):
    file = io.BytesIO()
    with av.open(file, "w", container) as output:
        stream = output.add_stream(codec, rate, layout=layout)
        frame = av.AudioFrame.from_ndarray(samples[None], "flt", "mono")
        frame.sample_rate = RATE
        for packet in (*stream.encode(frame), *stream.encode(None)):
            output.mux(packet)
    return file.getvalue()
