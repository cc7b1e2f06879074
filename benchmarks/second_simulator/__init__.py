"""A headset plays the probe and hears it off a talking face.

Written apart from `f2seal_models.simulator`, so that a model trained there can be tested on an
echo that it was not made for. Share no code with it.

As in F²Key, the probe leaks from one ear pad and creeps round the cheek to a boom microphone on
the other side. The face, a few spheres or a sheet of skin, moves as a real speaker's did. Also
modelled: the headset's response, fit and clock drift, still echoes off the body, and white noise.
Left out: multiple scattering, the inside of the mouth, the room, movement of the head or headset
within a wearing, and distortion. The dimensions are plausible, not fitted to a real headset.

Positions are in millimetres from the mouth's centre; the axes point forward, left and up.
"""

from .people import Model, Person, person, stranger
from .speech import Utterance, utterances
from .wearing import capture

__all__ = ["Model", "Person", "Utterance", "capture", "person", "stranger", "utterances"]
