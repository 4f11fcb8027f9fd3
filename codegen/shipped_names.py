"""The names that a shipped library can't have, because it would hide a module or a header."""

import re
import sys

from .errors import DeclarationError, Location
from .model import Library

# Those of C and POSIX, and the ones that they or the runtime include in turn.
_C_HEADER = re.compile(
    r"assert|complex|ctype|errno|fenv|float|inttypes|iso646|limits|locale|math|setjmp|signal"
    r"|std(align|arg|atomic|bit|bool|ckdint|def|int|io|lib|noreturn)|string|tgmath|threads|time"
    r"|uchar|wchar|wctype|aio|cpio|dirent|dlfcn|fcntl|fmtmsg|fnmatch|ftw|glob|grp|iconv|langinfo"
    r"|libgen|libintl|monetary|mqueue|ndbm|netdb|nl_types|poll|pthread|pwd|regex|sched|search"
    r"|semaphore|spawn|strings|syslog|tar|termios|ulimit|unistd|utime|utmpx|wordexp"
    r"|alloca|arm_neon|cpuid|endian|features|malloc|memory|\w+intrin"
)


def check_shipped_name(library: Library) -> None:
    name = library.name
    if name in sys.stdlib_module_names:
        hidden = f"Python's standard module '{name}'"
    elif _C_HEADER.fullmatch(name):
        hidden = f"the standard C header <{name}.h>"
    else:
        return
    cause = f"a library called '{name}' would hide {hidden}"
    raise DeclarationError(_place_of_name(library), cause, f"write 'library: {name}_ops'")


def _place_of_name(library: Library) -> Location:
    """The first line, if the name comes from the file's."""
    for number, line in enumerate(library.text.splitlines(), 1):
        if key := re.match(r"library\s*:\s*", line):
            return Location(library.file, number, key.end() + 1, line)
    return Location(library.file, 1, 1)
