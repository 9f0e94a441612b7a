from typing import Annotated, Literal

from pydantic import BaseModel, Field

from prompts.fields import Date, Duration, Name, NonBlocking


class Contract(BaseModel):
    """An agreement between named parties."""

    effective_date: Date | None = Field(None, description="Date from which the agreement applies")
    jurisdiction: str | None = Field(None, description="The state or country whose law governs it, by name alone")
    parties: list[Name] = Field([], description="Each company or person that enters into it")
    term: Duration | None = Field(None, description="How long the agreement runs")
    term_start: Annotated[Date | None, NonBlocking] = Field(
        None, description="First day of the term, if the agreement names one"
    )
    end_date: Annotated[Date | None, NonBlocking] = Field(None, description="Last day of the first term")
    renewal_term: Annotated[Duration | None, NonBlocking] = Field(None, description="How long each renewal runs")
    notice_period: Annotated[Duration | None, NonBlocking] = Field(
        None, description="The notice that stops a renewal, or ends an agreement with no fixed end"
    )
    notice_to: Annotated[Literal["month_end", "quarter_end", "half_year_end", "year_end"] | None, NonBlocking] = Field(
        None, description="The calendar day to which notice must be given, if there is one"
    )
    cancel_by: Date | None = Field(None, description="Last day on which notice can arrive for the first possible end")
