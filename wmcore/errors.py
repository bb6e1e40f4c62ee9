"""The one error that users are meant to read."""


class WmlensError(Exception):
    """Something that the user can mend. Both parts are plain text and hold no key material."""

    def __init__(self, cause: str, cure: str) -> None:
        super().__init__(cause, cure)
        self.cause = cause
        """What is wrong, with no full stop."""
        self.cure = cure
        """What to do about it, as a sentence."""

    def __str__(self) -> str:
        return f"{self.cause}. {self.cure}"

    @property
    def sentences(self) -> str:
        """For standing alone, where the cause must start with a capital."""
        return str(self)[:1].upper() + str(self)[1:]
