from pathlib import Path

from jdrift.java.repair import Repair
from jdrift.java.syntax import parse
from support.cases import each_case, read_cases, site_in


def check(source, text, ending, blanked="", whole_file=False):
    site = site_in(source, whole_file)
    repair = Repair(site)
    draft = next(
        one
        for one in repair.in_the_file(text)
        if not parse(one.before + text.encode() + one.ending + one.after).root_node.has_error
    )
    assert (draft.ending.decode(), repair.blanked.strip()) == (ending, blanked)


@each_case(read_cases(Path(__file__).with_name("repair_cases.toml")))
def test_repair(case):
    check(**case)
