"""A small project whose code the staleness tests edit."""

from omni_memory.jobs.importing import import_records

TOTAL = "def total(price):\n    tax = price * 19\n    return round(tax)\n"
CHANGED = TOTAL.replace("19", "21")
OTHER = "def discount(price):\n    return price - 5\n"
CALLER = "from tax import total\n\n\ndef checkout(cart):\n    return total(cart.sum)\n"
FILES = {"tax.py": f"{TOTAL}\n\n{OTHER}", "cart.py": CALLER}


def with_total(text):
    return {"tax.py": f"{text}\n\n{OTHER}"}


def load(repo, *records):
    import_records(repo.project.checkout, (("a test", record) for record in records))


def checked(repo, memory_id):
    repo.project.check()
    return repo.project.show(memory_id)


def state(memory):
    return memory.stale_reason or memory.freshness
