import json

from jdrift_eval.words.vocabulary import VocabularyStudy, count_lexemes
from support import java
from support.process import in_process, refusal


def test_each_choice_on_a_line_that_can_be_counted_by_eye():
    known = count_lexemes(['getURL2(größe, "a b"); // gets urls'])
    rows = {
        row.choice: row
        for row in VocabularyStudy(known).measure(count_lexemes(["getUrls(größe);"]))
    }
    sizes = {"unsplit": 13, "and whitespace": 12, "and comments": 9, "and strings": 7}
    assert {choice: rows[choice].size for choice in sizes} == sizes
    assert rows["and strings"].unseen_tokens == 1 / 5
    assert rows["split by convention"].unseen_tokens == 2 / 7  # <Upper> and urls
    assert rows["and stemmed"].unseen_tokens == 1 / 7


def test_the_command_gives_a_table_and_a_plot(tmp_path):
    ours, theirs = (java.write_project(tmp_path / name, 8, files=20) for name in ("ours", "theirs"))
    plot = tmp_path / "plot.svg"
    rows = json.loads(
        in_process("vocabulary", ours, "--held-out", theirs, "--plot", plot, "--json")
    )
    unseen = {row["choice"]: row["unseen_entries"] for row in rows}
    assert unseen["unsplit"] > 0.3 > unseen["and numbers"]
    assert "BPE, 10,000" in (drawn := plot.read_text("utf-8")) and "mathdefault" not in drawn
    assert "--held-out" in refusal(tmp_path, "vocabulary", ours)
