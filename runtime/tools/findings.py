"""What one check of `opsmith test` has to say."""

from dataclasses import dataclass, field


@dataclass
class Finding:
    summary: str
    has_failed: bool = False
    details: list[str] = field(default_factory=list)

    def fail(self, detail: str) -> None:
        """Only the first failure is told, since the rest most often have its cause."""
        if not self.has_failed:
            self.details.insert(0, detail)
        self.has_failed = True
