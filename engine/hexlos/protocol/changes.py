"""The ops that change the pipe's game."""

from collections.abc import Callable
from typing import Any

from hexlos import checks
from hexlos.limits import MAX_ABOVE_GROUND
from hexlos.lookup.changeable import HEX_SETS, LIVE_FIELDS
from hexlos.protocol import limits
from hexlos.protocol.answers import Answer, Op
from hexlos.protocol.deadline import Deadline
from hexlos.protocol.fields import Fields, whole, with_id_keys
from hexlos.protocol.play import Play
from hexlos.protocol.refusals import Refusal, bad_request
from hexlos.terrain.fields import CREST

_DONE = {"ok": True}
_CHECKS: dict[str, Callable[[Any, str], Any]] = {
    **{f.name: whole(f.least, f.most) for f in LIVE_FIELDS},
    # The map op lists crests as 1 and 0, and the hex op as true and false.
    CREST.name: lambda value, name: value if type(value) is bool else whole(0, 1)(value, name),
    **dict.fromkeys(HEX_SETS, lambda value, name: checks.switch(value, name, bad_request)),
}
_SETTINGS = (*_CHECKS, "smoke")


def _set(request: Fields, play: Play) -> Answer:
    ids = request.ids("hex", limits.CHANGED_HEXES)
    if not request.has(*_SETTINGS):
        raise bad_request(f"give one or more of {', '.join(_SETTINGS)}")
    given = ((name, check) for name, check in _CHECKS.items() if request.has(name))
    values = {name: request.each(name, len(ids), check) for name, check in given}
    smoke = request.each("smoke", None, lambda cloud, _: cloud) if request.has("smoke") else None
    play.started().set(ids, **values, smoke=smoke)
    return _DONE


def _set_wall(request: Fields, play: Play) -> Answer:
    a, b = request.hex("from"), request.hex("to")
    if not request.has("levels"):
        raise bad_request("give levels: the wall's height, or 0 to remove it")
    play.started().set_wall(a, b, request.each("levels", None, whole(0, MAX_ABOVE_GROUND)))
    return _DONE


def _mark(_: Fields, play: Play) -> Answer:
    return {"mark": play.mark()}


def _undo(request: Fields, play: Play) -> Answer:
    play.undo(request.each("mark", None, whole(1, 2**53)) if request.has("mark") else None)
    return _DONE


def _reset(_: Fields, play: Play) -> Answer:
    play.reset()
    return _DONE


def _op(change: Callable[[Fields, Play], Answer], *fields: str) -> Op:
    def work(request: Fields, deadline: Deadline) -> Answer:
        if request.play is None:
            raise Refusal(
                "read-only",
                "the server never changes its map; send an overlay with each request, "
                "or play through the pipe of hexlos query",
            )
        with deadline.stopped():  # the first change of each kind may wait for the compiler
            return change(request, request.play)

    return Op(work, fields)


CHANGES = {
    "set": _op(_set, *with_id_keys("hex"), *_SETTINGS),
    "set_wall": _op(_set_wall, *with_id_keys("from", "to"), "levels"),
    "mark": _op(_mark),
    "undo": _op(_undo, "mark"),
    "reset": _op(_reset),
}
