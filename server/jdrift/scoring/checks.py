"""Export's quick checks: whether a model knows Java, and its smaller weights agree with fp32."""

import time
from dataclasses import dataclass
from statistics import median

from jdrift.completion.completer import Completer
from jdrift.completion.request import Ablation, Request
from jdrift.inference.interface import Model
from jdrift.inference.onnx_model import OnnxModel
from jdrift.java.sites import find_site
from jdrift.models.prompt import Query
from jdrift.scoring.cases import Case, easy_cases, line_cases
from jdrift.scoring.match import exact_match

MIN_AGREEMENT = 0.97
EASY_CASES_NEEDED = 9


@dataclass(frozen=True)
class EasyResult:
    case: Case
    suggestion: str
    ms: float

    @property
    def passed(self) -> bool:
        return exact_match(self.suggestion, self.case.answer)


def query_for(model: Model, case: Case) -> Query:
    return model.format.query(find_site(case.before, case.after))


def top_tokens(model: Model) -> list[int]:
    """The model's first choice at each token of the samples' lines, given the true ones."""
    choices: list[int] = []
    for case in line_cases():
        query = query_for(model, case)
        spelt = query.spell(query.healing_prefixes[0], case.answer).decode()
        answer = [*model.format.frame[0], *model.vocabulary.encode(spelt)]
        model.step(query.prompt)  # 8-bit rounding depends on the prompt being prefilled by itself
        logits = model.scores(query.prompt.followed_by(answer), len(answer))
        choices += logits.argmax(axis=-1).tolist()
    return choices


def agreement(expected: list[int], actual: list[int]) -> float:
    return sum(a == b for a, b in zip(expected, actual, strict=True)) / len(expected)


def run_easy_cases(model: OnnxModel) -> list[EasyResult]:
    """Runs each case through the Completer, with the model alone and an empty KV cache."""
    completer = Completer.local(model, without=list(Ablation))
    results = []
    for case in easy_cases():
        model.forget()
        start = time.perf_counter()
        suggestion = completer.complete(Request(case.before + case.after, len(case.before)))
        results.append(EasyResult(case, suggestion.text, 1000 * (time.perf_counter() - start)))
    return results


def median_ms(results: list[EasyResult]) -> float:
    return median(result.ms for result in results)
