"""MP3, and MPEG layers 1 and 2. Blocks are all the bytes between the tags."""

from collections.abc import Iterator

from .audio import GAIN_NOTE, TRUNCATED_NOTE, Audio, AudioFormat, Block, usual_mask
from .edge_tags import leading_tags, mentions_gain, trailing_tags_size
from .errors import DamagedError, NotAudioError, UnsupportedError
from .id3 import EMPTY_TAG, join_seal, read_tag
from .mpeg_frames import HEADER, MAX_FRAME_BYTES, find_run, frame_at, read_frame
from .packets import by_second
from .region import Piece, Region

_SEARCH_BYTES = 64 << 10
_READ_BYTES = 256 << 10


class Mp3Audio(Audio):
    """MPEG audio has no signature, so this is tried on every file that nothing else claims."""

    def __init__(self, file: Region, start: int) -> None:
        self._rest = rest = file.part(start)
        self._body = body = rest.part(0, rest.size - trailing_tags_size(rest))
        head = _first_frames(body, tagged=start > 0)
        first = read_frame(head[1], head[2])
        channels = 1 if head[3] >> 6 == 3 else 2
        self._tags = [(region, read_tag(region)) for region in leading_tags(file)]
        tags = [tag for _, tag in self._tags if tag]
        texts = [frame.body for tag in tags for frame in tag.frames if frame.body.size < 1024]
        notes = [GAIN_NOTE] if any(map(mentions_gain, [*texts, rest.part(body.size)])) else []
        if _declared_size(head) > body.size + MAX_FRAME_BYTES:
            notes.append(TRUNCATED_NOTE)
        kind = f"mp{first.layer}"
        format = AudioFormat(first.rate_hz, channels, usual_mask(channels), kind, None)
        super().__init__("mp3", format, join_seal(tags), notes)

    def blocks(self) -> Iterator[Block]:
        return by_second(self._packets(), self.format.rate_hz)

    def _packets(self) -> Iterator[tuple[bytes, int]]:
        body, rate_hz = self._body, self.format.rate_hz
        base = now = 0
        while base < body.size:
            data = body.read(base, _READ_BYTES + MAX_FRAME_BYTES + 4)
            offset, limit = 0, min(_READ_BYTES, len(data))
            while offset < limit:
                found = HEADER.search(data, offset, limit + 3)
                start = found.start() if found else limit
                if start > offset:
                    yield data[offset:start], now
                offset = start
                if found:
                    frame = read_frame(data[start + 1], data[start + 2])
                    offset += frame.size
                    now += frame.frames * rate_hz // frame.rate_hz
                    yield data[start:offset], now
            base += offset
        tags = self._rest.part(body.size).whole("the tag after the audio")
        if _holds_frames(tags, base - body.size):
            yield tags, now

    def with_seal(self, seal: Region) -> Iterator[Piece]:
        tags = self._tags
        if not tags or tags[0][1] is None:
            tags = [(Region.of_bytes(b""), EMPTY_TAG), *tags]
        for index, (region, tag) in enumerate(tags):
            if tag and (index == 0 or tag.seal_parts()):
                yield tag.pack(seal if index == 0 else None)
            else:
                yield region
        yield self._rest


def _first_frames(body: Region, *, tagged: bool) -> bytes:
    skipped = body.part(0, _SEARCH_BYTES).skip_zeros()
    data = body.read(skipped, _SEARCH_BYTES + 4 * MAX_FRAME_BYTES)
    offset = find_run(data, _SEARCH_BYTES if tagged else MAX_FRAME_BYTES)
    if offset is None and tagged:
        raise DamagedError("the file has an ID3 tag, but no MP3 frames of a stated size follow it")
    if offset is None:
        raise NotAudioError("not an audio file")
    if offset and not tagged:
        # It may as well be an archive of MP3 files, which a tag in front would ruin.
        raise UnsupportedError("the file holds MP3 frames but does not begin with one")
    return data[offset : offset + 64]


def _declared_size(frame: bytes) -> int:
    """The stream's size according to a Xing, Info or VBRI frame, or 0."""
    if frame[36:40] == b"VBRI":
        return int.from_bytes(frame[46:50])
    for offset in (13, 21, 36):
        if frame[offset : offset + 4] in (b"Xing", b"Info"):
            flags = int.from_bytes(frame[offset + 4 : offset + 8])
            return int.from_bytes(frame[offset + 8 + 4 * (flags & 1) :][:4]) if flags & 2 else 0
    return 0


def _holds_frames(tags: bytes, resume: int) -> bool:
    """Players read on into trailing tags, and decode a frame that directly follows another.

    `resume` is where the last real frame ends.
    """
    ends = {resume}
    offset = previous = 0
    while found := HEADER.search(tags, offset):
        start = found.start()
        zeros_from = previous + len(tags[previous:start].rstrip(b"\0"))
        if not ends.isdisjoint(range(zeros_from, start + 1)):
            return True
        if frame := frame_at(tags, start):
            ends.add(start + frame.size)
        offset, previous = start + 1, start
    return False
