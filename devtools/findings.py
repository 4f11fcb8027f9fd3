"""What one check of `opsmith test` has to say."""

from dataclasses import dataclass, field


@dataclass
class Finding:
    summary: str
    has_failed: bool = False
    details: list[str] = field(default_factory=list)
    applies: bool = True  # False if there is nothing to check, as with the gradient of integers

    @property
    def verdict(self) -> str:
        return "FAIL" if self.has_failed else "ok" if self.applies else "none"

    def fail(self, detail: str) -> None:
        """Only the first failure is told, since the rest most often have its cause."""
        if not self.has_failed:
            self.details.insert(0, detail)
        self.has_failed = True


def not_checked(reason: str, advice: str = "add `examples` with valid inputs") -> Finding:
    return Finding(f"not checked: {reason}", has_failed=True, details=[advice])
