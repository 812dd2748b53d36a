"""A quick look at an entity's offers, so that only the promising ones are weighed in full."""

from collections.abc import Iterable, Set

from tooldeps.inference.entity.offers import Claim, Offer
from tooldeps.inference.inputs.profile import Guess, InputProfile
from tooldeps.inference.profiles import Profile
from tooldeps.language.verbs import Role

MAX_WEIGHED = 6  # producers of one value, apart from those below
_SPARE = 2  # of creators and of holders, which score low and still get a place
# Rough copies of the fitted weights. They choose what is weighed, and never what is kept.
_CLAIMS = dict(zip(Claim, (2.0, 1.5, 1.1, 1.9, 0.9, -0.5, -0.2, -0.6, -1.0, -2.0), strict=True))
_ROLES = {Role.LIST: 2.5, Role.GET: 0.5}
_GUESS, _OWN_ROUTE, _FIELD, _FOREIGN, _SHARED, _DEPRECATED = 4.3, 2.5, 0.8, 0.7, 0.4, 2.0

Pair = tuple[Guess, Offer]


def plainness(pair: Pair) -> float:
    """Of a producer's several offers, the likeliest entity and the plainest claim speak for it."""
    return _GUESS * pair[0].weight + _CLAIMS[pair[1].claim]


def promising(
    pairs: Iterable[Pair], consumer: Profile, need: InputProfile, exempt: Set[str]
) -> list[Pair]:
    """The offers of the producers that look best. Those in `exempt` pass, and take no place."""
    found = list(pairs)
    if len(found) <= MAX_WEIGHED:
        return found
    topics = consumer.name_terms.union(*(guess.entity for guess in need.guesses))
    known, takes = topics | consumer.text_terms, consumer.takes

    def promise(pair: Pair) -> float:
        offer = pair[1]
        producer = offer.profile
        foreign = len(producer.name_terms - known) + len(producer.requires.keys() - takes)
        return (
            plainness(pair)
            + (offer.claim is not Claim.DECLARED and _ROLES.get(producer.action.role, 0))
            + _OWN_ROUTE * bool(need.collection and producer.collection == need.collection)
            + _FIELD * bool(offer.fields)
            + _SHARED * len(producer.name_terms & topics)
            - _FOREIGN * foreign
            - _DEPRECATED * producer.deprecated
        )

    # A tool that requires this very input will be ruled out as an echo.
    echo = None if need.generic else need.slot.name
    rivals = (
        pair
        for pair in found
        if echo not in (tool := pair[1].profile.tool).required and tool.slug not in exempt
    )
    offers = [offer for _, offer in sorted(rivals, key=promise, reverse=True)]
    kept = set(list(dict.fromkeys(each.profile for each in offers))[:MAX_WEIGHED])
    kept.update([o.profile for o in offers if o.profile.action.role is Role.CREATE][:_SPARE])
    holders = [o.profile for o in offers if o.claim is Claim.DECLARED]
    kept.update(holders[:_SPARE])
    # Lists look more promising, but a spare place goes to a read of one record.
    kept.update([each for each in holders if each.action.role is Role.GET][:_SPARE])
    return [pair for pair in found if pair[1].profile in kept or pair[1].profile.slug in exempt]
