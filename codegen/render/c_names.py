"""C names for a user's names, which may be keywords of C or hold any letter."""

import re
from collections.abc import Iterable

from ..model import Library

_C_KEYWORD = re.compile(
    r"alignas|alignof|asm|auto|bool|break|case|char|const|constexpr|continue|default|do|double|else"
    r"|enum|extern|false|float|for|goto|if|inline|int|long|nullptr|register|restrict|return|short"
    r"|signed|sizeof|static|static_assert|struct|switch|thread_local|true|typedef|typeof"
    r"|typeof_unqual|union|unsigned|void|volatile|while|_(Bool|Complex)|__(real|imag)__"
)
# Types and macros of the compilers and the usual headers. None ends in an underscore.
_C_LIBRARY = re.compile(
    r"alloca|complex|errno|i386|imaginary|linux|main|math_errhandling|noreturn|offsetof|stderr"
    r"|stdin|stdout|unix|\w+_t|I|[A-Z][A-Z0-9_]*[A-Z0-9]|([A-Z]_|PRI|SCN)\w*[^_]"
)
# A library's header is also read as C++.
_CPP_KEYWORD = re.compile(
    r"and_eq|bitand|bitor|catch|compl|concept|consteval|constinit|decltype|delete|explicit|export"
    r"|friend|mutable|namespace|new|noexcept|not_eq|operator|or_eq|private|protected|public"
    r"|requires|template|this|throw|typeid|typename|using|virtual|xor|xor_eq"
    r"|co_(await|return|yield)|\w+_cast"
)


def is_keyword(name: str) -> bool:
    return bool(_C_KEYWORD.fullmatch(name))


def is_reserved(name: str) -> bool:
    """Whether C may have a meaning for it. If it starts with a letter, a final '_' frees it."""
    return is_keyword(name) or bool(_C_LIBRARY.fullmatch(name))


def ascii_name(name: str) -> str:
    """cffi's parser, unlike the compilers, takes only ASCII."""
    return re.sub(r"[^\x00-\x7f]", lambda letter: f"u{ord(letter[0]):04x}", name)


def prefix(library: Library) -> str:
    return ascii_name(library.name)


def internal_symbol(library: Library, role: str) -> str:
    """A name that no flat function has, since those end in a dtype."""
    return f"{prefix(library)}_opsmith_{role}"


def variant_symbol(library: Library, variant: str, op: str) -> str:
    """For an op's gradient or shortcut. It starts unlike any op's own `internal_symbol`."""
    return f"{prefix(library)}_{variant}_opsmith_{op}"


def argument_names(names: Iterable[str], library: Library) -> list[str]:
    """Distinct names that are safe in a header, and as near to the given ones as can be."""
    chosen: list[str] = []
    for name in (re.sub(r"^(?=\d)|\W+", "_", ascii_name(name)) for name in names):
        if name.startswith(("_", "opsmith_", "OPSMITH_", f"{prefix(library)}_")):
            name = f"arg_{name}"
        elif is_reserved(name) or _CPP_KEYWORD.fullmatch(name):
            name += "_"
        while name in chosen:
            name += "_"
        chosen.append(name)
    return chosen
