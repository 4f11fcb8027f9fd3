"""C names for a user's names, which may be keywords of C or hold any letter."""

import re
from collections.abc import Iterable

from ..model import Library

# Keywords of C and C++, and the lower-case macros of their usual headers.
_RESERVED = re.compile(
    r"alignas|alignof|and_eq|asm|auto|bitand|bitor|bool|case|catch|char|compl|complex|concept|const"
    r"|consteval|constexpr|constinit|decltype|default|delete|do|double|enum|errno|explicit|export"
    r"|extern|false|float|friend|goto|i386|imaginary|inline|int|linux|long|mutable|namespace|new"
    r"|noexcept|noreturn|not_eq|nullptr|operator|or_eq|private|protected|public|register|requires"
    r"|restrict|short|signed|sizeof|static|static_assert|stderr|stdin|stdout|struct|switch|template"
    r"|this|thread_local|throw|true|typedef|typeid|typename|typeof|union|unix|unsigned|using"
    r"|virtual|void|volatile|xor|xor_eq|co_(await|return|yield)|\w+_cast|\w+_t"
    r"|I|[A-Z][A-Z0-9_]+|PRI\w+|SCN\w+"
)


def ascii_name(name: str) -> str:
    """cffi's parser, unlike the compilers, takes only ASCII."""
    return re.sub(r"[^\x00-\x7f]", lambda letter: f"u{ord(letter[0]):04x}", name)


def prefix(library: Library) -> str:
    return ascii_name(library.name)


def internal_symbol(library: Library, role: str) -> str:
    """A name that no flat function has, since those end in a dtype."""
    return f"{prefix(library)}_opsmith_{role}"


def argument_names(names: Iterable[str], library: Library) -> list[str]:
    """Distinct names that are safe in a header, and as near to the given ones as can be."""
    chosen: list[str] = []
    for name in map(ascii_name, names):
        if name.startswith(("_", "opsmith_", f"{prefix(library)}_")):
            name = f"arg_{name}"
        elif _RESERVED.fullmatch(name):
            name += "_"
        while name in chosen:
            name += "_"
        chosen.append(name)
    return chosen
