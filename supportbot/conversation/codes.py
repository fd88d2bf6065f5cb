"""Why a conversation went to a person, a consult failed or a move was refused: a code beside each sentence."""

import re
from typing import Literal

Code = Literal[
    "asked_for_person",
    "not_understood",
    "value_not_given",
    "verification_failed",
    "customer_mismatch",
    "undo_wanted",
    "over_limit",
    "action_failed",
    "outcome_unknown",
    "flow_step",
    "no_steps",
    "flows_edited",
    "flows_mistake",
    "model_decided",
    "taken_over",
    "internal_fault",
    "crashed",
    "declined",
    "timed_out",
    "needs_claude",
    "model_resting",
    "secret_lost",
    "refused",
]

# Format 1 of the database stored a sentence and no code. These patterns match its sentences, so they never change.
_FORMAT_1: dict[Code, str] = {
    "asked_for_person": "the customer asked for a person",
    "not_understood": "the bot could not understand",
    "verification_failed": "verification failed|the customer (is not signed in|could not give the verification code)",
    "value_not_given": "the customer could not give",
    "customer_mismatch": "the host application named",
    "undo_wanted": "the customer wants a change undone",
    "over_limit": r"\S+ is not allowed here",
    "action_failed": r"\S+ failed: ",
    "outcome_unknown": r"the outcome of |\S+ has already run with these values, and",
    "no_steps": "there are no steps",
    "flows_edited": "the steps of ",
    "flows_mistake": "a mistake in the flows",
    "taken_over": "taken over by ",
    "internal_fault": "an internal fault",
    "declined": "it was declined",
    "timed_out": "it timed out",
    "needs_claude": "(.*: )?it needs Claude$",
    "model_resting": "the model is left alone",
    "secret_lost": "a secret input is no longer held",
    "refused": "a move was refused",
}


def of_format_1(sentence: str, otherwise: Code = "refused") -> Code:
    return next((code for code, words in _FORMAT_1.items() if re.match(words, sentence)), otherwise)
