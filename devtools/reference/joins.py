"""Promotes the variables where paths join."""

from collections.abc import Callable, Mapping

from opsmith.devtools.reference import terms
from opsmith.devtools.reference.terms import Frame, Term
from opsmith.devtools.reference.types import Type, joined

Variables = Mapping[str, Type]


def joined_variables(*paths: Variables) -> dict[str, Type]:
    names = dict.fromkeys(name for path in paths for name in path)
    return {name: joined(path[name] for path in paths if name in path) for name in names}


class Join:
    """A place that several paths reach, such as the end of an `if` or the start of an iteration."""

    def __init__(self) -> None:
        self.paths: list[Variables] = []
        self._conversions: list[dict[str, Term]] = []

    def arrive(self, types: Variables) -> Callable[[Frame], None]:
        """What converts the variables of one path, once `settle` has said to which types."""
        conversions: dict[str, Term] = {}
        self.paths.append(dict(types))
        self._conversions.append(conversions)

        def run(frame: Frame) -> None:
            for name in conversions.keys() & frame.values.keys():
                frame.values[name] = conversions[name].run(frame)

        return run

    def settle(self, types: Variables) -> None:
        for path, conversions in zip(self.paths, self._conversions):
            for name, type in path.items():
                if type.dtype is not types[name].dtype:
                    conversions[name] = terms.converted(terms.variable(name, type), types[name])
