"""What a secret looks like, alone or beside its name. Every repeat in a pattern is bounded."""

from __future__ import annotations

import re

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

_PASSWORD = r"pass(?:word|wd|phrase|code)|(?<![a-z])pwd?(?![a-z])"
_NAMES = (
    rf"{_PASSWORD}|(?<![a-z])pass(?=\s?[=:])|secret|token|credentials?|creds"
    r"|(?:api|access|private|secret|signing|encryption|account|license|master)[_\- ]?key"
)
_PASSWORD_CUES = ("pass", "pw")
_NAME_CUES = (*_PASSWORD_CUES, "secret", "token", "cred", "key")
#: After a secret's name, these words name something about it, as in `token_url`.
_ABOUT = (
    r"(?:type|name|ur[il]|path|file|dir|header|field|env|var|id|ttl|len|length|prefix|format|arn"
    r"|endpoint|algorithm|algo|hasher|policy|pattern|regex|version|ref)s?\b"
)
_QUOTED = r""""[^"\n]{1,500}"|'[^'\n]{1,500}'|`[^`\n]{1,500}`"""
#: A bare value ends where a query or a connection string goes on to its next field.
_BARE = r"""(?:(?![;&][A-Za-z_ ]{1,30}=|</)[^\s"'`]){1,2000}"""
_VALUE = rf"(?P<secret>{_QUOTED}|{_BARE})"
#: What stands between a name and its value in code, configuration and Markdown.
_GIVEN = (
    r"""(?:\\?["']\]?|\*\*|`)?(?:\s{0,3}(?:=>|:=|[:=：])(?:\*\*)?|\s[-|]\s|\s{1,20}value:)"""
    r"""\s{0,12}(?:\\(?="))?"""
)
_IS = (
    r"(?:'s|\s(?:(?:for|of|on|to|in|from|we|i|that)\s(?:[\w.@/!'-]{1,40}\s){1,7}?)?(?:is|was|to))"
    r"(?:\s(?:now|still|just|set to|changed to))?:?\s"
)
_PREFIXES = (
    *("hf_", "npm_", "gsk_", "xai-", "dop_v1_", "shpat_", "shpss_", "lin_api_", "pplx-", "r8_"),
    *("dckr_pat_", "atatt3", "sbp_", "sb_secret_", "dapi", "glsa_", "glc_", "ntn_", "tskey-"),
    *("pmak-", "nvapi-", "figd_", "sntrys_", "sntryu_", "sq0atp-", "sq0csp-", "lsv2_", "rubygems_"),
)
_TOKENS = {
    ("akia", "asia"): r"(?:AKIA|ASIA)[0-9A-Z]{16}",
    ("ghp_", "gho_", "ghu_", "ghs_", "ghr_"): r"gh[pousr]_[A-Za-z0-9]{20,255}",
    ("github_pat_",): r"github_pat_\w{20,255}",
    ("glpat-", "glrt-", "gldt-", "glptt-"): r"gl(?:pat|rt|dt|ptt)-[\w.-]{16,255}",
    ("sk-",): r"sk-(?=[\w-]{0,255}[A-Za-z0-9]{16}|[\w-]{0,255}\d)[\w-]{20,255}",
    ("k_live_", "k_test_", "whsec_"): r"(?:[sr]k_(?:live|test)|whsec)_[A-Za-z0-9]{10,255}",
    ("xox", "xapp-"): r"(?:xox[abeoprs]|xapp)-[\w-]{10,255}",
    ("aiza",): r"AIza[\w-]{30,60}",
    ("ya29.", "gocspx-"): r"(?:ya29\.|GOCSPX-)[\w.-]{20,500}",
    _PREFIXES: rf"(?i:{'|'.join(_PREFIXES)})(?=[\w-]{{0,60}}[A-Za-z0-9]{{24}})[\w=-]{{28,500}}",
    (":aa",): r"(?:bot)?\d{8,12}:AA[\w-]{30,40}",
    ("dp.",): r"dp\.(?:st|pt|sa|ct)\.[\w.-]{40,99}",
    ("ls0tls1crudjt",): r"LS0tLS1CRUdJT[\w+/=]{40,20000}",  # a PEM file in base64
    ("pypi-",): r"pypi-AgE[\w-]{20,500}",
    ("sg.",): r"SG\.[\w-]{16,64}\.[\w-]{16,128}",
    ("hvs.",): r"hvs\.[\w-]{20,255}",
    ("age-secret-key-",): r"AGE-SECRET-KEY-1[0-9A-Z]{20,100}",
    ("eyj",): r"eyJ[\w-]{8,2000}\.[\w-]{8,8000}\.[\w-]{0,2000}",
}
_PLACEHOLDER = (
    r"[<{%*\[(].*|\$(?:[{(].*|[A-Z_][A-Z\d_]*|[A-Za-z_:]+|\d)|[.xX]+|[A-Z]+(?:_[A-Z]+){1,8}"
)
_CODE = r"[\w.]{1,80}[(\[].*|[A-Za-z_]{1,40}(?:\.[a-z_]\w{0,40}|\.[A-Z_]{2,40}\b){1,6}"
#: A unit, a standard, a path or a name made of words: each has digits, and none is a secret.
_TERM = (
    r"\d{1,5}-?[a-z]{1,12}|(?:~|\.{0,2})(?:/[a-z.][\w.-]{0,30}){2,12}|\w{2,9}://.*"
    r"|(?i:sha|aes|[hre]s|utf|base|argon|pbkdf|rfc|oauth|bcrypt|md|v(?=\d\b))-?\d{1,4}[\w-]{0,20}"
    r"|[a-z]{2,12}(?:_[a-z]{2,12}){0,3}_(?:token|key|secret|password)\d?"
)
#: What a password is said to be, or is declared as, when the word is not the password itself.
_DESCRIBES = (
    r"[a-z-]*(?:ed|ing|al|ble|ive|ory|ary|ly|ent|ous|en|less)|(?:in|un)?(?:correct|valid|secure"
    r"|known|set|safe)|secret|private|public|strong|random|plaintext|unique|(?:long|short)er"
)
_TYPES = (
    r"(?i:str|string|bytes|text|none|null|true|false|undefined|required|optional|bool(?:ean)?"
    r"|(?:[a-z]{1,20}_){0,3}(?:password|passwd|pwd|secret))|[A-Z][a-z]+(?:Str|String|Field)"
    r"|[a-z]{1,20}(?:Password|Secret)"
)
_MIN_GENERATED = 20


def _always(_: str) -> bool:
    return True


def _is_filled(value: str) -> bool:
    return not re.fullmatch(_PLACEHOLDER, value)


def _is_literal(value: str) -> bool:
    """Tell a value from a placeholder, a variable or a piece of code."""
    return _is_filled(value) and not re.fullmatch(_CODE, value)


def _looks_random(value: str) -> bool:
    """Tell a secret from the word or number that follows a name such as `token` in a sentence."""
    letters, digits = any(map(str.isalpha, value)), any(map(str.isdigit, value))
    odd = any(char in "!@#$%^&*+" for char in value.rstrip("!*"))
    mixed = len(value) >= 6 and letters and (digits or odd)
    return mixed and _is_literal(value) and not re.fullmatch(_TERM, value)


def _is_generated(value: str) -> bool:
    """Whether it mixes cases and digits more often than any name made of words does."""
    runs = re.findall(r"[A-Z]?[a-z]+|[A-Z]+|\d+", value)
    mixed = value not in (value.lower(), value.upper()) and any(map(str.isdigit, value))
    return len(value) >= _MIN_GENERATED and mixed and 3 * len(runs) >= len(value)


def _is_password(value: str) -> bool:
    named = value.startswith(("/", "~/")) or re.fullmatch(_TYPES, value)
    return len(value) >= 4 and not named and _is_literal(value)


def _is_spoken_password(value: str) -> bool:
    """Whether the last word of "the password is …" is the password."""
    plain = len(value) >= 6 and value.isalnum() and not re.fullmatch(f"{_DESCRIBES}|{_TERM}", value)
    return plain and _is_password(value)


def _is_key(value: str) -> bool:
    return _looks_random(value) or (len(value) >= _MIN_GENERATED and value.isalnum())


#: Words of which one must be present, a pattern whose `secret` group goes, and a test of that.
RULES: list[tuple[tuple[str, ...], str, Callable[[str], bool]]] = [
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
    (("://",), r"://[^\s/:@]{0,200}:(?!\d+\?)(?P<secret>[^\s/]{1,300})@", _is_filled),
    (("://",), r"://[^\s/:@]{0,200}:(?!\d+[/?])(?P<secret>[^\s@]{1,300})@[\w.-]", _looks_random),
    (("://",), r"://(?P<secret>\w{24,200})@", _looks_random),
    (("@tcp(", "@unix("), r"\w:(?P<secret>[^\s:]{1,200})@(?:tcp|unix)\(", _is_filled),
    (("jdbc:oracle",), r"jdbc:oracle:\w{1,9}:\w{1,99}/(?P<secret>[^\s@]{1,200})@", _is_filled),
    (
        ("hooks.slack.com", "/api/webhooks/"),
        r"(?:hooks\.slack\.com/[a-z]{1,12}|/api/webhooks)/(?P<secret>[\w/-]{20,200})",
        _always,
    ),
    *(
        (cues, rf"(?:(?<![\w-])|(?<=\\[nt])|(?<=%[23][0AD]))(?P<secret>{token})", _always)
        for cues, token in _TOKENS.items()
    ),
    (("bearer",), r"(?i)\bbearer\s{1,3}(?P<secret>[\w.~+/=-]{12,4000})", _is_key),
    (("basic",), r"(?i)authorization\W{1,5}basic\s(?P<secret>[\w+/=]{8,500})", _always),
    (
        ("curl",),
        r"\s(?:-u|--user)[\s=]['\"]?(?!\d+:\d+\s)[^\s:]{1,99}:(?P<secret>[^\s'\"]{1,200})",
        _is_literal,
    ),
    (
        ("mysql", "mariadb", "sshpass", "login", "redis-cli", "mongo"),
        r"(?:(?:mysql|mariadb)\w{0,9}\s(?:[^\n|;]{0,200}?\s)?-p|sshpass\s-p\s?"
        r"|(?:\slogin|mongo\w{0,9})\s(?:[^\n|;]{0,200}?\s)?-p\s"
        rf"|redis-cli\s(?:[^\n|;]{{0,200}}?\s)?-a\s){_VALUE}",
        _is_password,
    ),
    (
        ("identified by", "with password", "encrypted password"),
        r"(?i)(?:identified by|(?:with|encrypted) password)\s(?P<secret>'[^'\n]{1,500}')",
        _is_filled,
    ),
    (
        _PASSWORD_CUES,
        rf"(?i)(?:{_PASSWORD}|(?:db|user|admin|root|smtp|mail)_pass)"
        rf"""(?:=|>(?=[^<\s]{{1,200}}</)|(?:{_GIVEN}|{_IS})(?=["'`])){_VALUE}""",
        _is_password,
    ),
    (("--pass",), rf"--password\s(?=\S{{1,200}}(?:\s-|\s?$|`)){_VALUE}", _is_spoken_password),
    (  # an environment variable
        ("_pass", "_secret", "password"),
        rf"(?:PASSWORD|_PASS|_SECRET|SECRET_KEY)(?:=|\s=\s|:\s){_VALUE}",
        _is_password,
    ),
    (
        ("pass",),
        rf"(?im)pass(?:word|phrase|code)(?::\s|{_IS})(?P<secret>\w{{1,99}})(?=\.?$|\.\s)",
        _is_spoken_password,
    ),
    (
        _NAME_CUES,
        rf"(?i)(?:{_NAMES})(?:_(?!{_ABOUT})[a-z]{{1,12}}){{0,2}}(?!_)(?:{_GIVEN}|{_IS}){_VALUE}",
        _is_key,
    ),
    (  # in prose, or as an argument or a default
        ("pass",),
        rf"""(?i)pass(?:word|phrase)(?:\s|["'],\s?(?=["'])|\((?=["'])){_VALUE}""",
        _looks_random,
    ),
    (
        ("password",),
        r"(?<!\S)(?P<secret>\S{6,99})\s(?:is|as)\s(?:the|my|our)\s(?:[\w-]{1,20}\s){0,2}password\b"
        r"(?!\s(?:hash|reset|field|polic|manager|column))",
        _looks_random,
    ),
    (
        ("login", "log in", "sign in", "creds", "credentials", "auth"),
        r"(?i)(?:\b(?:(?:log ?in|sign in)(?: with| as| is|:)|(?:creds|credentials) are)"
        rf"""\s[\w.@-]{{1,60}}(?:\s/\s|:(?!\d+\b))|auth=?\(["'][^"'\n]{{1,99}}["'],\s?){_VALUE}""",
        _looks_random,
    ),
    (
        ("--token", "-key", "-secret", "-token"),
        rf"--[a-z-]{{0,20}}(?:{_NAMES})\s{_VALUE}",
        _looks_random,
    ),
    (  # a long run of hex, straight after a word that is too common to go by alone
        (*_NAME_CUES, "auth", "sig", "cookie"),
        r"(?i)(?:token|secret|api.?key|_key|[?&]key|auth|signature|[?&]sig|cookie:\s\w{1,40})"
        r"""["']?[\s:=]{1,3}["'`]?(?P<secret>[0-9a-f]{32,128})\b""",
        _always,
    ),
    (  # or a generated string, anywhere near one
        (*_NAME_CUES, "auth", "sig", "cookie"),
        rf"(?i)(?:{_NAMES}|key|auth(?!or\b)|\bsig(?:nature)?\b|cookie)[^\n]{{0,40}}?"
        r"(?<![\w+/%.-])(?P<secret>[\w+/%-]{20,2000}={0,2})",
        _is_generated,
    ),
    (("aws",), r"(?<![\w/+])(?P<secret>[A-Za-z0-9/+]{40})(?![\w/+])", _is_generated),
]
