"""The words and patterns by which `statements` reads a claim."""

TOKEN = (
    r"[=!<>]=+|->|[<>]|&&|\|\||!(?=[\w(])|\bc\+\+|#\d+|(?<![\w.])-?\.?\d+(?:[.,:_-]\d+)*"
    r"|(?<!\w)[\"'`][^\w\s\"'`]{1,2}[\"'`](?!\w)|\w+(?:[./-]\w+)*|[%$€£+*/&|^~-]"
)
REASON = r"[,(]? (?:because|since|so that|otherwise|as otherwise)\b|, (?:so|as|which|they|it's)\b"
CLAUSE = r"; | - (?=[a-z]{2})|—|[.!](?<=[a-z0-9)`].) "
#: Other ways to say "not", or a number of times, each after a text that it cannot lack.
REWORDED = (
    ("unless", r"\bunless\b", "if not"),
    ("stop ", r"^stop (?=\w+ing\b)", "not "),
    ("--no-", "--no-", "--not "),
    (" non-", r"\b(is|are|be) non-", r"\1 not "),
    (" un", r"\b(is|are|be) un(?=\w+(?:ed|able)\b)", r"\1 not "),
    (" in", r" (is|are|be) in(?=valid|secure|compatible)", r" \1 not "),
    (" on", r" (is|are|be|turned) on(?= in\b| for\b| by\b|\W*$)", r" \1 enabled"),
    (" off", r"\b(is|are|be|turned) off\b", r"\1 disabled"),
    ("once", r"\bonce(?=\W*$| (?:an?|per)\b)", "1 times"),
    ("twice", r"\btwice\b", "2 times"),
)
ARTICLES = {"a", "an", "the"}
FILLER = ARTICLES | {
    *("is", "are", "be", "was", "were", "been", "do", "does", "we", "our", "you", "please", "it"),
    *("now", "always", "must", "should", "shall", "will", "can", "may", "currently", "actually"),
    *("ever", "anymore", "still", "set", "of", "exactly", "has", "have", "that"),
}
#: These give a direction, but do not make a subject another.
LINKS = {"to", "for"}
NEGATIONS = {"not", "never", "no", "without", "avoid", "dont", "!"}
#: Spans of time, in milliseconds.
SPANS = {"ms": 1, "millisecond": 1, "s": 1000, "sec": 1000, "second": 1000}
SPANS |= {"m": 60_000, "min": 60_000, "minute": 60_000, "h": 3_600_000, "hour": 3_600_000}
SPANS |= {"day": 86_400_000, "week": 604_800_000}
UNITS = {*SPANS, "month", "year", "b", "byte", "kb", "mb", "gb", "tb", "kib", "mib", "gib", "%"}
UNITS |= {"am", "pm"}
NUMBERS = "zero one two three four five six seven eight nine ten eleven twelve"
TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
#: Words of which a statement can hold only one: choosing another contradicts it.
ALTERNATIVES = (
    "== != === !== < > <= >=",
    "before after",
    "true false",
    "&& ||",
    "+ -",
    "greater less more fewer",
    "second minute hour day",
    "enable disable",
    "allow forbid deny reject accept disallow",
    "include exclude",
    "required optional",
    "sync async synchronous asynchronous synchronously asynchronously",
    "ascending descending",
    "inclusive exclusive",
    "public private",
    "safe unsafe",
    "mutable immutable",
    "least most",
    "above below",
    "first last",
    "oldest newest",
    "up down",
    "uppercase lowercase",
    "case-sensitive case-insensitive",
    "half-even half-up half-down",
    "tabs spaces",
    "snake_case camelcase pascalcase kebab-case",
    "npm yarn pnpm",
    "postgres postgresql mysql mariadb sqlite mongodb",
    "hourly daily nightly weekly monthly",
    "monday tuesday wednesday thursday friday saturday sunday",
)
#: Nouns that have one value, so that "the format is X" contradicts "the format is Y".
SETTINGS = (
    "default|branch|format|encoding|timezone|zone|region|database|backend|engine|language|locale"
    "|currency|level|mode|runner|linter|formatter|manager|framework|owner|host|url|name|prefix"
    "|separator|delimiter|algorithm|license|licence|protocol|provider|version|directory|folder"
)
CHOICE = (
    rf"\b(?:{SETTINGS}) (?:is|=|is now|must be|should be) (\S+)$"
    r"|\bdefaults to (\S+)$|^(?:\w+ )?use (\S+) (?:for|as) "
)
#: A name with a version in it, such as sha256 or us-east-1, that is chosen last of all.
VERSIONED = r"\D+ (?:with|to|at|is|uses?|using) (?:/ )?([a-z]+(?:-[a-z]+-|/v)?\d+)$"
ASSIGNED = r"\w ?= ?[\"'`]?([a-z]\w*)\b(?![.(])"
#: "Never more than 3" and "never more than 5" set two limits, though both say "never".
BOUND = r"\b(?:than|exceeds?|beyond|above|below|over|under) \W?\d"
#: A number after one of these says which thing is meant, and is not that thing's value.
LABELS = {"step", "phase", "issue", "ticket", "bug", "pr", "rfc", "pep", "case", "item", "number"}
VERBS = {"is", "are", "was", "were", "has", "have", "must", "should", "can", "will", "does", "do"}
COMMANDS = {
    *("use", "keep", "allow", "retry", "wait", "run", "set", "limit", "require", "pin", "start"),
    *("indent", "cap", "send", "store", "support", "target", "max", "min", "we"),
    *("only", "at", "up", "to", "=", "need", "return", "take"),
}
SYMMETRIC = {"and", "or", "nor", "==", "!=", "plus", "+", "&&", "||"}
