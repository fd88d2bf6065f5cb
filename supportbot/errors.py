"""Errors whose message is written for whoever has to put the cause right."""


class SupportbotError(Exception):
    """Bad input, bad config or a store that can't be used."""

    code = "bad_input"

    def __reduce__(self) -> tuple[object, ...]:
        """So that it can come back from a worker process, whatever its constructor takes."""
        return Exception.__new__, (type(self), *self.args), vars(self)


class ConfigError(SupportbotError):
    """The flows have mistakes. `problems` lists them all, each as `file:line: what is wrong`."""

    code = "bad_config"

    def __init__(self, *problems: str) -> None:
        super().__init__("\n".join(problems))
        self.problems = problems


class StoreError(SupportbotError):
    """The database can't be read or written. What it held before is intact."""

    code = "store_unavailable"


class MessageRefused(SupportbotError):
    """A message was not taken, and changed nothing."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(message)
        self.code = code


class UnknownConversation(SupportbotError):
    code = "unknown_conversation"

    def __init__(self, conversation: str) -> None:
        super().__init__(f"This bot has no stored conversation '{conversation}'. `supportbot log` lists them.")


class Claimed(SupportbotError):
    """Another staff member has the conversation. `staff` says who."""

    code = "claimed"

    def __init__(self, staff: str) -> None:
        super().__init__(f"{staff} has claimed this conversation.")
        self.staff = staff


class MissingExtra(SupportbotError):
    def __init__(self, what: str, extra: str) -> None:
        # With -e, or pip would put a copy in the place of a checkout's own code.
        super().__init__(f"{what} needs an extra. In supportbot's folder, run: pip install -e '.[{extra}]'")


class Declined(Exception):
    """Raise this in an action that has had no effect. The customer is told the reason given."""
