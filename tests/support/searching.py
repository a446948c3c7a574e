"""Putting memories into a store without the checks of `remember`, and reading results."""

from omni_memory.jobs.reading import refresh
from omni_memory.schemas import entries
from omni_memory.schemas.memory import Memory
from omni_memory.workspace import clock, journals

SHOP = {
    "billing/tax.py": '''
        from billing.money import round_half_even


        def compute_levy(amount, region):
            """Work out the surcharge that a province adds to a basket."""
            return round_half_even(amount * region)


        def exempt(region):
            return region == 0
    ''',
    "billing/money.py": """
        def round_half_even(value):
            return round(value, 2)
    """,
    "web/checkout.py": """
        from billing.tax import compute_levy


        def submit_order(cart):
            return compute_levy(cart.total, cart.region)


        def show_banner():
            return "sale"
    """,
    "jobs/mailer.py": """
        def send_receipt(address):
            return address
    """,
}


def put(repo, publish=True, **memories):
    """Store each text, or dict of fields, under its keyword as the id."""
    checkout, now = repo.project.checkout, clock.stamp()
    records = {k: {"text": v} if isinstance(v, str) else v for k, v in memories.items()}
    made = (Memory(**{"id": id_, "created_at": now} | fields) for id_, fields in records.items())
    journals.record(checkout, map(entries.put, made))
    if publish:
        refresh(checkout)
    return repo.project


def at(path, symbol=None):
    return [{"path": path, "symbol": symbol}]


def ids(found):
    return [memory.id for memory in getattr(found, "memories", found)]
