"""The hand-set constants of the search. An NLL is a negative log-probability, in nats."""

from dataclasses import dataclass


@dataclass(frozen=True)
class DecodingConfig:
    # How much may be written, in tokens.
    statement_tokens: int = 48
    condition_tokens: int = 40
    block_tokens: int = 80

    # One step of the decoder.
    width: int = 8
    """How many tokens are kept as ways to go on."""
    least_ratio: float = 1e-3
    """A token is dropped if it is less likely than this part of the best one."""
    top_k: int = 300
    """How far down the model's ranking a token that begins a valid name is looked for."""
    name_steps: int = 12
    """How many steps may be spent on healing a token and finishing one name."""
    least_valid_ratio: float = 1e-4
    """A path ends where the valid names are this much less likely than the invalid ones."""
    redistributed: float = 0.9
    """The part of a ruled-out probability that goes to the rest. The user may mean a new name."""

    # What each fact multiplies the probability of a name by.
    fitting_name: float = 3.0
    unused_name: float = 3.0
    alike_name: float = 3.0
    deprecated_name: float = 0.2
    name_with_warning: float = 0.005

    # Backing up from a violation, and looking for alternatives.
    detour_steps: int = 64
    detour_nll: float = 11.0
    """How much less likely than the violation a way round it may be."""
    veto_detour_nll: float = 4.0
    """The same for code that is too new for the level, whose odd detours nobody would write."""
    alternative_steps: int = 24
    warning_nll: float = 3.0
    """What counts against a text that does not compile until something else is written."""

    # Forced prefixes.
    forced_rank_nll: float = 0.7
    """What each forced prefix costs more than the one before it."""
    unforced_nll: float = 2.0
    """What it costs to begin with none of them."""

    # Which results are worth ranking.
    ranker_slack_nll: float = 1.9
    """How far below the cut-off the search writes on, since a line can be taken word by word."""
    hopeless_nll: float = 20.0
    """A text this unlikely is only what the checks left over."""
    nothing_nll: float = 1.5
    """A text is dropped where the model is this much surer that there is nothing to add."""

    # Rescoring by the code after the cursor.
    suffix_tokens: int = 24

    # The project cache.
    cache_boost: float = 5.0
    """How strongly the cache raises a token that it has seen in this context."""
    cache_width: int = 4
    cache_escape: float = 0.25
    """Without a model, the part of the cache's leftover probability that counts against it."""

    # Speculative decoding: the model checks a guess at the next few tokens in one step.
    cache_draft_tokens: int = 5
    least_cache_draft: float = 0.05
    candidate_draft_tokens: int = 10
    least_candidate_draft: float = 0.3
    """The probability from which another provider's candidate is used as the guess."""


DECODING = DecodingConfig()
