"""Judges someone's answer against the truth, or their learner against ours."""

from rl_agents.grading.answers import check_answer
from rl_agents.grading.replaying.learners import check_learner
from rl_agents.grading.reports import AnswerReport, LearnerReport, Mistake

__all__ = ["AnswerReport", "LearnerReport", "Mistake", "check_answer", "check_learner"]
