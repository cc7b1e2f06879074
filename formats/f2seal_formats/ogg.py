"""Ogg Vorbis, Opus and FLAC. The seal is the comment F2SEAL, in base64."""

import binascii
import struct
from collections.abc import Iterator
from dataclasses import replace

from .audio import Audio, AudioFormat, Block, Note, NoteKind, usual_mask
from .comments import channel_mask, gain_notes, make_field, read_comments
from .edge_tags import trailing_tags_size
from .errors import DamagedError, UnsupportedError
from .limits import check_count
from .ogg_codecs import read_codec
from .ogg_pages import CONTINUED, FIRST, LAST, MAX_PAGE_BYTES, Page, paginate, read_page, read_pages
from .packets import by_second, check_packet_size
from .region import Piece, Region

_SEAL_FIELD = b"F2SEAL"
_MAX_HEADER_PAGES = 100_000  # the largest seal, in the 4 kB pages that taggers write
_UNFINISHED = Note(NoteKind.UNFINISHED, "the recording was not finished (it has no last page)")


class OggAudio(Audio):
    def __init__(self, file: Region, start: int) -> None:
        headers = _Headers(file.part(start))
        self._lead = file.part(0, start + headers.first.size)
        self._first_sequence = headers.first.sequence
        packets = headers.packets()
        self._codec = codec = read_codec(next(packets), packets)
        self._last_header = headers.finish()
        self._body = file.part(start + headers.offset)
        if self._body.size == 0:
            raise DamagedError("the file has a header but no audio")

        self._comments = read_comments(codec.comment_packet.part(codec.comments_at))
        fields = self._comments.fields
        seals = [_from_base64(field.value) for field in fields if field.name == _SEAL_FIELD]
        if len(seals) > 1:
            raise DamagedError("the comments hold two seals")
        notes = gain_notes(fields) + ([] if self._is_finished() else [_UNFINISHED])
        channels = codec.channels
        mask = channel_mask(fields, channels) if codec.name == "flac" else usual_mask(channels)
        format = AudioFormat(codec.rate_hz, channels, mask, codec.name, None, codec.decoding)
        super().__init__("ogg", format, next(iter(seals), None), notes)

    def _is_finished(self) -> bool:
        tail = self._body.part(self._body.size - 2 * MAX_PAGE_BYTES)
        data, offset = tail.read(0, tail.size), tail.size
        while (offset := data.rfind(b"OggS", 0, offset)) >= 0:
            if (page := read_page(tail, offset)) and not page.crc_error:
                _refuse_other_stream(page, self._last_header.serial, chained=True)
                return bool(page.flags & LAST)
        return False

    def blocks(self) -> Iterator[Block]:
        return by_second(self._records(), self.format.rate_hz)

    def _records(self) -> Iterator[tuple[bytes, int]]:
        """Packets, and a record wherever a page does not say what its packets imply.

        So the blocks cover every page header, yet do not depend on how packets fall into pages.
        """
        timer, sequence = self._codec.new_timer(), self._last_header.sequence
        partial = bytearray()
        now = lead = 0
        lost = False
        for page in read_pages(self._body):
            if isinstance(page, Region):
                tags = trailing_tags_size(page) if page.end == self._body.end else 0
                if page.size > tags:
                    yield _record(b"X", page.read(0, page.size - tags)), now
                    lost = True
                continue
            skipped, sequence = (page.sequence - sequence - 1) % 2**32, page.sequence
            if page.crc_error:
                yield _record(b"C", page._replace(sequence=0).pack()), now
                lost = True
            else:
                _refuse_other_stream(page, self._last_header.serial, chained=True)
            if skipped or page.version or page.flags & ~LAST != (CONTINUED if partial else 0):
                yield _record(b"H", struct.pack(">IBB", skipped, page.version, page.flags)), now
                lost = True
            timed = page.granule != -1
            for start, end, ends in page.parts():
                partial += page.body[start:end]
                if ends:
                    packet, timed = bytes(partial), True
                    partial.clear()
                    now += timer(packet)
                    yield _record(b"P", packet), now
            check_packet_size(len(partial))
            if page.flags & LAST or (timed and page.granule - now != lead):
                yield _record(b"G", struct.pack(">qB", page.granule, page.flags & LAST)), now
                if lost and not page.crc_error and page.granule > 0:
                    now = page.granule - lead  # so that later seconds still match after damage
                elif not page.crc_error:
                    lead = page.granule - now
            lost = lost and bool(page.crc_error or not timed)
        if partial:
            yield _record(b"X", bytes(partial)), now

    def with_seal(self, seal: Region) -> Iterator[Piece]:
        codec, last = self._codec, self._last_header
        fields = [field for field in self._comments.fields if field.name != _SEAL_FIELD]
        fields.append(make_field(_SEAL_FIELD, _to_base64(seal)))
        comments = replace(self._comments, fields=fields).pack()
        prefix = codec.comment_packet.read(0, codec.comments_at)
        if codec.name == "flac":
            if comments.size >= 1 << 24:
                raise UnsupportedError("Ogg FLAC has room for a seal of 12 MiB: use a sidecar")
            prefix = prefix[:1] + comments.size.to_bytes(3)
        yield self._lead
        packets = [Region.join([prefix, comments]), *codec.later_headers]
        for header in paginate(packets, last.serial, (self._first_sequence + 1) % 2**32):
            yield header.pack()
        shift = header.sequence - last.sequence
        for page in read_pages(self._body):
            if isinstance(page, Page):
                yield page._replace(sequence=(page.sequence + shift) % 2**32).pack()
            else:
                yield page


class _Headers:
    """The header pages, which must be faultless: a player that loses one plays something else."""

    def __init__(self, stream: Region) -> None:
        self._stream = stream
        self.offset = 0
        self.first = self._page = self._next_page()
        self._at_page_end = False

    def _next_page(self) -> Page:
        page = read_page(self._stream, self.offset)
        if page is None or page.crc_error or page.version:
            raise DamagedError("the Ogg headers are damaged or cut short")
        self.offset += page.size
        return page

    def packets(self) -> Iterator[Region]:
        if self.first.flags != FIRST or [ends for *_, ends in self.first.parts()] != [True]:
            raise UnsupportedError("the Ogg file does not begin with a stream's first page")
        pieces: list[Region] = []
        count = 0
        while True:
            body = self._stream.part(self.offset - len(self._page.body))
            parts = list(self._page.parts())
            for number, (start, end, ends) in enumerate(parts, 1):
                pieces.append(body.part(start, end - start))
                if ends:
                    self._at_page_end = number == len(parts)
                    yield Region.join(pieces)
                    pieces = []
            self._page = self._next_page()
            _refuse_other_stream(self._page, self.first.serial, chained=False)
            count += 1
            check_count(count, "header pages", _MAX_HEADER_PAGES)
            if self._page.flags & LAST:
                raise DamagedError("the file has a header but no audio")
            if self._page.flags != (CONTINUED if pieces else 0):
                raise DamagedError("the Ogg headers are damaged or cut short")

    def finish(self) -> Page:
        if not self._at_page_end or self._page.granule != 0:
            raise UnsupportedError("the Ogg audio does not begin on a page of its own")
        return self._page


def _refuse_other_stream(page: Page, serial: int, *, chained: bool) -> None:
    if page.serial == serial and not page.flags & FIRST:
        return
    if chained:
        raise DamagedError("the file is chained Ogg: two streams, and players disagree on them")
    raise UnsupportedError("the Ogg file holds several streams at once")


def _record(kind: bytes, data: bytes) -> bytes:
    return kind + len(data).to_bytes(4) + data


def _to_base64(data: Region) -> Region:
    def fetch(offset: int, size: int) -> bytes:
        text = binascii.b2a_base64(data.read(offset // 4 * 3, (size // 4 + 2) * 3), newline=False)
        return text[offset % 4 :][:size]

    return Region(fetch, (data.size + 2) // 3 * 4)


def _from_base64(text: Region) -> Region:
    def fetch(offset: int, size: int) -> bytes:
        coded = text.read(offset // 3 * 4, (size // 3 + 2) * 4)
        try:
            data = binascii.a2b_base64(coded, strict_mode=True)[offset % 3 :][:size]
        except binascii.Error:
            data = b""
        if len(data) < size:
            raise DamagedError("the comment that holds the seal is not valid base64")
        return data

    if text.size % 4:
        raise DamagedError("the comment that holds the seal is not valid base64")
    return Region(fetch, text.size // 4 * 3 - text.read(text.size - 2, 2).count(b"="))
