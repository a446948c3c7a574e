"""Branches, remotes and clones to test in."""

from support.repo import Repo


def module(name, lines=4):
    """Return the source of a small module that no other name shares a line with."""
    return "".join(f"def {name}_{n}():\n    return '{name} {n}'\n\n\n" for n in range(lines))


def work(repo, name):
    return repo.commit(f"Add {name}", {f"{name}.py": module(name)})


def started(repo):
    work(repo, "core")
    return repo


def switch(repo, name, *start):
    """Check a branch out, after making it if it is new."""
    known = repo.git("branch", "--list", name)
    repo.git("switch", "-q", *([] if known else ["-c"]), name, *start)


def squash(repo, name, message=None):
    repo.git("merge", "-q", "--squash", name)
    repo.git("commit", "-q", "-m", message or f"Ship {name} (#12)")


def served(repo):
    """Return the texts that are served on this branch, less the mined ones."""
    return {memory.text for memory in repo.project.list() if memory.origin != "mined"}


def branch(repo, name):
    return [info for info in repo.project.branches() if info.name == name][-1]


def remote(repo):
    """Give a repository a bare `origin` that has its `main`."""
    bare = repo.path.with_name("origin.git")
    repo.git("init", "-q", "--bare", "-b", "main", bare)
    repo.git("remote", "add", "origin", bare)
    repo.git("push", "-q", "-u", "origin", "main")
    return bare


def clone(bare, name, *options, user=None):
    repo, user = Repo(bare.with_name(name)), user or name
    Repo(bare).git("clone", "-q", *options, bare.as_uri(), repo.path)
    repo.git("config", "user.name", user.title())
    repo.git("config", "user.email", f"{user}@example.invalid")
    repo.git("config", "pull.rebase", "false")
    return repo
