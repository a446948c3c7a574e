"""Secrets are replaced before any write or request. Every repeat in a pattern is bounded."""

from __future__ import annotations

import re

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any, TypeVar

    Value = TypeVar("Value")

MARK = "[redacted]"

_NAMES = (
    r"pass(?:word|wd|phrase)|(?<![a-z])(?:pwd|pass(?=\s?=))|secret|token|credentials?"
    r"|(?:api|access|private|secret|signing|encryption|account|license|master)[_\- ]?key"
)
_VALUE = r"""(?P<secret>"[^"\n]{1,500}"|'[^'\n]{1,500}'|`[^`\n]{1,500}`|[^\s"'`]{1,2000})"""
_NAME_CUES = ("pass", "pwd", "secret", "token", "credential", "key")
_TOKENS = {
    ("akia", "asia"): r"(?:AKIA|ASIA)[0-9A-Z]{16}",
    ("ghp_", "gho_", "ghu_", "ghs_", "ghr_"): r"gh[pousr]_[A-Za-z0-9]{20,255}",
    ("github_pat_",): r"github_pat_\w{20,255}",
    ("glpat-",): r"glpat-[\w.-]{16,255}",
    ("sk-",): r"sk-(?=[\w-]{0,255}[0-9A-Z])[\w-]{20,255}",
    ("k_live_", "k_test_", "whsec_"): r"(?:[sr]k_(?:live|test)|whsec)_[A-Za-z0-9]{10,255}",
    ("xox", "xapp-"): r"(?:xox[abeoprs]|xapp)-[\w-]{10,255}",
    ("aiza",): r"AIza[\w-]{30,60}",
    ("ya29.", "gocspx-"): r"(?:ya29\.|GOCSPX-)[\w.-]{20,500}",
    ("hf_", "npm_", "gsk_", "xai-", "dop_v1_", "shpat_", "lin_api_", "pplx-"): (
        r"(?:hf_|npm_|gsk_|xai-|dop_v1_|shpat_|lin_api_|pplx-)[A-Za-z0-9]{28,255}"
    ),
    ("pypi-",): r"pypi-AgE[\w-]{20,500}",
    ("sg.",): r"SG\.[\w-]{16,64}\.[\w-]{16,128}",
    ("hvs.",): r"hvs\.[\w-]{20,255}",
    ("age-secret-key-",): r"AGE-SECRET-KEY-1[0-9A-Z]{20,100}",
    ("eyj",): r"eyJ[\w-]{8,2000}\.[\w-]{8,8000}\.[\w-]{0,2000}",
}


def _always(_: str) -> bool:
    return True


def _is_literal(value: str) -> bool:
    """Tell a value from a placeholder, a variable or a piece of code."""
    code = r"[\w.]{1,80}[(\[].*|[A-Za-z_]{1,40}(\.[A-Za-z_]\w{0,40}){1,6}|[A-Z]+(_[A-Z]+){1,8}"
    return not (value[0] in "$<{%*[(" or value.strip(".xX") == "" or re.fullmatch(code, value))


def _looks_random(value: str) -> bool:
    """Tell a secret from the word or number that follows a name such as `token` in a sentence."""
    letters, digits = any(map(str.isalpha, value)), any(map(str.isdigit, value))
    odd = any(char in "!@#$%^&*+" for char in value)
    unit = re.fullmatch(
        r"\d{1,5}-?[a-z]{1,12}|(?i:sha|aes|[hre]s|utf|base|argon)-?\d{1,3}\w*", value
    )
    return len(value) >= 6 and letters and (digits or odd) and not unit and _is_literal(value)


def _is_password(value: str) -> bool:
    types = ("str", "string", "bytes", "none", "null", "true", "false", "password", "required")
    return len(value) >= 4 and value.lower() not in types and _is_literal(value)


def _is_key(value: str) -> bool:
    return _looks_random(value) or (len(value) >= 20 and value.isalnum())


#: Words of which one must be present, a pattern whose `secret` group goes, and a test of that.
_RULES: list[tuple[tuple[str, ...], str, Callable[[str], bool]]] = [
    (
        ("private key",),
        r"(?P<secret>-----BEGIN [A-Z ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----"
        r"(?:[\s\S]{0,12000}?-----END [A-Z ]{1,50}-----|(?:(?:\s|\\n){1,9}[\w+/=]{16,99}){1,200}))",
        _always,
    ),
    (  # a private profile value, as piped to the command
        ("--private",),
        r"\b(?:echo|printf)\s(?P<secret>[^\n|]{1,2000})\|[^\n|]{1,300}\sprofile\s{1,9}set\s",
        _always,
    ),
    (  # or as typed into a chat or a shell
        ("--private",),
        r"\bprofile\s{1,9}set\s{1,9}(?=[^\n]{0,20000}?--private)(?P<secret>[^\n]{1,20000})",
        _always,
    ),
    (  # a password with both @ and /, where the next rule would take a part for the host
        ("://",),
        r"://[^\s/:@]{0,200}:(?P<secret>[^\s/@]{1,99}@[^\s/@.:]{0,99}/[^\s@]{0,99}[^\s@/])@\w",
        _looks_random,
    ),
    (("://",), r"://[^\s/:@]{0,200}:(?P<secret>[^\s/]{1,300})@", _is_literal),
    (("://",), r"://[^\s/:@]{0,200}:(?!\d+/)(?P<secret>[^\s@]{1,300})@[\w.-]", _looks_random),
    (("://",), r"://(?P<secret>\w{24,200})@", _looks_random),
    (
        ("hooks.slack.com", "/api/webhooks/"),
        r"(?:hooks\.slack\.com/services|/api/webhooks)/(?P<secret>[\w/-]{20,200})",
        _always,
    ),
    *((cues, rf"(?<![\w-])(?P<secret>{token})", _always) for cues, token in _TOKENS.items()),
    (("bearer", "basic"), r"(?i)\bbearer\s{1,3}(?P<secret>[\w.~+/=-]{12,4000})", _is_key),
    (("basic",), r"(?i)authorization\W{1,5}basic\s(?P<secret>[\w+/=]{8,500})", _always),
    (("curl",), r"\s(?:-u|--user)\s['\"]?[^\s:]{1,99}:(?P<secret>[^\s'\"]{1,200})", _is_literal),
    (
        ("pass", "pwd"),
        rf"""(?i)(?:pass(?:word|wd|phrase)|_pwd|_pass)(?:=|["']?\s?[:=]\s?(?=["'])){_VALUE}""",
        _is_password,
    ),
    (
        _NAME_CUES,
        rf"""(?i)(?:{_NAMES})(?:_[a-z]{{1,12}}){{0,2}}["']?\s{{0,3}}(?:=>|:=|[:=])\s{{0,3}}{_VALUE}""",
        _is_key,
    ),
    (
        _NAME_CUES,
        rf"(?i)(?:{_NAMES})\s(?:(?:for|of|on|to)\s(?:[\w.@/-]{{1,40}}\s){{1,4}}?)?"
        rf"(?:is|was|to)(?:\s(?:now|still|set to))?:?\s{_VALUE}",
        _looks_random,
    ),
    (("pass",), rf"(?i)pass(?:word|phrase)\s{_VALUE}", _looks_random),
    (("--token", "-key", "-secret"), rf"--[a-z-]{{0,20}}(?:{_NAMES})\s{_VALUE}", _looks_random),
    (
        ("aws",),
        r"(?<![\w/+])(?P<secret>(?![0-9a-f]{40})[A-Za-z0-9/+]{40})(?![\w/+])",
        _looks_random,
    ),
]
_CUES = {cue for cues, _, _ in _RULES for cue in cues}
_SECRET_NAMES = ("password", "passwd", "passphrase", "secret", "token", "api_key", "apikey")
#: Fields that hold our own identifiers and git's, which must stay as they are.
_IDENTIFIERS = frozenset(("id", "uid", "op", "at", "created_at", "anchors", "branch_id"))


def redact(text: str) -> str:
    """Return `text` with each secret replaced, and the words around it kept."""
    lowered = text.lower()
    if not (present := {cue for cue in _CUES if cue in lowered}):
        return text
    for cues, pattern, is_secret in _RULES:
        if not present.isdisjoint(cues):
            text = _replace(text, pattern, is_secret)
    return text


def redact_all(value: Value) -> Value:
    """Redact every text inside JSON-like data."""
    clean: Any = value
    if isinstance(value, str):
        clean = redact(value)
    elif isinstance(value, list | tuple):
        clean = [redact_all(item) for item in value]
    elif isinstance(value, dict):
        clean = {name: _redact_field(name, item) for name, item in value.items()}
    return clean  # type: ignore[no-any-return]


def _redact_field(name: str, value: object) -> object:
    if name in _IDENTIFIERS:
        return value
    if isinstance(value, str) and value and str(name).lower().endswith(_SECRET_NAMES):
        return MARK
    return redact_all(value)


def _replace(text: str, pattern: str, is_secret: Callable[[str], bool]) -> str:
    def hide(match: re.Match[str]) -> str:
        found = match["secret"]
        quoted = len(found) > 2 and found[0] == found[-1] and found[0] in "\"'`"
        value = found[1:-1] if quoted else found.rstrip(".,;:)")
        if not value or not is_secret(value):
            return match[0]
        start = match.start("secret") + quoted
        return text[match.start() : start] + MARK + text[start + len(value) : match.end()]

    return re.sub(pattern, hide, text)
