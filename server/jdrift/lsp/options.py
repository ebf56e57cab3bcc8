"""What a client may set. The table in docs/server.md is made from this."""

from pydantic import BaseModel, ConfigDict, Field, ValidationError
from pydantic.alias_generators import to_camel

from jdrift.completion.request import TIME_BUDGET_MS
from jdrift.storage import first_problem


class Options(BaseModel):
    model_config = ConfigDict(frozen=True, alias_generator=to_camel)

    monitoring: bool = Field(default=True, description="Whether anything is recorded")
    shadow_scoring: bool = Field(
        default=True, description="Whether the model is [scored](monitoring.md) on what is saved"
    )
    time_budget_ms: float = Field(
        default=TIME_BUDGET_MS,
        gt=0,
        description="How long an automatic request may [write for](speed.md)",
    )
    paused: bool = Field(default=False, description="Whether the server starts [paused](#pausing)")
    model_check: bool = Field(
        default=True,
        description="Whether an idle server [measures models](models.md#the-default-model), and asks once whether to download a better default",  # noqa: E501
    )


def read_options(given: object) -> tuple[Options, str | None]:
    """And what is wrong. One bad value costs only itself, lest it turn recording back on."""
    values = given if isinstance(given, dict) else {}  # Lua's empty table arrives as a list
    try:
        return Options.model_validate(values), None
    except ValidationError as error:
        wrong = {problem["loc"][0] for problem in error.errors()}
        sound = {name: value for name, value in values.items() if name not in wrong}
        return Options.model_validate(sound), f"jdrift ignores an option ({first_problem(error)})"
