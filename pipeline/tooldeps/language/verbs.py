"""What each verb says that a tool does."""

from enum import StrEnum

from tooldeps.language.lexicon import (
    CREATE_VERBS,
    DELETE_VERBS,
    GET_VERBS,
    LIST_VERBS,
    UPDATE_VERBS,
    UPSERT_VERBS,
)


class Role(StrEnum):
    LIST = "list"
    GET = "get"
    CREATE = "create"
    UPSERT = "upsert"
    UPDATE = "update"
    DELETE = "delete"
    OTHER = "other"


READERS = (Role.LIST, Role.GET)

ROLES = {
    verb: role
    for verbs, role in (
        (UPDATE_VERBS, Role.UPDATE),
        (UPSERT_VERBS, Role.UPSERT),
        (CREATE_VERBS, Role.CREATE),
        (DELETE_VERBS, Role.DELETE),
        (GET_VERBS, Role.GET),
        (LIST_VERBS, Role.LIST),
    )
    for verb in verbs
}
HTTP_WORDS = frozenset({"get", "post", "put", "patch", "delete"})


def is_verb(word: str) -> bool:
    return word in ROLES
