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

    def location(self):
        return int(self.raw.address)

    def size(self):
        return self.type.sizeof

    def target_size(self):
        return self.type.target().sizeof

    def address(self):
        return int(self.raw)

    def read(self, count):
        return bytes(gdb.selected_inferior().read_memory(self.address(), count))

    def held_object(self):
        """`type_->name` points at `type_name<Type>`, whose debug information gives the exact type."""
        base = self.raw["object_"].dereference()
        try:
            function = gdb.block_for_pc(int(self.raw["type_"]["name"]))
            while not function.superblock.is_static:  # it is a call that was inlined there
                function = function.superblock
            real = gdb.lookup_type("Type", function)
        except (RuntimeError, AttributeError):  # the function has no debug information
            return GdbValue(base.cast(base.dynamic_type))
        return GdbValue(self.raw["bytes_"].address.cast(real.pointer()).dereference())

    def type_name(self):
        return str(self.type.unqualified())


class Leaf:
    def __init__(self, view, value):
        self.view, self.value = view, value

    def to_string(self):
        return self.view(self.value)[0]


class Parent(Leaf):
    def children(self):
        return ((name, child.raw) for name, child in self.view(self.value)[1])


def printer_for(view, raw):
    """GDB/MI, which IDEs use, shows "{...}" in place of the text of any printer that has `children`."""
    value = GdbValue(raw)
    try:
        has_children = len(view(value)[1]) != 0
    except gdb.error:  # it is not constructed yet, and points nowhere
        return None
    return (Parent if has_children else Leaf)(view, value)


def register_stable_list_printers():
    printers = gdb.printing.RegexpCollectionPrettyPrinter("stable_list")
    for name, view in stable_list_views.VIEWS.items():
        printers.add_printer(name, stable_list_views.pattern_for(name), partial(printer_for, view))
    gdb.printing.register_pretty_printer(gdb.current_objfile(), printers, replace=True)


register_stable_list_printers()
