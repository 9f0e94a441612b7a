from pydantic import BaseModel, Field

from prompts.fields import Date, Duration, Name


class Contract(BaseModel):
    """An agreement between named parties."""

    effective_date: Date | None = Field(None, description="Date from which the agreement applies")
    jurisdiction: str | None = Field(None, description="The state or country whose law governs it, by name alone")
    parties: list[Name] = Field([], description="Each company or person that enters into it")
    term: Duration | None = Field(None, description="How long the agreement runs")
