"""Scores for predictions against gold keyphrases, with their uncertainty."""

from kprag.evaluation.comparison import Difference, paired_difference
from kprag.evaluation.protocols import PROTOCOLS
from kprag.evaluation.report import Report
from kprag.evaluation.scoring import evaluate

__all__ = ["PROTOCOLS", "Difference", "Report", "evaluate", "paired_difference"]
