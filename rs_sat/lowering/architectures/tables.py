"""The architectures in which each slot reads its own true value through a table."""

from __future__ import annotations

from rs_sat.lowering.architectures.layout import Layout
from rs_sat.model.names import first_few


class Shared(Layout):
    meaning = "one table for each type"

    def _table_users(self) -> dict[str, list[int]]:
        return self.by_type

    def sharing(self) -> str:
        served = {name: first_few([self.slots[slot].name for slot in users]) for name, users in self.tables.items()}
        return "; ".join(f"the table {name} serves {slots}" for name, slots in served.items())

    def label_advice(self, output: int) -> str:
        kind, value = self.table_name(output), self.intended[output]
        return f"label some inputs whose true {kind} is {value}"


class PerSlot(Layout):
    meaning = "one table for each slot"

    def _table_users(self) -> dict[str, list[int]]:
        return {slot.name: [slot.index] for slot in self.slots}

    def sharing(self) -> str:
        return "none: each slot has its own table"
