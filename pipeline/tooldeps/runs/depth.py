"""Whether a lookup is read past its first page."""

from tooldeps.invokers.paging.inputs import CURSOR, is_limited, starts_midway
from tooldeps.invokers.seam import Call
from tooldeps.plans.bindings import bindings_in
from tooldeps.plans.plan import Step
from tooldeps.results.page_marks import squeezed
from tooldeps.runs.journal.state import Run
from tooldeps.schemas.paths import name_at, steps


def wants_every_page(run: Run, step: Step, call: Call) -> bool:
    users = run.users[step.id]
    if starts_midway(call) or all(_is_one_item(s.path) for _, s in users):
        return False
    if any(user.tool == step.tool and _takes_a_cursor(user) for user, _ in users):
        return False  # the plan turns the pages itself
    # "Delete each of the first five" must not grow. With a condition, five is a page's size.
    return bool(step.where or run.plan.where) or not is_limited(call)


def _takes_a_cursor(step: Step) -> bool:
    return any(
        CURSOR.names.fullmatch(squeezed(name_at(at))) for at, _ in bindings_in(step.arguments)
    )


def _is_one_item(path: str | None) -> bool:
    """As `$.items[0].id` is, which the first page settles."""
    places = [step for step in steps(path or "$") if not isinstance(step, str)]
    return bool(places) and places[0] is not None and places[0] >= 0
