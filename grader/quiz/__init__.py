"""Quiz questions, their variants and their marking. These names are what a topic's `quiz.py` imports."""

from grader.charts import Chart, Layer
from grader.quiz.bank import question
from grader.quiz.base import Question
from grader.quiz.essay import Essay
from grader.quiz.lettered import Choice, Match, Multiple, Order, TrueFalse
from grader.quiz.solver import Solver
from grader.quiz.typed import Numeric, Text
from grader.quiz.writing import code, num, pick, pick_some, require, table

__all__ = [
    "Chart",
    "Choice",
    "Essay",
    "Layer",
    "Match",
    "Multiple",
    "Numeric",
    "Order",
    "Question",
    "Solver",
    "Text",
    "TrueFalse",
    "code",
    "num",
    "pick",
    "pick_some",
    "question",
    "require",
    "table",
]
