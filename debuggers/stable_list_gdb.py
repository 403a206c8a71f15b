"""GDB pretty-printers for StableList. Load them with: source debuggers/stable_list_gdb.py

A handle shows as SLOT:GENERATION. A list shows its elements in draw order, then the detached ones.
A map shows its values under their handles.
"""

import re
from itertools import islice

import gdb
import gdb.printing

PAGE_SIZE = 32  # as in detail/storage/paged_storage.hpp


def has_field(value, name):
    return any(field.name == name for field in value.type.strip_typedefs().fields())


def nonzero(array, count):
    """Yields (index, item) for the items that are not all zero. Asking GDB for each would be slow."""
    size = array.type.strip_typedefs().target().sizeof
    memory = bytes(gdb.selected_inferior().read_memory(array, count * size)) if count else b""
    for index in dict.fromkeys(byte.start() // size for byte in re.finditer(rb"[^\0]", memory)):
        yield index, array[index]


class HandlePrinter:
    def __init__(self, handle):
        self.bits = int(handle["bits_"])
        self.index_bits = 8 * handle.type.strip_typedefs().template_argument(2).sizeof

    def to_string(self):
        generation, slot = divmod(self.bits, 1 << self.index_bits)
        return f"{slot}:{generation}" if self.bits else "null"


class ListPrinter:
    def __init__(self, stable_list):
        self.value_pointer = stable_list.type.strip_typedefs().template_argument(0).pointer()
        self.storage = stable_list["elements_"]["storage"]
        self.ledger = stable_list["elements_"]["ledger"]
        self.pool = self.ledger["pool_"]
        self.chain = self.ledger["chain_"]

    def to_string(self):
        return f"StableList of size {int(self.chain['size_'])}, capacity {int(self.pool['capacity_'])}"

    def children(self):
        size, used = int(self.chain["size_"]), int(self.pool["tally_"]["used"])
        slot = int(self.chain["front_"])
        for _ in range(min(size, used)):  # bounded, as the list may not be constructed yet
            yield f"[{slot}:{self.generation(slot)}]", self.value(slot)
            slot = self.next(slot)
        detached = (slot for slot in self.live_slots() if self.next(slot) == slot)
        for slot in islice(detached, int(self.ledger["detached_"])):
            yield f"[{slot}:{self.generation(slot)} detached]", self.value(slot)

    def live_slots(self):
        words = self.ledger["occupancy_"]["words_"]
        bits = 8 * words.dereference().type.sizeof
        for index, word in nonzero(words, (int(self.pool["tally_"]["used"]) + bits - 1) // bits):
            yield from (index * bits + bit for bit in range(bits) if int(word) >> bit & 1)

    def generation(self, slot):
        return int(self.pool["generations_"][slot])

    def next(self, slot):
        return int(self.chain["links_"][slot]["next"])

    def value(self, slot):
        if has_field(self.storage, "pages_"):
            return self.storage["pages_"][slot // PAGE_SIZE][slot % PAGE_SIZE]
        return self.storage["values_"][0].address.cast(self.value_pointer)[slot]


class MapPrinter:
    def __init__(self, handle_map):
        self.values = ListPrinter(handle_map["values_"])
        rows = handle_map["rows_"]
        try:
            first, last = rows["_M_impl"]["_M_start"], rows["_M_impl"]["_M_finish"]
        except gdb.error:  # libc++
            first, last = rows["__begin_"], rows["__end_"]
        self.rows, self.capacity = first.cast(first.type.strip_typedefs()), int(last - first)

    def to_string(self):
        return f"HandleMap of size {int(self.values.chain['size_'])}, capacity {self.capacity}"

    def children(self):
        for slot, row in nonzero(self.rows, self.capacity):
            if int(row["generation"]) != 0:  # its padding may be anything
                yield f"[{slot}:{int(row['generation'])}]", self.values.value(int(row["entry"]))


printers = gdb.printing.RegexpCollectionPrettyPrinter("stable_list")
printers.add_printer("BasicHandle", r"^stable_list::BasicHandle<.*>$", HandlePrinter)
printers.add_printer("StableList", r"^stable_list::StableList<.*>$", ListPrinter)
printers.add_printer("HandleMap", r"^stable_list::HandleMap<.*>$", MapPrinter)
gdb.printing.register_pretty_printer(gdb.current_objfile(), printers, replace=True)
