"""The private profile's file: one JSON object under AES-256-GCM, whose key is never on disk here.

The file is one line of JSON: `format`, `key` (keyring or passphrase), `salt`, `nonce` and `data`.
The first three are authenticated with the data. The salt also names the key in the keyring.
"""

import hashlib
import json
import os
import unicodedata
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from cryptography.hazmat.primitives.kdf.scrypt import Scrypt

from omni_memory.workspace.errors import OmniError
from omni_memory.workspace.files import read_bytes, write_atomic
from omni_memory.workspace.home import ensure_home
from omni_memory.workspace.locks import Lock
from omni_memory.workspace.profile import private_path as path

FORMAT = 1
SERVICE = "omni-memory"
#: Asks the user for a passphrase; it is told whether that is a new one.
Ask = Callable[[bool], str]

_HEADER = ("format", "key", "salt")
#: The length of what is stored is hidden to within this many bytes.
_PADDING = 256


class Locked(OmniError):
    """The private profile cannot be opened. Nothing was written."""


def exists() -> bool:
    return os.path.exists(path())


def read(ask: Ask | None = None) -> dict[str, Any]:
    sealed = _sealed()
    return _open(sealed, _key(sealed, ask)) if sealed else {}


@contextmanager
def editing(ask: Ask | None = None) -> Iterator[dict[str, Any]]:
    """Yield the values, and store them if the block ends well. The first use makes the key."""
    ensure_home()
    with Lock(path() + ".lock"):
        if sealed := _sealed():
            key = _key(sealed, ask)
            values = _open(sealed, key)
        else:
            (sealed, key), values = _new_key(ask), {}
        yield values
        plain, nonce = json.dumps(values).encode(), os.urandom(12)
        plain += b" " * (-len(plain) % _PADDING)
        data = AESGCM(key).encrypt(nonce, plain, _header(sealed))
        write_atomic(path(), _text(sealed | {"nonce": nonce.hex(), "data": data.hex()}), sync=True)


def _text(sealed: dict[str, Any]) -> bytes:
    return json.dumps(sealed).encode() + b"\n"


def _header(sealed: dict[str, Any]) -> bytes:
    return _text({name: sealed[name] for name in _HEADER})


def _sealed() -> dict[str, Any] | None:
    if (content := read_bytes(path())) is None:
        return None
    try:
        found = json.loads(content)
        if found["format"] > FORMAT:
            raise Locked(f"{path()} was changed, or written by a newer omni-memory; try upgrading")
        sealed = {name: found[name] for name in ("format", "key")}
        sealed |= {name: bytes.fromhex(found[name]).hex() for name in ("salt", "nonce", "data")}
        if _text(sealed) == content and sealed["key"] in ("keyring", "passphrase"):
            return sealed
        raise ValueError("not as it was written")
    except (ValueError, KeyError, TypeError, RecursionError):
        raise Locked(f"{path()} has been changed or damaged; restore it from a copy") from None


def _open(sealed: dict[str, Any], key: bytes) -> dict[str, Any]:
    nonce, data = bytes.fromhex(sealed["nonce"]), bytes.fromhex(sealed["data"])
    try:
        values: dict[str, Any] = json.loads(AESGCM(key).decrypt(nonce, data, _header(sealed)))
    except (InvalidTag, ValueError):
        wrong = "passphrase" if sealed["key"] == "passphrase" else "key in the system keyring"
        raise Locked(f"cannot decrypt {path()}: wrong {wrong}, or the file was changed") from None
    return values


def _key(sealed: dict[str, Any], ask: Ask | None) -> bytes:
    if sealed["key"] == "passphrase":
        return _derived(sealed["salt"], ask, is_new=False)
    from keyring.errors import KeyringError

    try:
        secret = (ring := _keyring()) and ring.get_password(SERVICE, _account(sealed["salt"]))
    except KeyringError as error:
        raise Locked(f"the system keyring did not open ({error}); unlock it") from None
    if not secret:
        raise Locked(f"the key to {path()} is not in the system keyring, or that is out of reach")
    return _from_secret(secret)


def _new_key(ask: Ask | None) -> tuple[dict[str, Any], bytes]:
    from keyring.errors import KeyringError

    salt, secret = os.urandom(16).hex(), os.urandom(32).hex()
    if ring := _keyring():
        try:
            ring.set_password(SERVICE, _account(salt), secret)
            kept = ring.get_password(SERVICE, _account(salt)) == secret
        except KeyringError:
            kept = False  # locked, or with no desktop to unlock it on: a passphrase serves
        if kept:
            return {"format": FORMAT, "key": "keyring", "salt": salt}, _from_secret(secret)
    return {"format": FORMAT, "key": "passphrase", "salt": salt}, _derived(salt, ask, is_new=True)


def _keyring() -> Any:
    """Return the system keyring. Those ranked under 1 are absent, or keep keys in a plain file."""
    import keyring

    chosen = keyring.get_keyring()
    return next(
        (ring for ring in getattr(chosen, "backends", [chosen]) if ring.priority >= 1), None
    )


def _account(salt: str) -> str:
    return f"private-profile-{salt}"


def _from_secret(secret: str) -> bytes:
    return hashlib.sha256(secret.encode(errors="replace")).digest()


def _derived(salt: str, ask: Ask | None, *, is_new: bool) -> bytes:
    passphrase = os.environ.get("OMNI_MEMORY_PASSPHRASE") or (ask(is_new) if ask else "")
    if not passphrase:
        why = "there is no system keyring, so the private profile" if is_new else path()
        raise Locked(f"{why} needs a passphrase: use a terminal, or set OMNI_MEMORY_PASSPHRASE")
    typed = unicodedata.normalize("NFKC", passphrase).encode(errors="surrogatepass")
    return Scrypt(bytes.fromhex(salt), length=32, n=2**17, r=8, p=1).derive(typed)
