"""One ring under one protocol and scenario, assembled from its parts."""

from functools import cached_property
from typing import Any

from model.leftovers import leftovers
from model.parts.assembly import assemble
from model.parts.part import Part
from model.setting import Setting
from model.topology import Address
from spec.protocol import Message


class System(Setting):
    @cached_property
    def leftovers(self) -> tuple[Message, ...]:
        """What the fault `stale` can put on a link."""
        return leftovers(self.handlers, self.members) if self.scenario.allows("stale") else ()

    @cached_property
    def parts(self) -> dict[Address, Part[Any]]:
        return assemble(self, self.leftovers)
