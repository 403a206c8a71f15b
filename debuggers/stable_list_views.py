"""What the GDB and the LLDB script show for each of StableList's types.

A view takes a value and returns a summary and the (name, value) pairs of its children, which
have a len(). Each script wraps its debugger's values in a class that has:

    value["member"], value[index], int(value), value.has("member")
    value.template_size(n)    the size of a template argument
    value.location(), value.size()    where it lies, and its bytes
    value.target_size(), value.address(), value.read(count)    for a pointer
    value.held_object()    for a holder: the object, as its real type, found without RTTI
    value.type_name()
"""

import re
from itertools import islice

PAGE_SIZE = 32  # as in detail/storage/storages.hpp


class Rows:
    """Children that are counted at once, and decoded only as they are asked for."""

    def __init__(self, count, pairs):
        self.count, self.pairs = count, pairs

    def __len__(self):
        return self.count

    def __iter__(self):
        return islice(self.pairs, self.count)


NOT_CONSTRUCTED = "not constructed", ()


def nonzero(array, count, member=None):
    """The indices of the items, or of their member, that are not zero. Asking for each would be slow."""
    if count == 0:
        return []
    size, field = array.target_size(), array[0][member] if member else array[0]
    memory, first = array.read(count * size), field.location() - array.address()
    return sorted({byte.start() for offset in range(first, first + field.size())
                   for byte in re.finditer(rb"[^\0]", memory[offset::size])})


class Elements:
    def __init__(self, elements):
        self.storage, self.ledger = elements["storage"], elements["ledger"]
        self.pool = self.ledger["pool"]
        self.used = int(self.pool["used"])
        self.size = int(self.ledger["chain"]["size"])
        self.detached = int(self.ledger["detached"])
        self.waiting = int(self.pool["stack"]["waiting"])

    def is_constructed(self):
        links, ends = self.pool["links"], self.ledger["chain"]["ends"].address()
        is_bound = links.address() == ends + links.target_size() or links.address() == ends == self.used == 0
        return is_bound and self.count() <= self.used <= int(self.pool["capacity"])

    def count(self):
        return self.size + self.detached + self.waiting

    def generation(self, slot):
        return int(self.pool["generations"][slot]) if slot < self.used else 0

    def name(self, slot):
        return f"{slot}:{self.generation(slot)}"

    def next(self, slot):
        return int(self.pool["links"][slot]["next"])

    def value(self, slot):
        values = self.storage["values"]
        return values["pages"][slot // PAGE_SIZE][slot % PAGE_SIZE] if self.storage.has("newest_") else values[slot]

    def in_order(self):
        slot = -1  # its link holds the ends of the chain
        for _ in range(self.size):
            slot = self.next(slot)
            yield f"[{self.name(slot)}]", self.value(slot)

    def live_slots(self):
        words = self.pool["occupancy"]
        bits = 8 * words.target_size()
        for index in nonzero(words, (self.used + bits - 1) // bits):
            word = int(words[index])
            yield from (index * bits + bit for bit in range(bits) if word >> bit & 1)

    def waiting_slots(self):
        """A waiting slot's `next` is all ones minus one, as in detail/slots/slot_pool.hpp."""
        links = self.pool["links"]
        field = links[0]["next"]
        mark = (1 << 8 * field.size()) - 2
        # Asking for each link would be slow, so look for the mark's low byte first.
        size, first = links.target_size(), field.location() - links.address()
        memory = links.read(self.used * size)
        likely = {byte.start() for offset in range(first, first + field.size())
                  for byte in re.finditer(rb"\xfe", memory[offset::size])}
        yield from (slot for slot in sorted(likely) if self.next(slot) == mark)

    def everything(self):
        yield from self.in_order()
        detached = (slot for slot in self.live_slots() if self.next(slot) == slot)
        for slot in islice(detached, self.detached):
            yield f"[{self.name(slot)} detached]", self.value(slot)
        for slot in islice(self.waiting_slots(), self.waiting):
            yield f"[{slot}:{int(self.pool['links'][slot]['prev'])} waiting]", self.value(slot)


def handle_view(handle):
    bits = int(handle["bits_"])
    generation, slot = divmod(bits, 1 << 8 * handle.template_size(2))
    return f"{slot}:{generation}" if bits else "null", ()


def holder_view(holder):
    base, room = holder["object_"], holder["bytes_"]
    if not 0 <= base.address() - room.location() < room.size():
        return NOT_CONSTRUCTED
    held = holder.held_object()
    return held.type_name(), [("object", held)]


def list_view(stable_list):
    elements = Elements(stable_list["elements_"])
    if not elements.is_constructed():
        return NOT_CONSTRUCTED
    summary = f"StableList of size {elements.size}, capacity {int(elements.pool['capacity'])}"
    return summary, Rows(elements.count(), elements.everything())


def map_view(handle_map):
    values = Elements(handle_map["elements_"])
    if not values.is_constructed():
        return NOT_CONSTRUCTED
    children = ((f"[{values.name(slot)}]", values.value(slot)) for slot in values.live_slots())
    summary = f"HandleMap of size {values.detached}, capacity {int(values.pool['capacity'])}"
    return summary, Rows(values.detached, children)


def group_rows(table):
    return table["arrays"]["rows"], int(table["arrays"]["capacity"])


def groups_view(groups):
    """Each member's key, under its handle, with each group's members in order."""
    rows, capacity = group_rows(groups["table_"])
    if groups["table_"]["arrays"]["chains"].address() != rows.address() + capacity * rows.target_size():
        return NOT_CONSTRUCTED
    linked = nonzero(rows, capacity, "generation")

    def members():
        for slot in linked:
            if int(rows[slot]["link"]["prev"]) < capacity:
                continue  # it is not the front of a chain
            for _ in range(capacity):
                yield f"[{slot}:{int(rows[slot]['generation'])}]", rows[slot]["key"]
                slot = int(rows[slot]["link"]["next"])
                if slot >= capacity:
                    break

    return f"Groups of capacity {capacity}", Rows(len(linked), members())


def at_element(elements, slot):
    return f"at {elements.name(slot)}", [("value", elements.value(slot))]


def iterator_view(iterator):
    cursor = iterator["at_"]
    if cursor["owner"].address() == 0:
        return "of no list", ()
    elements, slot = Elements(cursor["owner"][0]), int(cursor["slot"])
    if slot >= elements.used:
        return "at the end", ()
    if elements.generation(slot) != int(cursor["generation"]):
        return f"at {slot}:{int(cursor['generation'])}, which is erased", ()
    return at_element(elements, slot)


def ordered_iterator_view(iterator):
    if iterator["owner_"].address() == 0:
        return "of no list", ()
    elements, position = Elements(iterator["owner_"][0]), int(iterator["position_"])
    slot = int(elements.pool["entries"][position]) if 0 <= position < elements.size else None
    return at_element(elements, slot) if slot is not None and slot < elements.used else ("at the end", ())


def range_view(kind, owner):
    elements = Elements(owner)
    if not elements.is_constructed():
        return NOT_CONSTRUCTED
    return f"{kind} of size {elements.size}", Rows(elements.size, elements.in_order())


def map_iterator_view(iterator):
    if iterator["map_"].address() == 0:
        return "of no map", ()
    values, slot = Elements(iterator["map_"][0]["elements_"]), int(iterator["slot_"])
    if slot >= values.used:
        return "at the end", ()
    if values.generation(slot) == 0:
        return f"at slot {slot}, which is erased", ()
    return at_element(values, slot)


def member_iterator_view(iterator):
    slot = int(iterator["slot"])
    if iterator["table"].address() == 0 or slot >= group_rows(iterator["table"][0])[1]:
        return "at the end", ()
    return f"at {slot}:{int(iterator['generation'])}", [("key", iterator["key"])]


def item_iterator_view(iterator):
    base = iterator["base_"]
    base = base["member"] if base.has("member") else base
    view = map_iterator_view if base.has("map_") else member_iterator_view if base.has("table") else iterator_view
    return view(base)


# By the name of the template, in namespace stable_list.
VIEWS = {
    "BasicHandle": handle_view,
    "Polymorphic": holder_view,
    "Pinned": holder_view,
    "StableList": list_view,
    "HandleMap": map_view,
    "Groups": groups_view,
    "detail::Iterator": iterator_view,
    "detail::ReverseIterator": iterator_view,
    "detail::ItemIterator": item_iterator_view,
    "detail::ItemRange": lambda items: range_view("range", items["list_"][0]["elements_"]),
    "detail::OrderedIterator": ordered_iterator_view,
    "detail::OrderedView": lambda view: range_view("ordered view", view["front_"]["owner_"][0]),
}


def pattern_for(name):
    return f"^stable_list::{name}<.*>$"
