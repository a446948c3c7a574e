"""Check a sample of call edges against a language server, and count the calls left unresolved.

Usage: call_edges.py REPO LANGUAGE [SERVER_COMMAND...]

An edge is confirmed when "go to definition" on its line leads into the symbol that it names. Every
other sampled edge is printed with its line of code, for reading; with no server, all of them are.
Turn the server's telemetry off first.
"""

import json
import random
import re
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path
from typing import Any

from omni_memory import Project
from omni_memory.pipeline.languages.rules import rules_for
from omni_memory.pipeline.linking.code import Code
from omni_memory.pipeline.linking.edges import callees
from omni_memory.pipeline.linking.resolver import Resolver
from omni_memory.pipeline.parsing.facts import LINK
from omni_memory.pipeline.stage import Context
from omni_memory.pipeline.store import Store
from omni_memory.workspace.state import State

SAMPLE, LOADING_SECONDS = 100, 120
CALLED = re.compile(r"\w+(?=\s*[(<\[`!]|::<)|(?<=[@<])[\w.]+|(?<=new )\w+")
#: A call of a class is also an edge to its constructor, and the server names only one of them.
EDGES = """
SELECT e.path, e.line, to_path, to_symbol, guess, list([s.line, s.end_line])
FROM edges e JOIN parsed USING (path) JOIN symbols s ON s.path = to_path AND s.symbol IN
    (to_symbol, regexp_replace(to_symbol, '\\.(__init__|constructor)$', ''))
WHERE e.kind = 'call' AND language = ? GROUP BY e.symbol, 1, 2, 3, 4, 5 ORDER BY ALL
"""


class Server:
    def __init__(self, command: list[str], root: Path) -> None:
        self.process = subprocess.Popen(
            command, cwd=root, stdin=subprocess.PIPE, stdout=subprocess.PIPE
        )
        self.sent, self.opened = 0, set[Path]()
        folders = [{"uri": root.as_uri(), "name": root.name}]
        options = {
            "disableAutomaticTypingAcquisition": True,
            "tsserver": {"useSyntaxServer": "never"},
        }
        start = {"rootUri": root.as_uri(), "workspaceFolders": folders, "capabilities": {}}
        self.ask("initialize", start | {"processId": None, "initializationOptions": options})
        self.send(method="initialized", params={})
        for _ in range(LOADING_SECONDS):  # some servers answer with nothing until they have loaded
            if "rust" not in command[0] or self.ask("workspace/symbol", {"query": "a"}):
                break
            time.sleep(1)

    def definitions(self, path: Path, language: str, row: int, column: int) -> set[tuple[str, int]]:
        document = {"uri": path.as_uri()}
        if path not in self.opened:
            self.opened.add(path)
            kind = "typescriptreact" if path.suffix == ".tsx" else language
            opened = document | {"languageId": kind, "version": 1, "text": path.read_text()}
            self.send(method="textDocument/didOpen", params={"textDocument": opened})
        place = {"textDocument": document, "position": {"line": row, "character": column}}
        found = self.ask("textDocument/definition", place) or []
        return {(place["uri"], place["range"]["start"]["line"] + 1) for place in found}

    def ask(self, method: str, params: object) -> Any:
        assert self.process.stdout
        self.sent += 1
        self.send(id=self.sent, method=method, params=params)
        while True:
            headers = b"".join(iter(self.process.stdout.readline, b"\r\n"))
            message = json.loads(self.process.stdout.read(int(re.findall(rb"\d+", headers)[0])))
            if "method" not in message:
                return message.get("result")
            if "id" in message:
                self.send(id=message["id"], result=None)

    def send(self, **message: object) -> None:
        assert self.process.stdin
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        self.process.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.process.stdin.flush()


def outcomes(db: Store, language: str) -> Counter[str]:
    """Count each function's distinct calls by what became of them."""
    context = Context(db.checkout, State(db.checkout), db, {}, lambda *_: None)
    code = Code(context, dict(db.rows("SELECT path, outline FROM parsed")))
    paths = [path for (path,) in db.rows("SELECT path FROM parsed WHERE language = ?", [language])]
    counts = Counter[str]()
    for path, uses in code.uses(paths).items():
        if uses and (rules := rules_for(path)):
            resolver = Resolver(code, rules)
            for container, chains in json.loads(uses)["references"].get("call", {}).items():
                for chain, users in chains.items():
                    target = callees(resolver, path, container, chain.split(LINK))[0]
                    edge = "resolved" if target.sure else "guessed"
                    counts[edge if target.form == "symbol" else target.form] += len(users)
    return counts


def main(root: Path, language: str, command: list[str]) -> None:
    project = Project(root)
    project.map()
    with Store(project.checkout) as db:
        edges, counts = db.rows(EDGES, [language]), outcomes(db, language)
    server, verdicts = Server(command, root) if command else None, Counter[str]()
    for path, line, to_path, to_symbol, guess, spans in random.Random(0).sample(edges, SAMPLE):
        text = (root / path).read_text().split("\n")[line - 1]
        columns = [word.end() - 1 for word in CALLED.finditer(text)] if server else []
        found = {
            place
            for column in columns
            for place in server.definitions(root / path, language, line - 1, column)  # type: ignore[union-attr]
        }
        lines = [number for uri, number in found if uri == (root / to_path).as_uri()]
        confirmed = any(first <= number <= last for number in lines for first, last in spans)
        verdicts["confirmed" if confirmed else "to read"] += 1
        verdicts["guesses"] += guess
        if not confirmed:
            print(f"{path}:{line}: {text.strip()[:90]} -> {to_path}:{to_symbol}{' ?' * guess}")
    if server:
        server.process.terminate()
    shares = {name: round(count / counts.total(), 3) for name, count in counts.items()}
    print(json.dumps({"edges": len(edges), "sample": verdicts, "calls": shares}))


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve(), sys.argv[2], sys.argv[3:])
