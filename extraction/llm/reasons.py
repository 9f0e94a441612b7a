"""Why a language model gave no usable answer."""

from runtime.reasons import define

MODEL_LOOPED_TWICE = define("model_looped_twice", "the model repeated itself in a loop, also when asked again")
MODEL_ANSWER_NOT_THE_FORM = define(
    "model_answer_not_the_form", "the model answered with JSON that is not the form, also when asked again"
)
