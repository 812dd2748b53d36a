"""The English of APIs in general. Knowledge of one vendor belongs in `rules/`."""


def word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())


def _pairs(text: str) -> dict[str, str]:
    return dict(pair.split(":") for pair in text.split())


IRREGULAR_PLURALS = _pairs("""
    people:person children:child indices:index matrices:matrix analyses:analysis
    statuses:status aliases:alias caches:cache movies:movie cookies:cookie buses:bus
    bonuses:bonus campuses:campus canvases:canvas corpora:corpus criteria:criterion
    shelves:shelf leaves:leaf menus:menu skus:sku cpus:cpu gpus:gpu heroes:hero
    diagnoses:diagnosis viruses:virus niches:niche lenses:lens vertices:vertex
""")
NOT_PLURAL = word_set("""
    alias canvas dns sms mms tls https aws news series species lens gps ios cors its this has
    was does as is plus always various previous kubernetes analytics
""")
ABBREVIATIONS = {
    short: tuple(long.split("+"))
    for short, long in _pairs("""
        org:organization organisation:organization repo:repository env:environment
        config:configuration app:application msg:message doc:document pr:pull+request
        mr:merge+request ref:reference db:database dir:directory acct:account txn:transaction
        auth:authenticated dev:development num:number no:number nr:number identifier:id
        ident:id hook:webhook img:image info:information mail:email pkg:package proj:project
        conv:conversation cal:calendar cert:certificate var:variable param:parameter
        addr:address attr:attribute prop:property cust:customer usr:user grp:group
        dept:department emp:employee appt:appointment svc:service lat:latitude lng:longitude
        req:request lon:longitude ts:timestamp filename:file+name filepath:file+path
    """).items()
}

# --- Verbs

LIST_VERBS = word_set(
    "list search find query browse discover enumerate ls scan autocomplete typeahead"
)
GET_VERBS = word_set("""
    get fetch retrieve read show describe view lookup look load inspect return obtain check
    receive download count preview validate verify compare is has whoami
""")
# Those that are evidence of a read by themselves.
READ_VERBS = word_set("""
    list search find browse enumerate ls get fetch retrieve read show describe view lookup look
    inspect count preview compare whoami
""")
CREATE_VERBS = word_set("""
    create add insert new make register upload import copy duplicate clone fork post send submit
    generate provision book place schedule open start launch invite compose reserve allocate
    initiate draft deploy
""")
UPSERT_VERBS = word_set("upsert put set write save store ensure")
UPDATE_VERBS = word_set("""
    update patch edit modify change replace rename move merge assign unassign enable disable
    lock unlock approve reject accept decline mark star unstar follow unfollow block unblock
    pin unpin close reopen complete uncomplete resolve restore unarchive untrash hide unhide
    publish unpublish attach detach link unlink append reply forward share transfer stop pause
    resume restart rerun retry reset run execute trigger invoke sync apply convert subscribe
    unsubscribe watch tag untag dismiss refund pay confirm activate deactivate manage configure
    encrypt decrypt rotate replicate install
    toggle reorder reschedule snooze join leave grant renew release hold void
""")
DELETE_VERBS = word_set("""
    delete remove destroy purge drop erase clear trash archive revoke cancel terminate
    deregister unregister uninstall empty abort discard kick ban wipe rm del
""")
# Verbs that are rarely nouns, so they are the verb wherever they stand in a name.
PLAIN_VERBS = word_set("""
    get fetch retrieve describe find create add insert upsert update patch edit modify delete
    remove destroy rename enable disable replace
""")
ADVERBS = word_set("batch bulk force re quick auto mass multi async")

# The last segment of a route that searches the collection before it.
SEARCH_SEGMENTS = word_set("filter search query list find all paginate")
# Inputs that take the text to search for.
SEARCH_TEXT = word_set("q query search keyword term")

# --- Grammar

PREPOSITIONS = word_set("""
    for in of on by from to with without at into within under about across via using per
    that which who whose where when whom if as between through against after before than
    including containing based
""")
CONJUNCTIONS = word_set("and or")
ARTICLES = word_set("a an the")
DETERMINERS = ARTICLES | word_set("""
    all any each every one some this these those your my our their its s another
    multiple many several single specific specified given existing valid available unique
    particular certain current more both either
""")
AUXILIARIES = word_set("""
    is are be been being was were will would can could should must may has have had do does
    not you we it they e g i eg etc such like also only then so
""")
STOP_WORDS = PREPOSITIONS | CONJUNCTIONS | DETERMINERS | AUXILIARIES

# --- Keys: the last word of an input's name that says in what form it points at an entity

ID_KEYS = word_set("id gid sid uuid guid uid oid iid rid pid cid tid xid ulid cuid ksuid pk")
OPAQUE_KEYS = ID_KEYS | word_set("arn urn sha hash digest token href")
HUMAN_KEYS = word_set("""
    name number slug key code email path url uri handle login username alias title reference
    timestamp
""")
KEYS = OPAQUE_KEYS | HUMAN_KEYS

# --- Nouns

# Who and where a call is about, if much of a toolkit takes one. People state these.
SCOPE_NOUNS = word_set("owner repository organization username")
# Words after an entity that say how much of it comes back, not which entity it is.
ASPECT_NOUNS = word_set("""
    detail information metadata summary data overview json paginated full compact dto output
    wrapper simple batch api
""")
# The same, unless the catalog has such a thing: a task list is no task.
VIEW_NOUNS = ASPECT_NOUNS | word_set("""
    list object resource instance item entry record action tool profile collection response
    result base model
""")
ENVELOPES = word_set("""
    data item result value record resource content response body payload entry element object
    list row edge node hit match document embedded output detail collection
""")
# These point at another entity than the one that the call is about.
RELATIVE_NOUNS = word_set("""
    parent child target source destination origin root base head other old start end next
    previous before after above below seed template related linked
""")
# These leave open which entity it is.
VAGUE_NOUNS = (RELATIVE_NOUNS - {"template"}) | word_set("""
    object resource entity item subject reference new first last second selected default primary
    add remove include exclude display friendly full short
""")
MEASURE_WORDS = word_set(
    "max min limit maximum minimum count total number size length per is has percent"
)
PAGING_NOUNS = word_set("page cursor offset limit skip")
HANDLE_NOUNS = word_set("job session task process run operation batch handle execution token")
# What a tool reads of work that another one started.
REPORT_NOUNS = word_set("status result progress output outcome")
# An object of one of these names holds the call's real inputs.
WRAPPER_NOUNS = word_set("parameter argument arg input request payload body data path query")
FILE_HOLDERS = ("file", "tree", "directory", "folder", "content", "asset")
CALLERS_IDS = word_set("mutation external correlation idempotency")
PERSON_NOUNS = word_set("user person member contact collaborator")
PERSON_ROLES = word_set("""
    assignee reviewer recipient attendee author owner creator follower watcher manager approver
    invitee guest lead participant sender actor requester reporter organizer maintainer
    moderator admin cc bcc
""")
PERSON_WORDS = PERSON_NOUNS | PERSON_ROLES
# What a caller writes in its own words.
PROSE_NOUNS = word_set("""
    body content text message description comment note summary subject reason prompt question
    answer feedback reply instruction caption markdown html
""")
# What a caller writes or chooses, though a catalog may list things of the same name.
CONTENT_NOUNS = PROSE_NOUNS | word_set("""
    query filter search value data state status type kind format mode method action operation sort
    order direction limit offset page size count range field property attribute option setting
    parameter configuration metadata language locale region country currency color input date time
    day hour year month week zone timezone version scope role level priority visibility position
    index amount price quantity duration start end dimension reaction password secret keyword term
    view style location address detail information request response output result expression
    pattern q timeout row column spec specification endpoint mask
""")
# Of those, the ones that a catalog may offer a list to choose from.
CHOICE_NOUNS = word_set("language locale region country currency timezone priority version")
# Entities of tokens, keys and ids that belong to the protocol or the caller.
PROTOCOL_NOUNS = word_set("""
    page next previous sync continuation pagination cursor access refresh api authenticated
    bearer oauth secret idempotency idempotence correlation trace mutation external csrf client
    private encryption sort order tracking
""")
