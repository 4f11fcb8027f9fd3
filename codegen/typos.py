"""Tells a slip of the fingers from another word.

Closeness alone can't: `sinc`, `cot`, `elu`, `gamma` and `log3` are each one letter from a function
that means something else. Such families are made by changing a digit, a short word's letter, or
either end of a name. So only the edits that seldom make a new name count as slips.
"""

import re
from collections.abc import Iterable

# The shorter a word, the likelier it is that an edit makes another.
_SHORT = 3  # `glu` is not `gelu`
_LONG = 7  # `insert` is not `invert`


def _words(name: str) -> list[str]:
    return re.findall(r"\d+|[^\W\d_]+", name.lower())


def _extra_letter(longer: str, shorter: str) -> str | None:
    """The letter that only one has. It is never the first, since `gamma` is not `lgamma`."""
    places = (k for k in range(1, len(longer)) if longer[:k] + longer[k + 1 :] == shorter)
    return next((longer[k] for k in places if longer[: k + 1] != longer[0] * 2), None)


def _is_slip(written: str, word: str) -> bool:
    """Whether one edit of a kind that keeps the meaning turns `word` into `written`."""
    if not (written + word).isalpha() or min(len(written), len(word)) < _SHORT:
        return False
    if len(written) == len(word) - 1:  # to leave out a vowel is to abbreviate
        missing = _extra_letter(word, written)
        may_lack_a_vowel = len(written) > _SHORT or word.startswith(written)
        return missing is not None and (may_lack_a_vowel or missing not in "aeiou")
    if len(written) == len(word) + 1 and (extra := _extra_letter(written, word)):
        is_doubled = written.count(extra * 2) > word.count(extra * 2)
        is_plural = written == word + "s" and len(word) > _SHORT
        return is_doubled or is_plural or (len(word) >= _LONG and written[:-1] != word)
    if len(written) != len(word):
        return False
    match [k for k in range(len(word)) if written[k] != word[k]]:
        case [k]:
            return len(word) >= _LONG and k > 0
        case [j, k]:
            return k == j + 1 and written[j] + written[k] == word[k] + word[j]
    return False


def _has_one_slip(written: list[str], words: list[str]) -> bool:
    """Word by word, so that `logical_nor` is as far from `logical_not` as `nor` is from `not`."""
    if len(written) != len(words):
        return False
    differing = [pair for pair in zip(written, words, strict=True) if pair[0] != pair[1]]
    return len(differing) == 1 and _is_slip(*differing[0])


def intended_name(name: str, known: Iterable[str]) -> str | None:
    """The known name of which this is a misspelling, if there is exactly one."""
    written = _words(name)
    letters = "".join(written)
    if len(letters) < 2:  # in a formula `t` and `T` are different things
        return None
    choices = {choice: _words(choice) for choice in known if choice != name}
    found = [choice for choice, words in choices.items() if "".join(words) == letters]
    if not found:
        found = [choice for choice, words in choices.items() if _has_one_slip(written, words)]
        # `sig` could be the start of `sigmoid` as well as of `sign`, and `exp1` is a kind of `exp`.
        stem = written[0] if letters[-1].isdigit() else letters
        begun = [choice for choice, words in choices.items() if "".join(words).startswith(stem)]
        if found and len(stem) <= _SHORT and set(begun) - set(found):
            return None
    return found[0] if len(found) == 1 else None
