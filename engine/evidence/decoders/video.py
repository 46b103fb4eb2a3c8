"""The key frames of a video, through the optional PyAV."""

import math
from collections.abc import Iterator
from functools import partial

import av
import numpy as np
from av.video.stream import VideoStream

from tiepoint.engine.evidence.limits import check_pixels
from tiepoint.engine.evidence.parts import Decoded, Frame, Stream
from tiepoint.engine.evidence.rendering import reduction

CLOSEST_KEY_FRAMES = 0.5  # seconds; in editing formats and Motion JPEG every frame is a key frame


def key_frames(stream: Stream, format: str, demuxer: str) -> Iterator[Frame]:
    """Lists the key frames of the main track, each named by its time and numbered among all frames."""
    try:
        with av.open(stream, "r", format=demuxer, metadata_errors="replace") as container:
            track = container.streams.best("video")
            if not isinstance(track, VideoStream):
                return
            check_pixels((track.width, track.height))
            last = -math.inf
            for number, packet in enumerate(container.demux(track)):
                if packet.is_keyframe and abs((seconds := _time_of(packet, track)) - last) >= CLOSEST_KEY_FRAMES:
                    last = seconds
                    yield Frame(_clock(seconds), number, partial(_decode, track, packet, format), moving=True)
    except av.FFmpegError as error:
        raise ValueError(error.strerror) from None


def _time_of(packet: "av.Packet[VideoStream]", track: VideoStream) -> float:
    ticks = packet.pts if packet.pts is not None else packet.dts or 0
    return max(0.0, float((ticks - (track.start_time or 0)) * (track.time_base or 0)))


def _clock(seconds: float) -> str:
    minutes, milliseconds = divmod(round(seconds * 1000), 60_000)
    return f"{minutes // 60}:{minutes % 60:02}:{milliseconds / 1000:06.3f}"


def _decode(track: VideoStream, packet: "av.Packet[VideoStream]", format: str, pixels: int | None) -> Decoded:
    """Decodes one packet by itself, so that the frames between key frames cost nothing."""
    track.codec_context.flush_buffers()
    try:
        frames = track.decode(packet) or track.decode(None)
    except av.FFmpegError as error:
        raise ValueError(error.strerror) from None
    if not frames:
        raise ValueError("the key frame holds no picture")
    frame = frames[0]
    size = width, height = frame.width, frame.height
    factor = reduction(size, pixels)
    rgb = frame.to_ndarray(width=width // factor, height=height // factor, format="rgb24", interpolation="AREA")
    turns = round(frame.rotation / 90)
    upright = np.ascontiguousarray(np.rot90(rgb, turns), np.uint8)
    return Decoded(format, (height, width) if turns % 2 else size, upright, frame.is_corrupt)
