import csv

import pytest

from jdrift.errors import JdriftError
from jdrift_eval.report.page import STUDY_COUNTS as PAPER
from jdrift_eval.statistics.counts import read_counts
from jdrift_eval.statistics.versions import compare_versions
from support.process import jdrift_json

HEADING = "model,java,scenario,java8_right,java8_wrong,right,wrong\n"


def compare(tmp_path, text):
    (path := tmp_path / "counts.csv").write_bytes(text.encode())
    return compare_versions(read_counts(path))


def test_all_48_published_odds_ratios(tmp_path):
    published = [
        row["published_odds_ratio"] for row in csv.DictReader(PAPER.read_text().splitlines())
    ]
    results = jdrift_json(tmp_path, "compare", PAPER)
    assert len(published) == 48
    assert [f"{result['odds_ratio']:.2f}" for result in results] == published


def test_the_correction_covers_one_model_at_a_time(tmp_path):
    rows = "a,5,token,4,0,0,4\na,6,token,2,2,2,2\nb,5,token,4,0,0,4\n"
    extreme, even, alone = compare(tmp_path, HEADING + rows)
    assert (extreme.p, extreme.p_adjusted, alone.p_adjusted) == pytest.approx(
        (2 / 70, 4 / 70, 2 / 70)
    )
    assert (extreme.odds_ratio, even.odds_ratio) == (None, pytest.approx(1))


def test_a_table_from_a_spreadsheet(tmp_path):
    saved = "\ufeff" + HEADING.title().replace("\n", ",\r\n") + ',,,\r\n"a", 5 ,token,9,1,5,5,\r\n'
    assert compare(tmp_path, saved) == compare(tmp_path, HEADING + "a,5,token,9,1,5,5")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "not a counts table"),
        (HEADING.replace(",", ";") + "a;5;token;9;1;5;5", "separated by commas"),
        (HEADING + "a,5,token,1.000,1,5,5", "counts.csv:2: java8_right is '1.000'"),
        (HEADING + "a,5,token,1,000,1,5,5", "more cells than the heading"),
        (HEADING + "a,5,token,9,1,5", "wrong is ''"),
        (HEADING + "a,5,token,9,1,5,99999999999", "less than or equal to"),
        (HEADING + "a,5,token,9,1,5,5\n" * 2, "2 rows for Java 5"),
    ],
)
def test_a_bad_table_names_its_cause(tmp_path, text, cause):
    with pytest.raises(JdriftError, match=cause):
        compare(tmp_path, text)
