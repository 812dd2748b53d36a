"""Finding, in a description, the statement that a call changes something.

A read's description often mentions writes ("use it before deleting", "lists closed tickets"), so
a verb counts only where the call itself does the thing, in whichever grammatical form.
"""

import re
from collections.abc import Iterator
from functools import lru_cache

from tooldeps.language.lexicon import DELETE_VERBS, PLAIN_VERBS, READ_VERBS, word_set
from tooldeps.language.sentences import split_sentences, without_tags

# Rarely nouns, so they say what a call does even on a GET or beside a read-only hint.
ACTS = (PLAIN_VERBS - READ_VERBS) | word_set("""
    login logout signin signout logoff authorize callback confirm verify activate deactivate
    shutdown restart reboot reload reset refresh flush purge clear execute start stop kill
    cancel abort sync rebuild reindex migrate upgrade subscribe unsubscribe consume pop dequeue
    ack acknowledge regenerate rotate revoke send approve reject accept quit pause resume retry
    erase wipe terminate mark
""")
# Verbs that change stored state whatever their object is.
CHANGING_VERBS = (DELETE_VERBS - {"empty", "rm", "del"}) | word_set("""
    mark flag update modify change alter edit overwrite replace rename move create insert save
    write persist store record reset increment decrement consume acknowledge ack dequeue pop drain
    flush claim reserve lease lock unlock invalidate expire rotate regenerate renew close reopen
    publish unpublish send notify trigger start stop restart launch charge deduct assign unassign
    enable disable activate deactivate subscribe unsubscribe dismiss approve reject advance set
    upload install commit submit register toggle burn redeem email spend
    unpin unstar unfollow unlink unarchive
""")
CHANGES = ACTS | CHANGING_VERBS
# These prove nothing, but a text that opens with one does not speak against a read.
NEUTRAL_VERBS = word_set("""
    give output report tell answer identify determine evaluate predict suggest recommend produce
    generate locate resolve convert parse render filter pull grab request test load contain
    include represent decode translate recognize indicate expose help require
""")
# What a read may do with its result: "gets the rows and sorts them".
ON_RESULTS = NEUTRAL_VERBS - {"request", "pull"} | word_set("""
    return list get fetch retrieve read show display present print sort order rank
    group format summarize summarise analyze analyse compare count check
    validate verify describe explain provide yield stream use pass find search view
    inspect extract match map combine merge join aggregate transform process
    organize categorize classify score review paginate treat call reference
    deliver serve wrap turn split truncate highlight follow query
    of in on to for from with by about between among within without under around into at over
    if when whether how what where who why that which whom
    all both each be is are was has have do
    and or but then so as because unless until after before while since make let keep leave need
    want support allow accept cover collect preserve prevent avoid skip
    handle offer calculate compute download mean respect
    ignore omit exclude perform access detect select gather take
""")
_IRREGULAR = {
    "sent": "send",
    "spent": "spend",
    "written": "write",
    "overwritten": "overwrite",
    "burnt": "burn",
}
_IRREGULAR |= dict.fromkeys(("empties", "emptied", "emptying"), "clear")  # `empty` is an adjective
_LONGEST = 3000  # characters that are read

_WORD = re.compile("[a-z]+")
_ADVERB = r"(?:(?:\w+ly|also|then|now|always|thereby|first|thus) )*"
_OBJECT = r"(?= (?:it|them|the|an?|its|their|this|that|these|those|each|every|all|any|your|one)\b)"
_FETCHED = "(?:read|viewed|fetched|retrieved|opened|accessed|downloaded)"
_PLURALS = (
    "(?:change|update|edit|record|store|set|flag|mark|lock|lease|claim|charge|trigger|commit|upload"
    "|install|move|start|stop|drop|ban|register|toggle|launche|expire)s"
)
_THE_CALL = (
    r"(?:it|this|(?:this|the|each|every|a) (?:tool|call|endpoint|request|operation|method|action))"
)
_OWN_ACT = re.compile(
    "|".join(
        [
            # "Marks it as read", "This also clears the flag", "Reading a message marks it"
            rf"(?:^\W*|\b(?:and|but|also|then|{_THE_CALL})\b,? |[,:(\u2014-] ?(?:which )?){_ADVERB}"
            rf"(\w+s)(?:{_OBJECT}|(?= \w+s\b))",
            r"\b(\w+s)(?= (?:it|them)\b)",
            # "Clears badge count", but not "Changes made today come first"
            rf"(?:^\W*|\b(?:then|also|{_THE_CALL}) ){_ADVERB}(?!{_PLURALS} |enables )"
            r"(\w+s)(?= (?!of |are |is )[a-z])",
            # "Marks unread items as read"
            r"\b(marks?|marking|flags)(?= (?:[\w'-]+ ){1,4}as )",
            rf"^\W*\w+ing (?:[\w'-]+ ){{1,6}}?{_ADVERB}(\w+s){_OBJECT}",
            # ", marking it as read", "while clearing the flag"
            rf"(?:[,(] ?|\b(?:while|thereby|effect of|also) ){_ADVERB}"
            rf"(?!enabling)(\w+ing){_OBJECT}",
            rf"\band {_ADVERB}(\w+ing)(?= (?:it|them)\b)",
            # "will delete the message", "may be removed"
            rf"\b(?:will|may|would|shall) {_ADVERB}(?:be|get) {_ADVERB}(\w+)",
            rf"\b(?:will|may|would|shall) {_ADVERB}(\w+)(?:{_OBJECT}|(?= [a-z]+s\b))",
            # "causes the alerts to be deleted", "(auto-acknowledged)"
            r"\bcaus\w+ (?:[\w'-]+ ){1,4}to (?:be )?(\w+)|\bauto-(\w+)(?! \w+s\b)",
            # "The message is marked as read"
            rf"\b(?:is|are|gets?|becomes?) {_ADVERB}(\w+ed|sent|spent|set|reset|written)\b",
        ]
    )
)
# In the opening sentence, whatever is joined to the first verb is done too.
_JOINED = re.compile(
    rf"(?:\b(?:and|or|then)\b|&|\+) {_ADVERB}([a-z]+)(?:{_OBJECT}|(?= as )|\W*$)"
    r"|\b(?:and|then) (?:also|automatically|permanently|immediately) ([a-z]+)"
    r"|\bby (\w+ing)(?= (?:it|them|the|an?|all)\b)"
)
_DONE_TO_IT = re.compile(rf"(?:\b(?:and|then)|,) {_ADVERB}([a-z]+)(?= (?:it|them)\b)")
# "Each call uses up a number", "Calling this retires the code"
_DONE_BY_THE_CALL = re.compile(
    rf"^\W*(?:(?:calling|reading|fetching|viewing) (?:this|it)|(?:each|every) (?:call|read|fetch)"
    rf"|this(?: call)?|doing so|also) {_ADVERB}([a-z]+s(?: up)?){_OBJECT}"
    r"|^\W*([a-z]+s)(?= (?:it|them)\b)"
)
# These say that a call has consequences, whatever the verb is.
_CONSEQUENCE = re.compile(
    r"\b(?:side[- ]effects?\b|destructive\b|irreversibl|cannot be undone|self-destruct"
    r"|(?:results? in|causes?|leads? to|triggers?) (?:\w+ ){0,2}(?:removal|deletion|loss)\b"
    rf"|(?:only (?:be )?{_FETCHED} once|{_FETCHED} (?:only|just|exactly) once)\b(?! (?:the|it|a))"
    r"|(?:counts?|considered|treated) (?:as )?(?:read|reading|seen|confirmed|delivered)\b"
    r"|^checks? (?:an?|the) (?:\w+ ){0,2}(?:checkbox\b|(?:in|out|off)\W*$)|\binto a new\b"
    r"|tak(?:ing|es?|en) (?:\w+ ){0,2}off\b"
    # "and deletes" or "and marks", in the languages that catalogs most often use
    r"|(?:und|et|y|e) (?:l[eao]s? )?(?:löscht|markiert|supprime|marque|elimina|borra|marca)\b)"
    r"|[并後后](?:将|會|会|自动|即).{0,8}(?:删除|刪除|清除|清空|标记)|并(?:删除|清除|清空|标记)"
)
# A sentence about what becomes of a thing once it was read.
_AFTERWARDS = re.compile(
    r"\b(?:(?:once|after|upon|as soon as) "
    r"(?:(?:it|this|they) (?:is|are|has been|have been) |being )?"
    rf"(?:{_FETCHED}|called|reading|viewing|retrieval)(?:[,.]|$)"
    r"|after (?:the|this|each) (?:call|read|fetch)\b|on first (?:use|read|view|access)\b"
    r"|becomes? (?:read|seen|invalid|unavailable)\b|afterwards\b)"
    rf"|^{_FETCHED} \w+ (?:go|goes|moves?|leaves?|disappears?|vanish\w*)\b"
    r"|(?:\bnot|n't|\bnever) (?:be )?(?:returned|shown|delivered|appear|read|retrieved) again\b"
)
_NEXT_STEP = re.compile(r"(?:^\W*|, |\b(?:then|and) )(?:use|call|pass|run)\b|\byou\b")
# "Sends a request to the help desk and returns the tickets" says how it reads.
_TRANSPORT = re.compile(
    r"\bsend(?:s|ing)? (?:an?|the|one) (?:\w+ ){0,2}(?:request|query)\b"
    r"(?=.*\b(?:return|retriev|fetch|get|list))|\bsend(?:s|ing)? a get request"
)
# What follows these is denied, is a condition, or is about another tool.
_NOT_ASSERTED = re.compile(
    r"\b(?:not?|non|never|without|nothing|none|neither|nor|\w+n't|free|if|whether|when|unless"
    r"|that|who|whose|where|what|how|before|until|instead|use|see|call \w+_\w+)\b"
    r"|(?<!, )\bwhich\b"
)
_CLAUSE = re.compile(
    r"\bbut\b|\bhowever\b|[:\u2014]| - |\b(?:as|because|since)(?= (?:it|this|they)\b)"
)
# In "does not return attachments and marks the messages", the denial ends at "and".
_DENIAL = re.compile(r"\bdoes(?: not|n't) .*?(?= and \w+s )")
_OPENING_CONDITION = re.compile(r"^\W*(?:when|if|once|after|unless)\b[^,]*,|\bnote that\b")
# Of these, the passive describes the data and not the call: "the limit is set to ten".
_DESCRIBING = word_set("""
    set store record create update change modify send start stop enable disable assign publish
    register install write save replace submit trigger launch close approve commit upload
""")
_WITH_TIME = re.compile(r"\b(?:future|deprecated|sunset|version|(?:hour|day|week|month|year)s?)\b")
_AN_OLDER_TOOL = re.compile(r" the (?:deprecated|legacy|older|former) ")
_WITH_THE_CALL = re.compile(
    r"\b(?:after|once|upon|on|when|as) (?:\w+ ){0,3}"
    r"(?:read|reading|fetch\w*|retriev\w+|return\w*|call\w*|view\w*|access\w*|open\w*|deliver\w*)\b"
    r""
    r"|\ba new \w+ (?:is|will be)\b|\bas a result\b|\bto (?:you|the caller)\b"
    r"|\bby this\b|\b(?:to|as) \W?(?:read|seen|viewed|opened)\b"
)


@lru_cache(1 << 14)
def _may_change(word: str) -> bool:
    return not CHANGING_VERBS.isdisjoint(stems(word))


def stems(word: str) -> set[str]:
    """The verbs that a word may be a form of."""
    found = {word, _IRREGULAR.get(word, word)}
    for ending in ("s", "es", "ed", "ing", "ies", "ied"):
        if word.endswith(ending) and len(stem := word[: -len(ending)]) > 1:
            found |= {stem + "y"} if ending[0:2] == "ie" else {stem, stem + "e"}
            found |= {stem[:-1]} if stem[-1] == stem[-2] else set()
    return found


def without_transport(sentence: str) -> str:
    return _TRANSPORT.sub("asks", sentence)


@lru_cache(1 << 12)
def stated_change(description: str) -> str:
    """The word by which a description says that the call changes something, or nothing."""
    text = without_tags(description[:_LONGEST])
    for number, sentence in enumerate(split_sentences(text)):
        plain = _OPENING_CONDITION.sub("", " ".join(sentence.lower().replace("*", "").split()))
        plain = _DENIAL.sub("", without_transport(plain))
        if (found := _AFTERWARDS.search(sentence.lower())) and not _NEXT_STEP.search(plain):
            return found[0].strip(",.")
        for clause in _CLAUSE.split(plain):
            if word := _change_in(clause.strip(), sentence.lower(), is_opening=not number):
                return word
    return ""


def _change_in(clause: str, sentence: str, *, is_opening: bool) -> str:
    def is_asserted(found: re.Match[str]) -> bool:
        # "Gets the mail that is new, and marks it" returns to the main clause.
        before = re.split(r", (?=and |then )", clause[: found.end()])[-1]
        is_about_it = is_opening and re.match(r" (?:it|them|all)\b", clause[found.end() :])
        denial = _NOT_ASSERTED.search(before)
        return not denial or bool(is_about_it and denial[0] in ("that", "which", "whose"))

    for found in _acts_in(clause, is_opening=is_opening):
        word = found[found.lastindex or 0]
        verbs = stems(word) & CHANGING_VERBS
        is_passive = re.search(r"\b(?:is|are|be|gets?|becomes?) ", found[0])
        is_last = found.re is _JOINED and not clause[found.end(1) :].strip(" .")
        is_aside = verbs <= _DESCRIBING or _WITH_TIME.search(sentence)
        if is_passive and is_aside and not _WITH_THE_CALL.search(sentence):
            continue
        if verbs == {"replace"} and _AN_OLDER_TOOL.match(clause, found.end()):
            continue
        if verbs and is_asserted(found) and not (is_last and _may_be_a_noun(word, verbs)):
            return word
    # An unknown verb is no proof of a read.
    joined = _DONE_TO_IT.finditer(clause) if is_opening else ()
    for found in (*_DONE_BY_THE_CALL.finditer(clause), *joined):
        word = found[found.lastindex or 0]
        if stems(word).isdisjoint(ON_RESULTS) and is_asserted(found):
            return word
    noun = _CONSEQUENCE.search(clause)
    is_denied = noun and re.match(r"\W*(?:free|none|no\b|false)", sentence.partition(noun[0])[2])
    return noun[0] if noun and is_asserted(noun) and not is_denied else ""


def _acts_in(clause: str, *, is_opening: bool) -> Iterator[re.Match[str]]:
    # Most clauses have no changing verb at all, which is far quicker to see.
    if any(map(_may_change, _WORD.findall(clause))):
        yield from _OWN_ACT.finditer(clause)
        if is_opening:
            yield from _JOINED.finditer(clause)


def _may_be_a_noun(word: str, verbs: set[str]) -> bool:
    """As the last word of "lists commits and changes" is."""
    return word not in verbs or verbs.isdisjoint(DELETE_VERBS | {"acknowledge", "consume"})
