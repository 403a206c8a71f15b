"""Run inside GDB, at the debuggee's main: each member that the .natvis names must exist."""

import os
import re
from xml.etree import ElementTree

import gdb

SAMPLES = ("handle", "preallocated", "inlined", "paged", "map", "groups", "front", "reversed", "item",
           "items", "entry.base_", "view", "second", "lone", "lone_pinned", "actors", "at_actor")


def exists(variable, member):
    try:
        return gdb.parse_and_eval(f"{variable}.{member}").type is not None
    except gdb.error:
        return False


def members_in(element):
    text = " ".join([element.text or "", *element.attrib.values()]).replace("->", "[0].")
    text = re.sub(r"\[(slot_?|\$i|position_|at_\.slot|slot / 32)\]", "[0]", text)
    return re.findall(r"(?<![.\w])[a-z]+_\b(?:\.\w+|\[0\])*", text)


for view in ElementTree.parse(os.environ["NATVIS"]).getroot():
    names = [element.get("Name") for element in view.iter() if element.tag.endswith("Type")]
    pattern = "|".join(re.escape(name).replace(r"\*", ".+") for name in names)
    variables = [name for name in SAMPLES
                 if re.fullmatch(pattern, gdb.parse_and_eval(name).type.strip_typedefs().tag)]
    assert variables, f"nothing matches {view.get('Name')}"
    choices = [element for element in view.iter() if element.get("Optional")]
    required = [m for element in view.iter() if element not in choices for m in members_in(element)]
    for variable in variables:
        missing = [member for member in required if not exists(variable, member)]
        assert required and not missing, f"{variable} lacks {missing}"
        usable = [choice for choice in choices if all(exists(variable, m) for m in members_in(choice))]
        assert not choices or len(usable) == 1, f"{len(usable)} ways to find a value in {variable}"
print("the natvis members exist")
