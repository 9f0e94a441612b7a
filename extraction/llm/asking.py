"""Asks the model, checks its reply, and asks again about less text when the text or the reply does not fit."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from typing import TypeVar

from pydantic import ValidationError

from documents.appliances.protocol import Failure, Json
from documents.appliances.reasons import MODEL_CUT_OFF
from documents.appliances.served.fleet import Connection
from documents.appliances.served.guards import loops
from extraction.llm import form, prompt, reasons
from extraction.llm.assembly import Answered
from extraction.llm.excerpts import LEAD_IN, Excerpt, estimate
from prompts.catalog import Schema

# All in tokens.
TEMPLATE = 200  # For the chat template, and a correction.
PER_ANSWER = 40
PER_CELL = 20
MOST_REPLY = 16384
SMALLEST_PART = 300
OPENING = 1500  # How much of a document shows its type.

PARTS_AT_ONCE = 32
# Ends a loop after a thousand tokens or more. A shorter run of repeats may be what the page says.
LOOP_BRAKE = {"min_pattern_size": 16, "max_pattern_size": 256, "min_count": 64}

Result = TypeVar("Result")


def _body(instructions: str, question: str, json_schema: Json) -> Json:
    form_format = {"name": "form", "strict": True, "schema": json_schema}
    return {
        "messages": [{"role": "system", "content": instructions}, {"role": "user", "content": question}],
        "response_format": {"type": "json_schema", "json_schema": form_format},
        "repetition_detection": LOOP_BRAKE,
        "chat_template_kwargs": {"enable_thinking": False},
    }


# The request that tests a failed server. It has a JSON Schema, since a server may fail only on those.
HARMLESS = _body(prompt.detection([]), "<document></document>", form.choice_schema([prompt.NO_TYPE]))


class CutOff(Failure):
    def __init__(self) -> None:
        super().__init__("output", MODEL_CUT_OFF)


class Interview:
    """Asks the model about one document: its type, and then its fields."""

    def __init__(self, connection: Connection, document: Excerpt) -> None:
        self._connection, self._document = connection, document
        self._context = connection.server.context
        self._scale = 1.0  # The server's tokens for each that we estimate.

    def choose_type(self, schemas: list[Schema]) -> tuple[str | None, float]:
        names = [*(schema.name for schema in schemas), prompt.NO_TYPE]
        opening = self._document.split(min(OPENING, self._context / 4))[0]
        read = partial(form.read_choice, names)
        name, confidence = self._ask(prompt.detection(schemas), opening, form.choice_schema(names), read, lambda _: [])
        return None if name == prompt.NO_TYPE else name, confidence

    def fill_in(self, schema: Schema) -> list[Answered]:
        instructions = prompt.instructions(schema)
        columns = max((len(spec.columns) for spec in schema.fields.values() if spec.many), default=0)
        document = replace(self._document, per_row=PER_CELL * columns)
        if document.cost > self._room(schema, instructions):
            sample = instructions + self._document.split(self._context)[0].text
            self._scale = (self._connection.server.count(sample) or estimate(sample)) / estimate(sample)
        room = max(self._room(schema, instructions), SMALLEST_PART)
        parts = document.split(min(room, MOST_REPLY * 0.75) if columns else room)
        threads = ThreadPoolExecutor(PARTS_AT_ONCE)
        try:
            return [one for some in threads.map(partial(self._fill_in, schema, instructions), parts) for one in some]
        finally:
            threads.shutdown(cancel_futures=True)

    def _room(self, schema: Schema, instructions: str) -> float:
        """Return how many tokens one part of the document may cost, with a tenth to spare."""
        fixed = self._scale * (estimate(instructions) + LEAD_IN) + TEMPLATE + PER_ANSWER * len(schema.fields)
        return 0.9 * (self._context - fixed) / self._scale

    def _fill_in(self, schema: Schema, instructions: str, part: Excerpt) -> list[Answered]:
        read, errors = partial(form.read, schema), partial(form.type_errors, schema)
        try:
            answers = self._ask(instructions, part, form.json_schema(schema, part.most_items), read, errors)
            ended = {name for name, rows in answers.items() if len(rows) == part.most_items}
            return [Answered(part.pages, answers, frozenset(ended))]
        except Failure as failure:
            too_much = isinstance(failure, CutOff) or failure.kind == "too_long"
            if not too_much or part.cost < 2 * SMALLEST_PART or len(part.lines) == 1:
                raise
        return [one for half in part.split(part.cost * 0.6) for one in self._fill_in(schema, instructions, half)]

    def _ask(
        self,
        instructions: str,
        part: Excerpt,
        json_schema: Json,
        read: Callable[[str], Result],
        type_errors: Callable[[Result], list[str]],
    ) -> Result:
        """Ask the model, and once more with the errors if its reply is faulty.

        A second reply that fits the form but has an ill-formed value is kept: that value alone is then doubted.
        """
        errors: list[str] = []
        for is_last in (False, True):
            text = self._reply(instructions, part.text + (prompt.correction(errors) if errors else ""), json_schema)
            if text is None:
                errors = ["it repeated itself without end"]
                continue
            try:
                result = read(text)
            except ValidationError as invalid:
                errors = [
                    f"{'.'.join(map(str, error['loc'])) or 'answer'}: {error['msg']}" for error in invalid.errors()
                ]
                continue
            if is_last or not (errors := type_errors(result)):
                return result
        raise Failure("output", reasons.MODEL_LOOPED_TWICE if text is None else reasons.MODEL_ANSWER_NOT_THE_FORM)

    def _reply(self, instructions: str, question: str, json_schema: Json) -> str | None:
        """Return the model's reply, or None if it ran in a loop. Raise `CutOff` if it was cut off."""
        room = self._context - round(self._scale * estimate(instructions + question))
        # A server shortens this to what is left, so an estimate that errs costs nothing.
        limit = {"max_tokens": min(max(room, self._context // 4), MOST_REPLY)}
        reply = self._connection.chat(_body(instructions, question, json_schema) | limit)
        if reply.finish == "stop":
            return reply.text
        if reply.finish == "repetition" or loops(reply.text):
            return None
        raise CutOff
