"""M4A and other MP4 files with one audio track. The seal is a top-level uuid box."""

import re
import struct
from collections import Counter
from collections.abc import Iterator

from .audio import GAIN_NOTE, TRUNCATED_NOTE, Audio, AudioFormat, Block, Note, NoteKind, usual_mask
from .edge_tags import mentions_gain
from .errors import DamagedError, NotAudioError, UnsupportedError
from .limits import check_count, check_length
from .mp4_boxes import Box, boxes, configuration, require
from .mp4_packets import Packet, fragment_defaults, fragment_packets, table_packets
from .mp4_shift import Patch, patched, shifted_fragment, shifted_tables
from .packets import by_second, check_packet_size, fingerprint
from .region import Piece, Region

SEAL_UUID = bytes.fromhex("6632736c9d1b4c57a3e80b6f52c4d7a1")

_MAX_TOP_BOXES = 1_000_000  # the longest recording, in three fragments a second
_CODECS = {b"mp4a": "aac", b"alac": "alac", b"Opus": "opus", b"fLaC": "flac", b"samr": "amr"}
# Chapter titles and pictures, and a phone's timed metadata.
_SILENT_FORMATS = (b"text", b"tx3g", b"jpeg", b"png ", b"mebx", b"mett", b"tmcd")
_PICTURE_BRANDS = (b"heic", b"heix", b"mif1", b"msf1", b"avif", b"avis", b"crx ")


class Mp4Audio(Audio):
    def __init__(self, file: Region, start: int) -> None:
        if start:
            raise UnsupportedError("the MP4 has an ID3 tag in front, which shifts its packets")
        if file.read(8, 4) in _PICTURE_BRANDS:
            raise NotAudioError("a picture, not an audio file")
        self._file = file
        self._last_fragment: Box | None = None
        self._media_end = 0
        top, seals = [], []
        for box in self._top_boxes():
            self._last = box
            if box.name in (b"moof", b"mdat"):
                self._last_fragment = box if box.name == b"moof" else self._last_fragment
                self._media_end = box.whole.end
            elif _holds_seal(box):
                seals.append(box.body.part(len(SEAL_UUID)))
            else:
                top.append(box)
            check_count(len(top) + len(seals), "boxes")
        movies = [box.body for box in top if box.name == b"moov"]
        if not movies:
            raise DamagedError("the MP4 has no index (moov box): it is unfinished or cut short")
        if len(movies) > 1 or len(seals) > 1:
            raise DamagedError(f"the MP4 has two {'seals' if len(seals) > 1 else 'moov boxes'}")
        self._moov = movies[0]
        self._trak = _audio_track(self._moov)
        self._stbl = require(self._trak, b"mdia", b"minf", b"stbl")
        decoding = fingerprint(piece for box in top for piece in configuration(box))
        format = self._read_format(decoding)
        super().__init__("mp4", format, next(iter(seals), None), self._notes())

    def _top_boxes(self) -> Iterator[Box]:
        return boxes(self._file, _MAX_TOP_BOXES)

    def _read_format(self, decoding: bytes) -> AudioFormat:
        stsd = require(self._stbl, b"stsd")
        name, version, channels, rate_hz = stsd.unpack(">4s8xH6xH6xH", 12, "the stsd box")
        if name not in _CODECS:
            raise UnsupportedError(f"MP4 audio of type {name.decode('latin-1')!r} is not supported")
        mdhd = require(self._trak, b"mdia", b"mdhd")
        layout = ">20xIQ" if mdhd.read(0, 1) == b"\1" else ">12xII"
        self._timescale, duration = mdhd.unpack(layout, 0, "the mdhd box")
        if self._timescale == 0:
            raise DamagedError("the MP4's track declares a time scale of 0")
        if duration not in (2**32 - 1, 2**64 - 1):
            check_length(duration, self._timescale)
        if version == 2:
            rate_hz, (channels,) = 0, stsd.unpack(">I", 56, "the stsd box")
        if name == b"mp4a":
            channels = _aac_channels(stsd.read(0, 512)) or channels
        if rate_hz in (0, self._timescale & 0xFFFF):  # the entry's field ends at 65535 Hz
            rate_hz = self._timescale
        return AudioFormat(rate_hz, channels, usual_mask(channels), _CODECS[name], None, decoding)

    def _notes(self) -> list[Note]:
        tags = [box.body for box in boxes(self._moov) if box.name in (b"udta", b"meta")]
        notes = [GAIN_NOTE] if any(map(mentions_gain, tags)) else []
        if self._last.name == b"mdat" and self._last.declared > self._last.whole.size:
            notes.append(TRUNCATED_NOTE)
        if stray := self._file.size - self._last.whole.end:
            message = f"{stray} bytes after the last box are neither audio nor a tag"
            notes.append(Note(NoteKind.STRAY_BYTES, f"{message}; they are kept but not signed"))
        return notes

    def _track(self) -> int:
        tkhd = require(self._trak, b"tkhd")
        return int(tkhd.unpack(">I", 20 if tkhd.read(0, 1) == b"\1" else 12, "the tkhd box")[0])

    def _index(self) -> Iterator[Packet | tuple[bytes, bytes]]:
        yield from table_packets(self._stbl)
        if not self._last_fragment:
            return
        track = self._track()
        defaults, sidx_end = fragment_defaults(self._moov, track), 0
        for box in self._top_boxes():
            if box.name == b"sidx":
                sidx_end = box.whole.end
            elif box.name == b"moof":
                if box.whole.start < self._moov.end:
                    raise DamagedError("a movie fragment comes before the MP4's index")
                # Players that follow a sidx box find fragments by their distance from it.
                yield b"moof", (box.whole.start - sidx_end if sidx_end else 0).to_bytes(8)
                yield from fragment_packets(box, track, defaults)

    def _bounded_index(self) -> Iterator[Packet | tuple[bytes, bytes]]:
        """A small table can name one packet, or a missing one, billions of times."""
        budget = 2 * self._file.size
        for item in self._index():
            if isinstance(item, Packet):
                check_packet_size(item.size)
                budget -= max(min(item.size, self._file.size - item.offset), 1)
                if item.offset < 0 or budget < 0:
                    raise DamagedError("the MP4's tables name more packets than the file can hold")
            yield item

    def blocks(self) -> Iterator[Block]:
        return by_second(self._records(), self.format.rate_hz)

    def _records(self) -> Iterator[tuple[bytes, int]]:
        ticks = now = 0
        for item in self._bounded_index():
            if not isinstance(item, Packet):
                name, data = item
                yield b"F" + name + len(data).to_bytes(4) + data, now
            elif item.offset < self._file.size:
                ticks += item.duration
                now = ticks * self.format.rate_hz // self._timescale
                data = self._file.read(item.offset, item.size)
                yield struct.pack(">cII", b"P", item.size, len(data)) + data, now

    def with_seal(self, seal: Region) -> Iterator[Piece]:
        sealed = Region.join([struct.pack(">I4s", 24 + seal.size, b"uuid"), SEAL_UUID, seal])
        last = self._last
        if any(packet.offset + packet.size > self._file.size for packet in self._packets()):
            # Players would take a seal at the end for the packets that are missing.
            position, patches = self._room_before_last_audio(sealed.size)
        else:
            # An mfra box is found by reading from the file's end.
            position = last.whole.start if last.name == b"mfra" else last.whole.end
            patches = _closed(last)
            self._require_no_packet_in([(position, self._file.size + 1)])
        changed = [(start, start + len(data)) for start, data in patches]
        old = next(filter(_holds_seal, self._top_boxes()), None)
        self._require_no_packet_in(changed + ([(old.whole.start, old.whole.end)] if old else []))

        file = patched(self._file, patches)
        edits: list[tuple[int, int, Region]] = [(position, position, sealed)]
        if old:
            start, end = old.whole.start, old.whole.end
            edits.append((start, end, _free(end - start if start < self._media_end else 0)))
        done = 0
        for start, end, content in sorted(edits, key=lambda edit: edit[:2]):
            yield from (file.part(done, start - done), content)
            done = end
        yield file.part(done)

    def _room_before_last_audio(self, size: int) -> tuple[int, list[Patch]]:
        moving = self._last_fragment or self._last
        position, end = moving.whole.start, self._file.size
        packets = sum(packet.offset + packet.size > position for packet in self._packets())
        if self._last_fragment:
            # Its own packets move with it, and no others may.
            track = self._track()
            own = fragment_packets(moving, track, fragment_defaults(self._moov, track))
            offsets = (item.offset for item in own if isinstance(item, Packet))
            movable = Counter(offset >= position for offset in offsets) == Counter({True: packets})
            movable &= all(box.name != b"sidx" for box in self._top_boxes())
        else:
            movable = moving.name == b"mdat"
        if not movable or self._media_end < end or (self._seal and self._seal.end > position):
            raise UnsupportedError("the MP4 is cut short, with no room for a seal: use a sidecar")
        self._require_no_packet_in([(position, position)])
        if self._last_fragment:
            return position, list(shifted_fragment(moving, size))
        return position, list(shifted_tables(self._moov, position, size))

    def _packets(self) -> Iterator[Packet]:
        return (item for item in self._bounded_index() if isinstance(item, Packet))

    def _require_no_packet_in(self, stretches: list[tuple[int, int]]) -> None:
        for offset, size, _ in self._packets() if stretches else ():
            if any(offset < end and start < offset + size for start, end in stretches):
                raise DamagedError("the MP4's tables place packets outside its audio")


def _aac_channels(stsd: bytes) -> int:
    """From the AudioSpecificConfig, since many encoders leave the entry's own count at 2."""
    length = rb"[\x80-\xff]{0,3}[\0-\x7f]"
    descriptors = rb"esds....\x03%b..\0\x04%b\x40.{12}\x05%b(..)" % (length, length, length)
    found = re.search(descriptors, stsd, re.DOTALL)
    config = int.from_bytes(found[1]) if found else 0
    if config >> 11 != 2 or config >> 7 & 15 == 15:  # only AAC-LC at a listed rate is this simple
        return 0
    return (0, 1, 2, 3, 4, 5, 6, 8, *bytes(8))[config >> 3 & 15]


def _holds_seal(box: Box) -> bool:
    return box.name == b"uuid" and box.body.read(0, len(SEAL_UUID)) == SEAL_UUID


def _closed(box: Box) -> list[Patch]:
    """What gives the file's last box its true size, so that another can follow it."""
    size = box.whole.size
    if box.declared == size:
        return []
    if size - box.body.size == 16:
        return [(box.whole.start + 8, size.to_bytes(8))]
    if size >= 2**32:
        raise UnsupportedError("the MP4's last box is too large to be closed: use a sidecar")
    return [(box.whole.start, size.to_bytes(4))]


def _free(size: int) -> Region:
    """A blank box of this size (none for 0), which keeps the audio after it where it is."""
    zeros = Region(lambda _, count: bytes(count), max(size - 8, 0))
    return Region.join([struct.pack(">I4s", size, b"free"), zeros] if size else [])


def _audio_track(moov: Region) -> Region:
    audio, others = [], []
    for trak in (box.body for box in boxes(moov) if box.name == b"trak"):
        if require(trak, b"mdia", b"hdlr").read(8, 4) == b"soun":
            audio.append(trak)
        else:
            others.append(require(trak, b"mdia", b"minf", b"stbl", b"stsd").read(12, 4))
    if not audio:
        raise NotAudioError("the MP4 has no audio track")
    if len(audio) > 1:
        count = "two" if len(audio) == 2 else len(audio)
        raise DamagedError(f"the file has {count} audio tracks, and players disagree on them")
    if any(name not in _SILENT_FORMATS for name in others):
        raise UnsupportedError("the MP4 holds video or another track that a seal would not cover")
    return audio[0]
