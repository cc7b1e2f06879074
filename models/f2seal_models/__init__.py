"""Enrolment, the headset simulator and evaluation. These need the `train` extra.

model = f2seal_models.enroll(["1.wav", "2.wav", "3.wav", "4.wav"], wearer=identity.name)
f2seal.register(identity, model)
"""

from f2seal_models.cases import Case
from f2seal_models.enrolment import DEFAULT_ENGINE, ENGINES, Wearing, enroll
from f2seal_models.evaluation.comparison import Outcome, compare_engines, compared_rows
from f2seal_models.evaluation.metrics import Estimate
from f2seal_models.evaluation.results import Evaluation, evaluate_folder, evaluate_simulated
from f2seal_models.replay.calibration import calibrate
from f2seal_models.simulator.headset import Conditions
from f2seal_models.simulator.subject import Subject

__all__ = [
    "DEFAULT_ENGINE",
    "ENGINES",
    "Case",
    "Conditions",
    "Estimate",
    "Evaluation",
    "Outcome",
    "Subject",
    "Wearing",
    "calibrate",
    "compare_engines",
    "compared_rows",
    "enroll",
    "evaluate_folder",
    "evaluate_simulated",
]
