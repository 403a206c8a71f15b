"""Asks lldb-dap for the variables of a frame, as VS Code does. Usage: lldb_dap.py ADAPTER SCRIPT PROGRAM"""

import json
import subprocess
import sys

adapter, script, program = sys.argv[1:]
server = subprocess.Popen([adapter], stdin=subprocess.PIPE, stdout=subprocess.PIPE)


def ask(command, answered_by=None, **arguments):
    request = json.dumps({"seq": 1, "type": "request", "command": command, "arguments": arguments}).encode()
    server.stdin.write(b"Content-Length: %d\r\n\r\n" % len(request) + request)
    server.stdin.flush()
    while True:
        length = int(server.stdout.readline().partition(b":")[2])
        message = json.loads(server.stdout.read(length + 2))
        if (message.get("event") if answered_by else message.get("command")) == (answered_by or command):
            return message.get("body")


def children(parent, **window):
    return ask("variables", variablesReference=parent["variablesReference"], **window)["variables"]


try:
    ask("initialize", adapterID="lldb", pathFormat="path")
    ask("launch", program=program, disableASLR=False, initCommands=[f"command script import {script}"])
    ask("setFunctionBreakpoints", breakpoints=[{"name": "look_here"}])
    thread = ask("configurationDone", answered_by="stopped")["threadId"]
    caller = ask("stackTrace", threadId=thread)["stackFrames"][1]
    shown = {each["name"]: each for each in children(ask("scopes", frameId=caller["id"])["scopes"][0])}

    assert shown["handle"]["value"] == "34:2", shown["handle"]
    assert shown["unbuilt"]["value"].endswith("not constructed"), shown["unbuilt"]
    assert shown["no_holder"]["value"].endswith("not constructed"), shown["no_holder"]
    guard = children(shown["actors"])[1]
    assert guard["value"] == "Guard", guard
    fields = {each["name"]: each["value"] for each in children(children(guard)[0])}
    assert fields["own"] == "22", fields
    # To decode all of these would take minutes, far past the test's time limit.
    rows = children(shown["large"], start=0, count=10)
    assert [row["name"] for row in rows] == [f"[{slot}:1]" for slot in range(10)], rows
finally:
    server.kill()
