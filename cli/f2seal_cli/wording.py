"""The library's words for a finding, under the names that the commands use."""

from f2seal.wording.answers import custody_answer, headline, speaker_sentence, time_answer
from f2seal.wording.timeline import SPANS

__all__ = ["SPANS", "custody_answer", "headline", "speaker_sentence", "time_answer"]
