"""Finds the columns that hold people and times, by the names that the server knows in an upload.

The names are those of node_columns.cc, event_columns.cc, edge_columns.cc, kind_words.cc and
seed_table.cc in lib/io.
"""

import re
from collections.abc import Iterable, Sequence


def _with_id(stems: str) -> set[str]:
    return {stem + end for stem in stems.split() for end in ("", "id")}


# A table's people are in a column of the first of these sets that it has a name of.
OF_NODES = (
    {"id", "nodeid", "node", "userid", "personid", "vertex"},
    _with_id("user person customer member account adopter seed") | {"seeds"},
    _with_id("client buyer visitor subscriber author username") | {"uid"},
)
OF_EVENTS = (
    _with_id("user person node customer member account adopter"),
    _with_id("client buyer visitor subscriber author username") | {"id", "uid"},
)
OF_EDGES = tuple(
    {stem + end for stem in stems.split() for end in ("", "id", "node", "nodeid", "userid")}
    for stems in (
        "source target from to src dst dest destination sender recipient receiver node1 node2 id1 "
        "id2 user1 user2 person1 person2 follower followee influencer influenced",
        "user followed following",
    )
)
OF_REFERRERS = tuple(
    {name}
    for name in (
        "referrerid referreruserid referreruser refererid referredby referredbyid referredbyuserid "
        "referringuser referringuserid inviter inviterid inviteruserid invitedby invitedbyid "
        "invitedbyuserid sharedfrom resharedfrom parentuserid referrer referer"
    ).split()
)
_EVENTS = (
    "event occurred adopted adoption purchased purchase bought ordered order transaction converted "
    "conversion clicked click shared installed"
)
OF_TIMES = (
    {
        stem + end + unit
        for stem in ("", *_EVENTS.split())
        for end in ("datetime", "timestamp", "time", "date", "ts", "at")
        for unit in ("", "utc", "ms")
        if stem or end != "at"
    }
    | {"when", "createdat"},
    {"day"},
)
# Columns that tell a log's items, or its kinds of row, apart.
OF_ITEMS_OR_KINDS = _with_id("item product sku cascade post story article") | set(
    (
        "contentid event eventtype eventtypeid eventname eventkind eventaction action actiontype "
        "actionname activity activitytype type kind status op operation changetype recordtype "
        "rowtype interactiontype interaction behavior behaviour behaviortype behaviourtype verb "
        "outcome stage funnelstage funnelstep engagementtype transactiontype orderstatus "
        "paymentstatus emailstatus deliverystatus hittype eventcategory"
    ).split()
)


def name_key(name: object) -> str:
    """The same for "User ID", "user_id" and "userId"."""
    return re.sub(r"[^a-z0-9\x80-\U0010ffff]", "", str(name).casefold())


def named(columns: Sequence[object], known: Iterable[set[str]]) -> list[int]:
    """The places of the columns whose names fit best."""
    keys = [name_key(column) for column in columns]
    fitting = ([place for place, key in enumerate(keys) if key in names] for names in known)
    return next(filter(None, fitting), [])
