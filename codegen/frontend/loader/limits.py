"""How large a declaration may be. Anything larger is refused before it costs time or memory."""

from ...errors import DeclarationError, Location

MAX_FILE_BYTES = 4 * 2**20
MAX_NESTING = 100
MAX_CHAIN = 1_000  # a long sum or `elif` ladder reads as flat, but is as deep a tree as any
MAX_NODES = 100_000
MAX_CONSTANT_ELEMENTS = 100_000
MAX_NAME_LENGTH = 100  # an op's name becomes a file's

# As in opsmith/abi.h.
MAX_DIMS = 64
MAX_OPERANDS = 64
MAX_PARAMETERS = 32
MAX_SIZES = 64
MAX_ROW_LENGTH = 2**48


def too_deep(where: Location) -> DeclarationError:
    return DeclarationError(where, f"nesting is deeper than the limit of {MAX_NESTING} levels")


def too_long_a_chain(where: Location) -> DeclarationError:
    return DeclarationError(
        where,
        f"this nests too deeply: the limit is {MAX_NESTING} levels, "
        f"or {MAX_CHAIN:,} along a chain of operators or branches",
        "split it into several statements",
    )


def too_many_nodes(where: Location, subject: str) -> DeclarationError:
    return DeclarationError(where, f"{subject} past the limit of {MAX_NODES:,} nodes")
