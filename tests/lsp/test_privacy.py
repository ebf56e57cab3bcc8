import json
import subprocess

from support.process import JDRIFT, environment


def test_a_malformed_message_puts_no_source_text_in_the_log(served_home):
    document = {"uri": "untitled:a", "languageId": "java", "version": "hunter2", "text": "hunter2"}
    bodies = [
        json.dumps({"jsonrpc": "2.0", **message})
        for message in [
            {"id": 1, "method": "initialize", "params": {"capabilities": {}}},
            {"method": "textDocument/didOpen", "params": {"textDocument": document}},
            {"id": 2, "method": "jdrift/status", "params": {"uri": "untitled:a"}},
            {"id": 3, "method": "shutdown"},
        ]
    ]
    bodies.insert(2, '{"text": "hunter2"')
    wire = "".join(f"Content-Length: {len(body)}\r\n\r\n{body}" for body in bodies)
    server = subprocess.run(
        [*JDRIFT, "serve"], input=wire.encode(), env=environment(served_home), capture_output=True
    )
    assert b'"id": 3' in server.stdout
    assert b"ERROR" in server.stderr
    assert b"hunter2" not in server.stderr
