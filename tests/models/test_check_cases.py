"""The model check's own cases are sound."""

import shutil
import subprocess
from collections import Counter

import pytest

from jdrift.java.idioms import idioms_in
from jdrift.scoring.cases import check_cases
from jdrift.scoring.model_check import is_right, kind_of

CASES = check_cases()
SOURCES = {java: first.before + first.answer + first.after for java, (first, *_) in CASES.items()}


def test_there_are_sixty_of_every_kind():
    kinds = Counter(kind_of(case) for cases in CASES.values() for case in cases)
    assert kinds == {"statement": 20, "idiom": 16, "condition": 10, "block": 10, "declaration": 4}


@pytest.mark.parametrize("java", CASES)
def test_each_answer_is_right_and_no_part_of_it_is(java):
    for case in CASES[java]:
        assert case.before + case.answer + case.after == SOURCES[java]
        assert is_right(case.answer, case), case.answer
        assert not is_right((case.idiom or case.answer)[:-1], case), case.answer


@pytest.mark.parametrize("java", CASES)
def test_an_idiom_is_newer_than_java_8_and_nothing_is_newer_than_its_file(java):
    assert idioms_in(SOURCES[java], baseline=java) == []
    idioms = idioms_in(SOURCES[java])
    for case in filter(lambda case: case.idiom, CASES[java]):
        start, end = len(case.before), len(case.before + case.idiom)
        assert any(one.start < end and start < one.end for one in idioms), case.idiom


@pytest.mark.skipif(not shutil.which("javac"), reason="there is no javac")
@pytest.mark.parametrize("java", CASES)
def test_javac_accepts_them(java, tmp_path):
    (path := tmp_path / "Cases.java").write_text(SOURCES[java])
    result = subprocess.run(["javac", "--release", str(java), path], capture_output=True, text=True)
    if "not supported" in result.stderr.partition("\n")[0]:
        pytest.skip(f"this javac is older than {java}")
    assert result.returncode == 0, result.stderr
