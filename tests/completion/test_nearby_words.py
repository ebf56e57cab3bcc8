"""Names whose words are in the comment above, the assigned variable or the test's name."""

import pytest

from jdrift.completion.completer import Completer
from jdrift.completion.nearby_words import NearbyWords, described_name
from jdrift.completion.request import Ablation, Request
from jdrift.java.availability import Target
from support.odds import OddsModel
from support.scripted import CURSOR, VOCABULARY

NAMES = frozenset({"getValue", "parseHeader", "parseBody", "retryDelay", "MAX_RETRIES", "toURL"})
OWNERS = "// one virtual thread for each owner\n"
POOL = """import java.util.concurrent.*;
class Pool {
    int netMass() { return 0; }
    int grossMass() { return 0; }
    void f(Pool pool) {
▮
    }
}"""


@pytest.mark.parametrize(
    ("before", "head", "matching", "described"),
    [
        ("{\n// Parses the headers.\na.", "", "parseHeader parseBody", "parseHeader"),
        ("{\n/* parsing\n * a header */\na.pa", "", "parseHeader parseBody", "parseHeader"),
        ("{\n// parse it\na.", "", "parseHeader parseBody", None),
        ("{\n// parse the header and the body\na.", "", "parseHeader parseBody", None),
        ("{\n// get the value\na.", "", "", None),
        ("{\n// as a URL\na.", "", "toURL", None),
        ("{\nint maxRetry = a.", "", "retryDelay MAX_RETRIES", "MAX_RETRIES"),
        ("{\nthis.delay += ", "", "retryDelay", None),
        ("{\nif (delay == a.", "", "", None),
        ('{\nlog("the delay = ", a.', "", "", None),
        # The model's own text counts as the user's does.
        ("{\n", "long delay = a.", "retryDelay", None),
        ("{\n// the delay\n", "b();\na.", "", None),
        # A comment speaks of one statement.
        ("{\n// the delay\nb();\na.", "", "", None),
        ("{\nb(); // the delay\na.", "", "", None),
        ("{\n// parse the header\na.parseHeader().", "", "parseBody", None),
        ("@Test\nvoid shouldRetryAfterDelay() {\nb();\na.", "", "retryDelay MAX_RETRIES", "retryDelay"),
        ("void testDelay() throws E {\nif (b) {}\na.", "", "retryDelay", None),
        ("@Test\nvoid delay() {\n", "", "", None),
        ("@Test\nvoid delay() {}\nvoid body() {\na.", "", "", None),
    ],
)  # fmt: skip
def test_which_names_match(before, head, matching, described):
    matches = NearbyWords(before).matches(head, NAMES)
    assert (set(matches), described_name(matches)) == (set(matching.split()), described)


class WholeTokenModel(OddsModel):
    """Like a real model, it prefers the one token `();` to the other tokens that begin with `()`."""

    def step(self, prompt, check_cancelled=None):
        logits = super().step(prompt)
        logits[0, VOCABULARY.first_token(b"();")] += 10
        return logits


def choices(code, odds, automatic=False, java=21):
    """`odds` are for what follows the last dot, or else the cursor."""
    line = code.partition(CURSOR)[0].rpartition("\n")[2]
    line = "".join(line.rpartition(".")[:2]) or line
    model = WholeTokenModel({line + text: prob for text, prob in odds.items()})
    source = POOL.replace(CURSOR, code)
    request = Request(source.replace(CURSOR, ""), source.index(CURSOR), automatic, Target(java))
    suggestion = Completer.local(model, [Ablation.CACHE, Ablation.CONTEXT]).complete(request)
    return [one.text for one in suggestion.choices]


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("int n = pool.▮", "grossMass();"),
        ("// net of the packaging\nint n = pool.▮", "netMass();"),
        ("int net = pool.▮", "netMass();"),
        ("// the mass\nint n = pool.▮", "grossMass();"),
    ],
)
def test_a_rare_word_tips_the_balance(code, expected):
    assert choices(code, {"grossMass();": 0.65, "netMass();": 0.35})[0] == expected


def test_a_new_api_goes_on_from_typed_letters():
    found = choices(OWNERS + "var e = Executors.new▮", {"newCachedThreadPool();": 1})
    assert found == ["VirtualThreadPerTaskExecutor();", "CachedThreadPool();"]


def test_an_old_api_that_the_model_rejects_is_only_an_alternative():
    odds = {"newCachedThreadPool();": 1, "newWorkStealingPool();": 1e-9}
    found = choices("// idle workers steal work\nvar e = Executors.▮", odds)
    assert found == ["newCachedThreadPool();", "newWorkStealingPool();"]


@pytest.mark.parametrize("automatic", [True, False])
@pytest.mark.parametrize(
    ("code", "written", "expected"),
    [
        (OWNERS + "var e = Executors.▮", "", "newVirtualThreadPerTaskExecutor()"),
        (OWNERS + "var e = ▮", "Executors.", "Executors.newVirtualThreadPerTaskExecutor()"),
        ("ExecutorService virtualThreads = Executors.▮", "", "newVirtualThreadPerTaskExecutor()"),
    ],
)
def test_a_new_api_is_written_though_the_model_has_never_seen_it(
    code, written, expected, automatic
):
    assert choices(code, {written + "newCachedThreadPool();": 1}, automatic)[0] == f"{expected};"


@pytest.mark.parametrize(
    ("code", "java", "expected"),
    [
        (OWNERS + "var e = Executors.▮", 17, "newCachedThreadPool();"),
        (OWNERS + "var e = Executors.newC▮", 21, "achedThreadPool();"),
        ("// one thread for each owner\nvar e = Executors.▮", 21, "newCachedThreadPool();"),
    ],
)
def test_a_new_api_is_not_written_against_the_level_or_the_user(code, java, expected):
    assert choices(code, {"newCachedThreadPool();": 1}, java=java) == [expected]
