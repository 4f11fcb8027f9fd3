"""How a failure of the C toolchain is reported."""


class BuildError(RuntimeError):
    """A library could not be compiled, linked or stored."""


class LoadError(BuildError, ImportError):
    """A library was built, but the dynamic loader refused it."""


class ToolError(BuildError):
    """The compiler or the linker refused its input. `output` is all that it printed."""

    def __init__(self, message: str, output: str) -> None:
        super().__init__(message, output)
        self.message, self.output = message, output

    def __str__(self) -> str:
        return self.message
