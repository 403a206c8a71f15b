"""GDB pretty-printers for StableList. Load them with: source debuggers/stable_list_gdb.py

stable_list_views.py must lie beside this file.
"""

import os
import sys
from functools import partial

import gdb
import gdb.printing

sys.path.insert(0, os.path.dirname(os.path.abspath(os.path.expanduser(__file__))))
import stable_list_views


class GdbValue:
    def __init__(self, raw):
        self.raw, self.type = raw, raw.type.strip_typedefs()

    def __getitem__(self, key):
        return GdbValue(self.raw[key])

    def __int__(self):
        return int(self.raw)

    def has(self, member):
        return any(field.name == member for field in self.type.fields())

    def template_size(self, index):
        return self.type.template_argument(index).sizeof

    def target_size(self):
        return self.type.target().sizeof

    def address(self):
        return int(self.raw)

    def read(self, count):
        return bytes(gdb.selected_inferior().read_memory(self.address(), count))


class StableListPrinter:
    def __init__(self, view, raw):
        self.view, self.value = view, GdbValue(raw)

    def to_string(self):
        return self.view(self.value)[0]

    def children(self):
        return ((name, child.raw) for name, child in self.view(self.value)[1])


def register_stable_list_printers():
    printers = gdb.printing.RegexpCollectionPrettyPrinter("stable_list")
    for name, view in stable_list_views.VIEWS.items():
        printers.add_printer(name, stable_list_views.pattern_for(name), partial(StableListPrinter, view))
    gdb.printing.register_pretty_printer(gdb.current_objfile(), printers, replace=True)


register_stable_list_printers()
