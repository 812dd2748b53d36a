"""Names that a provider accepts, for names that it does not."""

import hashlib
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

_DIGEST_LENGTH = 8
_COMPARISONS = {"<": "_lt", "<=": "_lte", ">": "_gt", ">=": "_gte"}


@dataclass(frozen=True, slots=True)
class NameRule:
    """ASCII letters and digits, and the `symbols` besides. Every rule allows `_`."""

    symbols: str
    max_length: int
    starts_with_letter: bool = False  # or with an underscore

    def fault(self, name: str) -> str | None:
        """Say how a name breaks this rule, in words that fit any such name."""
        if not name:
            return "is empty"
        if re.search(self._others, name):
            return f"holds a character other than letters, digits and {' '.join(self.symbols)}"
        if self.starts_with_letter and not (name[0].isalpha() or name[0] == "_"):
            return "does not start with a letter or _"
        if len(name) > self.max_length:
            return f"is longer than {self.max_length} characters"
        return None

    def assign(self, names: Iterable[str]) -> dict[str, str]:
        """Give each name a distinct accepted one. A name that is accepted stays as it is."""
        spelt = {name: self._spelt(name) if self.fault(name) else name for name in names}
        uses = Counter(spelt.values())
        taken = set(uses)
        for name, spelling in sorted(spelt.items()):
            if (spelling != name and uses[spelling] > 1) or self.fault(spelling):
                spelt[name] = self._with_digest(name, spelling, taken)
                taken.add(spelt[name])
        return spelt

    @property
    def _others(self) -> str:
        return f"[^A-Za-z0-9{re.escape(self.symbols)}]+"

    def _spelt(self, name: str) -> str:
        letters = unicodedata.normalize("NFKD", name)
        plain = "".join(letter for letter in letters if not unicodedata.combining(letter))
        # `date<` and `date>` would otherwise differ only in a digest, which tells a model nothing.
        plain = re.sub(r"[<>]=?$", lambda match: _COMPARISONS[match.group()], plain)
        spelling = re.sub(self._others, "_", plain).strip("_")
        needs_start = self.starts_with_letter and not spelling[:1].isalpha()
        return f"_{spelling}" if needs_start else spelling

    def _with_digest(self, name: str, spelling: str, taken: set[str]) -> str:
        stem = spelling[: self.max_length - _DIGEST_LENGTH - 1]
        seed = name.encode(errors="backslashreplace")
        while (result := f"{stem}_{hashlib.sha256(seed).hexdigest()[:_DIGEST_LENGTH]}") in taken:
            seed += b"+"
        return result
