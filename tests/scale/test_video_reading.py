"""Videos as recorders and editors write them."""

import av
import numpy as np
import pytest

import logocli
from clips import SIZE, steady, write_clip
from logocli._formats.media.reading import read_frames
from support import toy_pixels

RUBY = [("Ruby", 96, 8, 48, 32)]


def write_streams(path, pictures, configure=lambda stream: None, options=None):
    """Write a stream of 50 frames for each function, which takes the frame's number."""
    with av.open(path, "w") as container:
        streams = [container.add_stream("libx264", 25, options or {}) for _ in pictures]
        for stream, picture in zip(streams, pictures, strict=True):
            stream.height, stream.width = picture(0).shape[:2]
            configure(stream)
        for number in [*range(50), None]:
            for stream, picture in zip(streams, pictures, strict=True):
                frame = None if number is None else av.VideoFrame.from_ndarray(picture(number))
                container.mux(stream.encode(frame))
    return path


def sizes_and_brands(summary):
    frames = logocli.read_results(summary.output).photos
    return [(frame.width, frame.height, *frame.detections.labels) for frame in frames]


def test_each_frame_keeps_its_own_size(detect, tmp_path):
    sizes = SIZE, (180, 320)
    halves = [
        write_clip(tmp_path / "a.ts", steady(2), lambda _: RUBY, size=x).read_bytes() for x in sizes
    ]
    (tmp_path / "a.ts").write_bytes(b"".join(halves))
    summary = detect(tmp_path / "a.ts", draw=tmp_path / "drawn")
    assert sizes_and_brands(summary) == [(*size, "Ruby") for size in sizes for _ in range(2)]
    assert (summary.found["Ruby"].seconds, summary.skipped) == (4, [])


def test_the_largest_programme_is_searched_with_a_note(cli, toy_model, tmp_path):
    small, large = toy_pixels([]), toy_pixels(RUBY, (320, 240))
    write_streams(tmp_path / "a.ts", [lambda _: small, lambda _: large])
    done = cli("detect", "a.ts", "--model", toy_model)
    assert "the largest is searched" in done.stderr
    frames = logocli.read_results(tmp_path / "detections.json").photos
    assert [(frame.width, len(frame.detections)) for frame in frames] == [(320, 1)] * 2


@pytest.mark.parametrize("skipped_bytes", [100, 3 * 188])
def test_a_recording_may_begin_at_any_byte(detect, tmp_path, skipped_bytes):
    path = write_clip(tmp_path / "videos/a.ts", steady(2), lambda _: RUBY)
    path.write_bytes(path.read_bytes()[skipped_bytes:])
    summary = detect(path.parent)
    assert (summary.found["Ruby"].seconds, summary.skipped) == (2, [])


def test_times_count_from_the_first_frame(detect, tmp_path):
    path = write_clip(tmp_path / "a.mkv", [10 + time for time in steady(2)], lambda _: RUBY)
    summary = detect(path)
    (appearance,) = summary.found["Ruby"].appearances
    assert (appearance.start, appearance.end, summary.skipped) == (0, 2, [])


def test_a_mirrored_video_is_shown_mirrored(tmp_path):
    if not hasattr(av.VideoStream, "set_display_rotation"):
        pytest.skip("This PyAV cannot write a display matrix.")
    path = write_streams(
        tmp_path / "a.mp4",
        [lambda _: toy_pixels(RUBY)],
        lambda stream: stream.set_display_rotation(0, hflip=True),
    )
    (frame,) = read_frames(path, [1])
    assert np.abs(frame.pixels.astype(int) - toy_pixels(RUBY)[:, ::-1]).mean() < 2


def test_interlaced_frames_are_not_combed(tmp_path):
    def woven(number):
        fields = [toy_pixels([("Ruby", 16 * (number % 6) + x, 40, 32, 32)]) for x in (0, 8)]
        fields[0][1::2] = fields[1][1::2]
        return fields[0]

    def combing(pixels):
        return np.abs(np.diff(pixels[44:68, :, 1].astype(int), axis=0)).mean()

    options = {"x264-params": "tff=1", "crf": "10"}
    (frame,) = read_frames(write_streams(tmp_path / "a.ts", [woven], options=options), [0.8])
    assert combing(frame.pixels) < combing(woven(20)) / 8


def test_a_long_joined_recording_is_read_from_the_middle(tmp_path):
    def moving(start):
        return lambda time: [("Ruby", 4 * (start + int(time)), 8, 8, 8)]

    halves = [write_clip(tmp_path / "a.ts", steady(16), moving(x)).read_bytes() for x in (0, 16)]
    (tmp_path / "a.ts").write_bytes(b"".join(halves))
    times = [30.52, 3.0, 16.0, 15.96]
    for time, frame in zip(times, read_frames(tmp_path / "a.ts", times), strict=True):
        columns = np.nonzero(np.ptp(frame.pixels, axis=2) > 110)[1]
        assert columns.min() == pytest.approx(4 * int(time), abs=1)
