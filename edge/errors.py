"""What the product says when something is wrong."""

from dataclasses import dataclass


class SkinreadError(Exception):
    """A refusal that the user can mend. The message names the cause and what to do next."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(code, message)
        self.code = code
        self.message = message

    def __str__(self) -> str:
        return self.message


@dataclass(frozen=True)
class Notice:
    """A coded warning: the result stands, and the message says what to check or how to retake."""

    code: str
    message: str
