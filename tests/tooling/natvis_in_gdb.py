"""Run inside GDB, at the debuggee's main: each member that the .natvis names must exist."""

import os
import re
from xml.etree import ElementTree

import gdb


def exists(variable, member):
    try:
        gdb.parse_and_eval(f"{variable}.{member}").fetch_lazy()
        return True
    except gdb.error:
        return False


def members_in(element):
    text = " ".join([element.text or "", *element.attrib.values()])
    return re.findall(r"(?<![.\w])[a-z]+_\b(?:\.\w+|\[0\])*", re.sub(r"\[slot[^\]]*\]", "[0]", text))


handle_view, list_view = ElementTree.parse(os.environ["NATVIS"]).getroot()
for view, variable in ((handle_view, "handle"), (list_view, "preallocated"),
                       (list_view, "inlined"), (list_view, "paged")):
    pattern = re.escape(view.get("Name")).replace(r"\*", ".+")
    assert re.fullmatch(pattern, gdb.parse_and_eval(variable).type.strip_typedefs().tag), variable
    choices = [element for element in view.iter() if element.get("Optional")]
    required = [m for element in view.iter() if element not in choices for m in members_in(element)]
    missing = [member for member in required if not exists(variable, member)]
    assert required and not missing, f"{variable} lacks {missing}"
    usable = [choice for choice in choices if all(exists(variable, m) for m in members_in(choice))]
    assert not choices or len(usable) == 1, f"{len(usable)} ways to find a value in {variable}"
print("the natvis members exist")
