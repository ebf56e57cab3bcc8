"""What a prompt is told of the project, beyond the code at the cursor."""

from collections.abc import Iterator
from itertools import islice

from jdrift.completion.analysis import Analysis
from jdrift.index.lexicon import joined
from jdrift.index.members import Member, members
from jdrift.index.similar import similar_statements
from jdrift.index.view import View
from jdrift.java.lexer import trailing_name
from jdrift.java.scope import receiver_types
from jdrift.models.formats.window import Context

_SIMILAR = 8
_WITH_A_LEAD_IN = 4
_LONGEST_LEAD_IN = 40
_MEMBERS = 8


def gather_context(analysis: Analysis) -> Context:
    view, site = analysis.view, analysis.site
    follows_a_dot = site.before.removesuffix(trailing_name(site.before)).endswith(".")
    receivers = receiver_types(analysis.read("x()").in_file) if follows_a_dot else []
    numbers = islice(similar_statements(view, len(site.statement)), _SIMILAR)
    offered = _receivers_members(view, receivers, trailing_name(site.before))
    return Context(
        outline=tuple(_outline(view)),
        members=tuple(offered),
        similar=tuple(_snippet(view, n, rank < _WITH_A_LEAD_IN) for rank, n in enumerate(numbers)),
    )


def _snippet(view: View, number: int, leads_in: bool) -> str:
    """With the statement before it, the model can see when this one is due."""
    previous, start, end = view.statement_starts[[max(0, number - 1), number, number + 1]].tolist()
    spans = [(previous, start)] if leads_in and start - previous < _LONGEST_LEAD_IN else []
    lines = (view.lexicon.one_line(view.code, *span) for span in (*spans, (start, end)))
    return "\n".join(filter(None, lines))


def _outline(view: View) -> Iterator[str]:
    """Fields first."""
    own = members(view.lexicon, joined([view.before, view.after]))
    return (member.declaration for member in sorted(own, key=lambda member: member.is_method))


def _receivers_members(view: View, receivers: list[str], typed: str) -> list[str]:
    """The most used first."""
    found: list[Member] = []
    for receiver in receivers:
        name = receiver.rpartition(".")[2]
        for file in view.others.classes.get(name, ()):
            if receiver == f"{file.package}.{name}".lstrip("."):
                every = list(members(view.lexicon, file.code))
                top = min((member.body for member in every), default=0)
                found += [m for m in every if m.body == top and not m.is_private and m.name != name]
    fitting = {member.name: member for member in reversed(found) if member.name.startswith(typed)}
    rarity = dict(zip(fitting, view.rarity(view.ids([*fitting])), strict=True))
    return [
        fitting[name].declaration for name in sorted(fitting, key=rarity.__getitem__)[:_MEMBERS]
    ]
