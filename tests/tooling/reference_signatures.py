"""Checks that docs/reference.md and the public headers declare the same things.

The reference keeps its signatures in ```c++ blocks, which doc_blocks.cmake does not compile. A
block declares members of the class that its `##` heading is about. The declarations after a
`// Non-member` line are free functions. The reference's "How to read this page" lists what a
signature leaves out, and `as_documented` applies those rules to the headers.
"""

import pathlib
import re
import sys

CLASS_UNDER_HEADING = {
    "StableList": "StableList",
    "As `std::list`": "StableList",
    "Derived objects": "StableList",
    "Groups": "Groups",
    "HandleMap": "HandleMap",
    "Handles": "BasicHandle",
}
NON_MEMBER = "non-member"


def without_comments(code):
    """Also removes string literals and preprocessor lines, which may hold stray brackets."""
    return re.sub(r'"(?:\\.|[^"\\])*"|//[^\n]*|^#(?:\\\n|[^\n])*', "", code, flags=re.M)


def past_closer(code, start, brackets):
    """Returns the position after the bracket that closes the one at `start`."""
    depth = 0
    for position in range(start, len(code)):
        depth += (code[position] == brackets[0]) - (code[position] == brackets[1])
        if depth == 0:
            return position + 1
    sys.exit(f"FAILED: this bracket is never closed: {code[start:start + 80]}")


def declarations(code):
    """Yields (head, body) for each outermost declaration. An access label counts as one."""
    start = 0
    marks = re.compile(r"[({;]|\b(?:public|protected|private):")
    mark = marks.search(code)
    while mark:
        end = mark.end()
        if mark[0] == "(":
            end = past_closer(code, mark.start(), "()")
        else:
            if mark[0] == "{":
                end = past_closer(code, mark.start(), "{}")
            head = mark[0] if mark[0].endswith(":") else code[start:mark.start()]
            if head.strip():
                yield " ".join(head.split()), code[mark.end():end - 1]
            start = end
        mark = marks.search(code, end)


def split_template(head):
    """Returns the text of the template parameters, and the rest of the declaration."""
    if not head.startswith("template <"):
        return "", head
    start = head.index("<")
    end = past_closer(head, start, "<>")
    return head[start + 1:end - 1], head[end:].strip()


def as_documented(head, private_types=()):
    """Rewrites a header's declaration in the form that the reference uses."""
    parameters, text = split_template(head)
    text = re.sub(r"\[\[\w+\]\] |STABLE_LIST_DETAIL_\w+ ", "", text)
    text = re.sub(r" : .*| = default$", "", text)
    text = re.sub(r"noexcept\(.*\)$", "noexcept(...)", text)
    text = re.sub(r"\bChecked\b", "Options", text)
    text = text.replace("detail::HandleOf<T, ", "Handle<Element, ")
    text = re.sub(r"^(using \w+ = )detail::.*", r"\1/* unspecified */", text)
    text = re.sub(r"^detail::\w+(<.*?>)? ", "auto ", text)
    first_word, _, rest = text.partition(" ")
    if first_word in private_types:
        text = "auto " + rest
    shown = [kind + " " + name
             for kind, name in re.findall(r"(?:^|, )(class(?:\.\.\.)?) (\w+)", parameters)
             if re.search(rf"\b{name}\b", text)]
    if parameters.startswith("class Type = T,"):
        shown.insert(0, "class Type = T")
    return f"template <{', '.join(shown)}> {text}" if shown else text


def public_members(class_body):
    is_public = False
    private_types = set()
    for head, _ in declarations(class_body):
        if head.endswith(":"):
            is_public = head == "public:"
        elif not is_public:
            private_types.update(re.findall(r"^using (\w+)", head))
        elif not head.startswith("~"):
            yield as_documented(head, private_types)


def in_headers(code):
    """Returns the set of (owner, signature) that the headers declare."""
    found = set()
    for namespace, contents in declarations(without_comments(code)):
        if namespace != "namespace stable_list":
            continue
        for head, body in declarations(contents):
            text = split_template(head)[1]
            if text.startswith("class ") and text.split()[1] in CLASS_UNDER_HEADING.values():
                found.update((text.split()[1], member) for member in public_members(body))
            elif "(" in text:
                found.add((NON_MEMBER, as_documented(head)))
    return found


def in_reference(page):
    """Returns the set of (owner, signature) that the reference declares."""
    found = set()
    for section in re.split(r"^## ", page, flags=re.M):
        heading = section.partition("\n")[0]
        for block in re.findall(r"^```c\+\+\n(.*?)^```", section, flags=re.M | re.S):
            members, _, functions = block.partition("// Non-member")
            owner = CLASS_UNDER_HEADING.get(heading, heading)
            for scope, code in (owner, members), (NON_MEMBER, functions):
                found.update((scope, head) for head, _ in declarations(without_comments(code)))
    return found


def mismatches(page, code):
    documented, declared = in_reference(page), in_headers(code)
    return ([f"only in the reference: {owner}: {text}" for owner, text in sorted(documented - declared)] +
            [f"only in the headers:   {owner}: {text}" for owner, text in sorted(declared - documented)])


def expect_planted_mismatches_are_found(page, code):
    """A parser that skipped declarations would pass in silence, so give it some to find."""
    def expect(what, count, planted_page, planted_code):
        found = mismatches(planted_page, planted_code)
        if len(found) != count:
            sys.exit(f"FAILED: {what} should give {count} mismatches, but gave {found}")

    signature = "bool detach(handle_type handle) noexcept;"
    expect("a missing call", 1, page.replace(signature, ""), code)
    expect("an invented call", 1, page.replace(signature, signature + " void planted();"), code)
    expect("a wrong qualifier", 2, page.replace(signature, signature.replace(")", ") const")), code)
    expect("a new member of each class", len(set(CLASS_UNDER_HEADING.values())),
           page, code.replace("\npublic:", "\npublic: void planted() {}"))
    expect("a new free function", 1, page, code + "namespace stable_list { void planted() {} }")


def main():
    root = pathlib.Path(__file__).resolve().parents[2]
    page = (root / "docs/reference.md").read_text(encoding="utf-8")
    code = "".join(header.read_text() for header in sorted(root.glob("include/stable_list/*.hpp")))
    found = mismatches(page, code)
    if found:
        sys.exit("\n".join(["FAILED: docs/reference.md does not match the headers"] + found))
    expect_planted_mismatches_are_found(page, code)
    print(f"{len(in_reference(page))} declarations match")


main()
