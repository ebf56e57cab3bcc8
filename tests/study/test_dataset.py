import random
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from jdrift.errors import JdriftError
from jdrift.java.lexer import words
from jdrift_training.corpus.build import build_corpus
from jdrift_training.corpus.sources import find_sources
from jdrift_training.dataset.balance import balanced_sample
from jdrift_training.dataset.build import build_dataset
from jdrift_training.dataset.complexity import means
from jdrift_training.dataset.duplicates import near_any, near_keys
from jdrift_training.dataset.files import is_production_code
from jdrift_training.dataset.parquet import read_cases
from jdrift_training.dataset.records import Part, Settings
from jdrift_training.dataset.study_text import read_text_cases
from support import java
from support.process import jdrift, jdrift_json, refusal


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    """Each project has its own copies of the same methods, some with a variable renamed."""
    root, chance = tmp_path_factory.mktemp("corpus"), random.Random(1)
    common = [java.method(chance) for _ in range(20)]
    projects = []
    for number, level in enumerate([8] * 7 + [17] * 2):
        copies = [text.replace("this.", f"copy{number % 5}.") for text in common]
        projects.append(java.write_project(root / f"p{number}", level, 10, 12, also=copies))
    projects.append(java.write_project(root / "<b>|tiny", 21, 1, 2))
    windows = projects[0] / "src/main/java/app/C0.java"
    windows.write_bytes(b"\xef\xbb\xbf// \xff\r\n" + windows.read_bytes().replace(b"\n", b"\r\n"))
    build_corpus(find_sources(list(map(str, projects))), root / "corpus", lambda step: None)
    return root / "corpus"


def build(corpus, folder, workers=1, **options):
    chosen = Settings(test_methods=100, **options)
    dataset = build_dataset(corpus, folder, chosen, workers, lambda step: None)
    return dataset, {part: list(read_cases(part.file(folder))) for part in Part}


def method_of(case):
    return case.before + case.answer + case.after


@settings(max_examples=3)
@given(seed=st.integers(0, 1000))
@pytest.mark.parametrize("split_by", ["repository", "method"])
def test_no_method_is_on_both_sides(corpus, tmp_path_factory, split_by, seed):
    dataset, parts = build(corpus, tmp_path_factory.mktemp("d"), seed=seed, split_by=split_by)
    assert all(parts.values()) and dataset.counts["duplicates"]
    for first, second in combinations(parts.values(), 2):
        methods = [{tuple(words(method_of(case))) for case in side} for side in (first, second)]
        assert methods[0].isdisjoint(methods[1])
        java8 = [{case.repository for case in side if case.java == 8} for side in (first, second)]
        assert java8[0].isdisjoint(java8[1]) == (split_by == "repository")
        if split_by == "repository":
            shapes = [
                {tuple(w for w in m if not w.startswith("copy")) for m in ms} for ms in methods
            ]
            assert shapes[0].isdisjoint(shapes[1])


@settings(max_examples=25)
@given(st.integers(0, 2**32), st.floats(0.8, 1.25))
def test_algorithm_1_is_within_5_percent_on_every_metric(seed, bias):
    draws = np.random.default_rng(seed)
    counts = np.concatenate([np.ones((1500, 2)), draws.integers(0, 4, (1500, 4))], axis=1)
    measures = np.stack([counts * draws.lognormal(3, 0.7, counts.shape), counts], axis=1)
    reference = means(measures) * bias ** draws.choice([-1, 1], 6)
    sample = balanced_sample(measures, reference, 500, random.Random(seed))
    assert len(set(sample)) == len(sample) and len(sample) % 50 == 0
    assert np.all(np.abs(means(measures[sample]) / reference - 1) <= 0.05)


def test_algorithm_1_gives_up_where_no_sample_is_close_enough():
    measures = np.ones((100, 2, 6))
    assert balanced_sample(measures, np.full(6, 1.06), 50, random.Random(0)) is None


def test_cases_lead_back_to_their_files_and_the_tables_count_them(corpus, tmp_path):
    dataset, parts = build(corpus, tmp_path / "one")
    folders = {one.name: one.files(corpus) for one in dataset.repositories}
    for part, cases in parts.items():
        for case in cases:
            text = (folders[case.repository] / case.path).read_text("utf-8-sig", "replace")
            assert text[case.start - len(case.before) : case.end + len(case.after)] == method_of(
                case
            )
        assert len(cases) == sum(sum(v.parts[part].cases.values()) for v in dataset.versions)
    for version in dataset.versions[:2]:
        assert version.test_metrics == pytest.approx(dataset.metrics, rel=0.05)
    assert build(corpus, tmp_path / "two", workers=2)[1] == parts
    assert build(corpus, tmp_path / "other", seed=1)[1] != parts


def test_the_command_writes_a_card_and_the_studys_text_files(corpus, tmp_path):
    out, text = tmp_path / "dataset", tmp_path / "text"
    command = ["dataset", corpus, "--test-methods", 100]
    result = jdrift(tmp_path, *command, "--text", text)
    assert "Java 21 has no test set: it is too small" in result.stderr
    card = (out / "README.md").read_text()
    assert all(f"## Table {number}:" in card for number in (1, 2, 3, 7))
    assert r"| \<b\>\|tiny |" in card

    for part in Part:
        stored = [case for case in read_cases(part.file(out)) if case.java == 8]
        read = [case for case, _ in read_text_cases(text / "8", part)]
        assert [(c.scenario, c.before, c.answer, c.after) for c in read] == [
            (c.scenario, c.before.lstrip(), c.answer, c.after) for c in stored
        ]
    assert [row["java"] for row in jdrift_json(tmp_path, *command)] == [8, 17, 21]
    assert "holds another dataset" in refusal(tmp_path, *command, "--seed", 5)
    assert "holds other files" in refusal(tmp_path, *command, "--out", text)
    assert "jdrift corpus" in refusal(tmp_path, "dataset", text)


def test_the_published_text_format(tmp_path):
    (folder := tmp_path / "11").mkdir()
    (folder / "test_masked_code").write_bytes(
        b'\xef\xbb\xbfLINE: void f() {\\n// it\'s\\ng("\\n", <x>\\n}\r\n\r\nBLOCK: f() {<extra_id_0>}\r\n'
    )
    (folder / "test_mask").write_bytes(b"'\\n');<z>\r\n\r\na();\\nb();")
    (token, word), (block, _) = read_text_cases(folder)
    assert (token.java, token.scenario, word, block.scenario) == (11, "token", "LINE", "block")
    assert method_of(token) == "void f() {\n// it's\ng(\"\\n\", '\\n');\n}"
    assert block.answer == "a();\nb();"

    (folder / "test_mask").write_text("a;")
    with pytest.raises(JdriftError, match="differ in length"):
        list(read_text_cases(folder))


def test_near_duplicates():
    chance = random.Random(0)
    original, other = ("".join(java.method(chance) for _ in range(3)) for _ in range(2))
    edited = original.replace("{", "{ log();", 1).replace("this.", "self.", 1)
    keys = np.array([near_keys(words(text)) for text in (original, edited, other)])
    assert near_any(keys[1:], keys[:1]).tolist() == [True, False]


@pytest.mark.parametrize(
    ("path", "is_kept"),
    [
        ("Latest.java", True),
        ("testing/Testament.java", True),
        ("OrderTest.java", False),
        ("TestOrders.java", False),
        ("src/test/java/Helper.java", False),
        ("src/integrationTest/Helper.java", False),
    ],
)
def test_tests_are_left_out(tmp_path, path, is_kept):
    (tmp_path / path).parent.mkdir(parents=True, exist_ok=True)
    (tmp_path / path).touch()
    assert is_production_code(tmp_path, path) == is_kept
