"""A small project with reasons in its code and history."""

TAX = """\
    from billing.money import to_cents


    class Invoice:
        def total(self, lines):
            # Totals must round half-even, because the ledger rejects any other rounding.
            return round(sum(to_cents(line) for line in lines), 2)
    """
MONEY = """\
    def to_cents(amount):
        return int(amount * 100)
    """
REASON = """\
Store amounts as integer cents

Floats lost a cent on large invoices, because binary fractions cannot hold 0.10 exactly.
Every amount must go through to_cents before it is summed.
"""
MARKUP = '<img src=x onerror="alert(1)"> **banners** stay <b>text</b>'
MARKUP_PATH = "<b>reports/<img src=x>.py"
MARKUP_BRANCH = "<b>try</b>"


def billing(repo):
    repo.commit("Add invoices", {"billing/__init__.py": "", "billing/tax.py": TAX})
    repo.commit(REASON, {"billing/money.py": MONEY})
    return repo
