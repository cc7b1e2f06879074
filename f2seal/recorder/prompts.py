"""The sentences that a wearer reads at enrolment."""

import re
from pathlib import Path

from f2seal.errors import F2SealError
from f2seal.recording import StrPath

MAX_BYTES = 1 << 20

# Rich in what the face shows: closed lips (p, b, m), lip on teeth (f, v), rounding (oo, w, sh),
# spreading (ee) and a dropped jaw (ah).
SENTENCES = (
    "My brother bought a map of the moon from a woman at the market.",
    "Five brave firemen drove off through the evening fog.",
    "Who would choose a blue wool suit for a June wedding?",
    "Please keep these green seeds in a clean, deep dish.",
    "Father parked the car by the barn and calmly walked the yard.",
    "She should wash the cherries before she shares them with George.",
    "A big purple balloon bumped the lamp and popped.",
    "We waited a while by the window, watching the wild weather.",
    "Thirty thin threads hold the leather patch together.",
    "How loud the crowd sounds now, down by the old town hall!",
    "Very few of the villagers have ever flown over the valley.",
    "The boy enjoyed the noisy voyage more than his usual journey.",
    "Maybe Mum will make plum pie for supper on Monday.",
    "Zoe froze six dozen sausages for the summer season.",
    "Why buy white rice when the price is so high?",
    "Joe rowed the old boat slowly home along the coast.",
    "The judge chewed a huge orange and changed the subject.",
    "A black cat ran back and sat flat on the damp mat.",
    "Bring a long string and hang the ringing bell above the gate.",
    "Quick brown squirrels squeeze beneath the wooden fence.",
    "Each evening we meet for tea and a piece of sweet cheese.",
    "Paul taught four small dogs to walk across the lawn.",
    "It is a pleasure to measure the garden with a proper ruler.",
    "Two new students moved a few stools into the music room.",
    "Did you remember to put the pepper back in the cupboard?",
    "Her first words were heard early on a perfect Thursday.",
    "They say the late train may take all day to reach the bay.",
    "Oh no, the whole bowl of tomato soup has gone cold!",
    "Bobby mopped the bumpy pavement before the market opened.",
    "Seven heavy ferries left the river for the far harbour.",
    "Ruth threw a smooth loop of rope over the school roof.",
    "Three sleepy sheep were feeding between the beech trees.",
    "Martha calmly carved a large star in the dark bark.",
    "Charles pushed a shabby chair towards the kitchen shelf.",
    "Which way would a wise woman walk on a wet Wednesday?",
    "Both my brothers breathe through their mouths in the bath.",
    "A proud brown cow found a mound of flowers by the house.",
    "Fifteen vivid feathers fell from the roof of the van.",
    "Roy pointed to the boiling oil and lowered his voice.",
    "Mabel promised to make a map of every pub in the parish.",
    "Susan usually chooses loose shoes for the afternoon.",
    "Five white kites fly high above the pine trees tonight.",
    "Nobody knows who wrote the poem on the frozen window.",
    "A cheerful giant juggled peaches at the edge of the bridge.",
    "Pam packed apples, ham and jam in a battered black bag.",
    "The young king was singing a long song about the spring.",
    "Twelve quiet swans swam away from the whirling water.",
    "Believe me, the evening breeze will ease the heat by three.",
    "George poured warm water on all four corners of the floor.",
    "Was the treasure hidden in the garage, or under the bush?",
    "A beautiful view of the blue lagoon amused the whole group.",
    "Remember to bump the bottom of the pump before you begin.",
    "Were the purple birds perched on the fir or on the birch?",
    "Maybe the baker gave away a plate of plain grape cakes.",
    "Wow, what a marvellous photograph of your grandfather!",
    "Move the five boxes above the stove, and then we are finished.",
)

_SENTENCE_END = re.compile(r"(?<=[.!?؟।])\s+(?=\S)|(?<=[。！？])")
_LONG_LINE = 200


def read_prompts(path: StrPath | None = None) -> list[str]:
    """The lines of a UTF-8 file, a paragraph being cut into its sentences; else `SENTENCES`."""
    if path is None:
        return list(SENTENCES)
    with Path(path).open("rb") as file:
        data = file.read(MAX_BYTES + 1)
    if len(data) > MAX_BYTES:
        raise F2SealError(f"{path} is over 1 MiB. A page of sentences is enough.")
    advice = "Save it as plain text in UTF-8, with one sentence to a line."
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise F2SealError(f"{path} is not UTF-8 text. {advice}") from None
    if "\0" in text or text.startswith("{\\rtf"):
        raise F2SealError(f"{path} is not plain UTF-8 text. {advice}")
    lines = (" ".join(line.split()) for line in text.splitlines())
    parts = (_SENTENCE_END.split(line) if len(line) > _LONG_LINE else [line] for line in lines)
    if not (prompts := [prompt for part in parts for prompt in part if prompt]):
        raise F2SealError(f"{path} holds no sentences. {advice}")
    return prompts
