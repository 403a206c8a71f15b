"""LLDB formatters for StableList. Load them with: command script import debuggers/stable_list_lldb.py

stable_list_views.py must lie beside this file.
"""

import re
from itertools import islice

import lldb

import stable_list_views


class LldbValue:
    def __init__(self, raw):
        self.raw = raw.GetNonSyntheticValue()
        self.type = self.raw.GetType().GetCanonicalType().GetUnqualifiedType()

    def __getitem__(self, key):
        if isinstance(key, str):
            return LldbValue(self.raw.GetChildMemberWithName(key))
        address = self.address() + key * self.target_size()
        return LldbValue(self.raw.CreateValueFromAddress("item", address, self.type.GetPointeeType()))

    def __int__(self):
        is_signed = self.type.GetTypeFlags() & lldb.eTypeIsSigned
        return self.raw.GetValueAsSigned() if is_signed else self.raw.GetValueAsUnsigned()

    def has(self, member):
        return self.raw.GetChildMemberWithName(member).IsValid()

    def template_size(self, index):
        return self.type.GetTemplateArgumentType(index).GetByteSize()

    def location(self):
        return self.raw.GetLoadAddress()

    def size(self):
        return self.type.GetByteSize()

    def target_size(self):
        return self.type.GetPointeeType().GetByteSize()

    def address(self):
        return self.raw.GetValueAsUnsigned()

    def read(self, count):
        return self.raw.GetProcess().ReadMemory(self.address(), count, lldb.SBError()) or b""

    def held_object(self):
        base = self["object_"]
        dynamic = base.raw.GetDynamicValue(lldb.eDynamicDontRunTarget)
        held = LldbValue(dynamic if dynamic.IsValid() else base.raw)[0]
        if held.type_name() != base[0].type_name():
            return held
        real = type_described_at(self.raw.GetTarget(), self["type_"].address())
        if real is None:
            return held
        return LldbValue(self.raw.CreateValueFromAddress("object", self["bytes_"].location(), real))

    def type_name(self):
        return self.type.GetName()


def type_described_at(target, address):
    """LLDB finds no dynamic type for a class in a function or in an unnamed namespace. So this reads
    the class's name from the symbol `HeldTypeOf<Base, Derived, Copies>::type`. It returns None
    unless exactly one type has that name."""
    symbol = target.ResolveLoadAddress(address).GetSymbol().GetName() or ""
    text = symbol.rpartition(", ")[0]
    start, depth = len(text), 0
    while start > 0 and (depth != 0 or text[start - 1] not in ": "):  # to the unqualified name
        start -= 1
        depth += (text[start] in ">)") - (text[start] in "<(")
    name = re.sub(r"\b(\d+)[ul]+\b", r"\1", text[start:])  # g++ describes Cart<3u> as Cart<3>
    found = list(target.FindTypes(name)) if name else []
    return found[0] if len(found) == 1 else None


def view_of(raw):
    value = LldbValue(raw)
    if value.type.IsReferenceType() or value.type.IsPointerType():
        value = LldbValue(value.raw.Dereference())
    name = value.type.GetName().partition("<")[0].partition("stable_list::")[2]
    return stable_list_views.VIEWS[name](value)


def summary(raw, _):
    return view_of(raw)[0]


class Children:
    """Decodes only as many as LLDB asks for."""

    def __init__(self, raw, _):
        self.raw = raw
        self.update()

    def update(self):
        self.found, self.rest, self.count = [], None, 0

    def num_children(self):
        if self.rest is None:
            children = view_of(self.raw)[1]
            self.rest, self.count = iter(children), len(children)
        return self.count

    def get_child_at_index(self, index):
        if index < self.num_children():
            self.found += islice(self.rest, max(0, index + 1 - len(self.found)))
        if index >= len(self.found):
            return None
        name, child = self.found[index]
        if child.raw.GetLoadAddress() == lldb.LLDB_INVALID_ADDRESS:  # it is in a register
            return self.raw.CreateValueFromData(name, child.raw.GetData(), child.raw.GetType())
        return self.raw.CreateValueFromAddress(name, child.raw.GetLoadAddress(), child.raw.GetType())

    def get_child_index(self, name):
        if self.num_children() == 1:  # an iterator's "value" or a holder's "object" is asked for by name
            self.get_child_at_index(0)
        return next((index for index, child in enumerate(self.found) if child[0] == name), -1)


def __lldb_init_module(debugger, _):
    for name in stable_list_views.VIEWS:
        types = f"--category stable_list --regex '{stable_list_views.pattern_for(name)}'"
        debugger.HandleCommand(f"type summary add {types} --expand --hide-empty -F {__name__}.summary")
        debugger.HandleCommand(f"type synthetic add {types} -l {__name__}.Children")
    debugger.HandleCommand("type category enable stable_list")
