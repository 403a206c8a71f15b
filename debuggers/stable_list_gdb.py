"""GDB pretty-printers for StableList. Load them with: source debuggers/stable_list_gdb.py

A handle shows as SLOT:GENERATION. A list shows its elements in draw order, then the detached ones.
"""

import gdb
import gdb.printing

PAGE_SIZE = 32  # as in detail/storage/paged_storage.hpp


def has_field(value, name):
    return any(field.name == name for field in value.type.strip_typedefs().fields())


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
        self.pool = stable_list["elements_"]["ledger"]["pool_"]
        self.chain = stable_list["elements_"]["ledger"]["chain_"]

    def to_string(self):
        return f"StableList of size {int(self.chain['size_'])}, capacity {int(self.pool['capacity_'])}"

    def children(self):
        size, used = int(self.chain["size_"]), int(self.pool["tally_"]["used"])
        slot = int(self.chain["front_"])
        for _ in range(min(size, used)):  # bounded, as the list may not be constructed yet
            yield f"[{slot}:{self.generation(slot)}]", self.value(slot)
            slot = self.next(slot)
        if int(self.pool["tally_"]["taken"]) > size:
            for slot in range(used):
                if self.generation(slot) != 0 and self.next(slot) == slot:
                    yield f"[{slot}:{self.generation(slot)} detached]", self.value(slot)

    def generation(self, slot):
        return int(self.pool["generations_"][slot])

    def next(self, slot):
        return int(self.chain["links_"][slot]["next"])

    def value(self, slot):
        if has_field(self.storage, "pages_"):
            return self.storage["pages_"][slot // PAGE_SIZE][slot % PAGE_SIZE]
        return self.storage["values_"][0].address.cast(self.value_pointer)[slot]


printers = gdb.printing.RegexpCollectionPrettyPrinter("stable_list")
printers.add_printer("BasicHandle", r"^stable_list::BasicHandle<.*>$", HandlePrinter)
printers.add_printer("StableList", r"^stable_list::StableList<.*>$", ListPrinter)
gdb.printing.register_pretty_printer(gdb.current_objfile(), printers, replace=True)
