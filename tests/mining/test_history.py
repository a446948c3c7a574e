import pytest

from omni_memory.pipeline.mining import commits
from omni_memory.pipeline.parsing.outlines import outlines
from omni_memory.pipeline.stages import history
from omni_memory.workspace import settings
from support.repo import Repo, files_holding

WHY = "The gateway drops idle sockets after {} s, so waiting longer only burns a connection."


def retry(cap):
    return {
        "retry.py": f"def other():\n    return 0\n\n\ndef backoff(n):\n    return min(n, {cap})\n"
    }


def decide(repo, cap):
    return repo.commit(f"Cap the backoff at {cap} s\n\n{WHY.format(cap + 2)}", retry(cap))


def mined(repo):
    repo.project.build()
    return {memory.sources[0]["ref"]: memory for memory in repo.project.list(all=True)}


def reasons(repo):
    return {memory.sources[0]["ref"]: memory.status_reason for memory in repo.project.rejected()}


def grow_old(repo, years=0):
    at = int(repo.git("log", "-1", "--format=%at")) + years * 366 * 86400
    stream = "".join(
        f"commit refs/heads/main\ncommitter T <t@example.invalid> {at} +0000\ndata 1\n.\n"
        f"{'' if n else 'from refs/heads/main^0'}\n"
        for n in range(history.RECENT)
    )
    commits.git.run(str(repo.path), "fast-import", "--quiet", stdin=stream.encode())


def test_a_reason_is_anchored_to_the_touched_symbol_as_its_commit_left_it(repo):
    first = repo.commit("Add retry", retry(1))
    commit = decide(repo, 30)
    memory = mined(repo)[commit]
    [anchor] = memory.anchors
    assert (anchor["path"], anchor["symbol"], anchor["commit"]) == ("retry.py", "backoff", commit)
    assert anchor["blob"] == repo.git("rev-parse", "HEAD:retry.py")
    assert (memory.freshness, memory.author, memory.origin) == ("fresh", "Test", "mined")
    assert reasons(repo) == {first: "gives no reason"}
    repo.commit("Simplify", retry(99))
    later = mined(repo)[commit]
    assert (later.id, later.stale_reason) == (memory.id, "changed")


def test_a_commit_is_read_once_and_served_only_where_it_is_reached(repo, monkeypatch):
    repo.commit("Add retry", retry(1))
    repo.git("switch", "-qc", "try")
    commit = decide(repo, 30)
    assert list(mined(repo)) == [commit]
    monkeypatch.setattr(commits, "read_commits", None)
    repo.git("switch", "-q", "main")
    assert mined(repo) == {}
    repo.git("merge", "-q", "try")
    assert list(mined(repo)) == [commit]


def test_a_revert_is_a_lesson_in_place_of_what_it_undid(repo):
    repo.commit("Add retry", retry(1))
    undone = decide(repo, 30)
    repo.git("revert", "--no-commit", undone)
    revert = repo.commit(
        f'Revert "Cap the backoff at 30 s"\n\nThis reverts commit {undone}.\n\n'
        "Batch jobs gave up too early, because their peer restarts for minutes."
    )
    [(ref, memory)] = mined(repo).items()
    assert (ref, memory.kind, memory.anchors[0]["symbol"]) == (revert, "lesson", "backoff")
    assert memory.text.startswith("Tried and undone: “Cap the backoff at 30 s”. Batch jobs gave")
    assert reasons(repo)[undone] == "reverted later"


def test_only_the_newest_commits_are_mined_however_the_window_got_there(repo):
    made = [decide(repo, cap) for cap in (10, 20, 30)]
    settings.save(repo.project.checkout, "history_commits", 2)
    assert mined(repo).keys() == set(made[1:])
    made.append(decide(repo, 40))
    assert mined(repo).keys() == set(made[2:])
    repo.git("reset", "-q", "--hard", "HEAD~2")
    assert mined(repo).keys() == set(made[:2])


def test_an_old_memory_follows_its_code_and_goes_with_it(repo, monkeypatch):
    repo.commit("Add retry", retry(1))
    commit = decide(repo, 30)
    repo.commit("Move", {"retry.py": None, "net/retry.py": retry(31)["retry.py"]})
    grow_old(repo)
    assert mined(repo)[commit].anchors[0]["path"] == "net/retry.py"
    repo.commit("Drop", {"net/retry.py": None})
    assert mined(repo) == {}
    assert reasons(repo)[commit] == "its code is gone"


def test_what_says_little_or_rests_on_a_version_goes_with_age(repo):
    repo.commit("Add retry", retry(1))
    lasting = decide(repo, 30)
    bound = repo.commit("Use min\n\nPython 2.6 has no clamp, so we must do it by hand.", retry(2))
    thin = repo.commit("Fix the crash in the backoff when the count is negative", retry(3))
    bare = repo.commit('Revert "Wait longer between the last two attempts"', retry(4))
    assert mined(repo).keys() == {lasting, bound, thin, bare}
    grow_old(repo)
    assert mined(repo).keys() == {lasting, bound, thin}
    grow_old(repo, years=history.DATED_YEARS + 1)
    assert mined(repo).keys() == {lasting}
    assert reasons(repo)[thin] == "dated"


def test_files_that_change_together_are_noted_unless_one_is_a_test(repo):
    for n in range(6):
        files = ("api/schema.py", "web/types.ts", "tests/test_schema.py")
        repo.commit(f"Step {n}", dict.fromkeys(files, f"x = {n}\n"))
    [memory] = mined(repo).values()
    assert "`api/schema.py` usually changes together with `web/types.ts` (6 of" in memory.text
    repo.write({"api/schema.py": "x = 9\n"})
    assert [memory.freshness for memory in mined(repo).values()] == ["fresh"]


def test_a_shallow_clone_mines_more_once_it_is_deepened(repo, tmp_path):
    made = [decide(repo, cap) for cap in (10, 20, 30)]
    repo.git("clone", "-q", "--depth=2", repo.path.as_uri(), tmp_path / "shallow")
    shallow = Repo(tmp_path / "shallow")
    assert list(mined(shallow)) == made[2:]
    shallow.git("fetch", "-q", "--unshallow")
    assert mined(shallow).keys() == set(made)


def test_a_secret_in_a_message_or_comment_is_stored_nowhere(repo):
    url = "postgres://app:FAKE-pw-71@db.invalid/shop"
    note = f"Staging must use {url}, because the replica lags by minutes"
    repo.commit(f"Use {url}", {"a.txt": "a"})
    repo.commit(f"Point at the primary\n\n{note}.", {"db.toml": f"# {note} too.\nx = 1\n"})
    assert len(mined(repo)) == 2
    assert (
        files_holding("FAKE-pw", repo.path / ".git/omni-memory", repo.path / ".omni-memory") == []
    )


def python(value):
    methods = (
        f'    def m{n}(self):\n        """\n\n    def fake():\n        """\n'
        f"        return {value if n == 40 else n}\n\n"
        for n in range(80)
    )
    setter = "    @m40.setter\n    def m40(self, value):\n        pass\n"
    return "class Big:\n" + "".join(methods) + setter


def java(value):
    methods = (
        f"  int m{n}() {{\n    return {value if n == 40 else n};\n  }}\n\n" for n in range(200)
    )
    return "public class Big {\n" + "".join(methods) + "  int m40(int x) {\n    return x;\n  }\n}\n"


def go(value):
    body = "func (b *Big) m{}() string {{\n\treturn `\n}}\n\n{}`\n}}\n\n"
    return "package big\n\n" + "".join(body.format(n, value if n == 40 else n) for n in range(200))


@pytest.mark.parametrize(("path", "source"), [("a.py", python), ("A.java", java), ("a.go", go)])
def test_a_symbol_parsed_from_an_excerpt_is_as_in_the_whole_file(repo, path, source):
    repo.commit("Add", {path: source(1)})
    content = source(2).replace("\n", "\r\n").encode()
    commit = repo.commit(f"Cap it\n\n{WHY.format(2)}", {path: content})
    [[row]] = commits.mine_commits(str(repo.path), [commit], print)
    [anchor] = row["anchors"]
    [whole] = [s for s in outlines({0: (path, content)})[0].symbols if s.symbol == "Big.m40"]
    fields = ("symbol", "fingerprint", "body", "line", "end_line")
    assert [anchor[name] for name in fields] == [getattr(whole, name) for name in fields]
