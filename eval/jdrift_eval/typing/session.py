"""Types one case against a completer, with the pauses that a person makes."""

import time
from dataclasses import replace

from jdrift.java.lexer import mask
from jdrift.scoring.masking import Scenario
from jdrift_eval.bench.respondents import Respondent
from jdrift_eval.bench.results import Prediction
from jdrift_eval.bench.scratch import Question
from jdrift_eval.typing.draft import TypedText
from jdrift_eval.typing.typist import type_again
from jdrift_training.dataset.cases import MaskedCase


class TypingSession:
    def __init__(self, case: MaskedCase, question: Question) -> None:
        self._question = question
        self.draft = TypedText(question.before, case.method, question.after)
        # Nobody types a file's licence.
        code = mask(case.answer) if case.scenario == Scenario.FILE else case.answer
        start = len(case.before) + len(code) - len(code.lstrip())
        self.part = range(start, len(case.before + case.answer.rstrip()))
        """The offsets in the draft's code that the user types."""

    def question_at(self, cursor: int) -> Question:
        before, after = self.draft.around(cursor)
        return replace(self._question, before=before, after=after)


def typed_prediction(case: MaskedCase, question: Question, respondent: Respondent) -> Prediction:
    session, key_ms = TypingSession(case, question), []

    def ask(cursor: int) -> str:
        asked, start = session.question_at(cursor), time.perf_counter()
        offered = respondent.predict(asked, True).text
        key_ms.append(round(1000 * (time.perf_counter() - start), 1))
        if session.draft.code.startswith("\n", cursor):
            respondent.end_line(asked)
        return offered

    respondent.arrive(session.question_at(session.part.start))
    keys = type_again(session.draft, ask, session.part)
    return Prediction(
        case=case,
        text="",
        ms=sum(key_ms),
        too_new=None,
        new_apis=(),
        typing=keys,
        key_ms=tuple(key_ms),
    )
