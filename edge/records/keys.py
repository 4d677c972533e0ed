"""The store's random key, locked once by the passphrase and once by the recovery code."""

import base64
import hmac
import json
import re
import secrets
import unicodedata
from dataclasses import dataclass, field
from functools import cached_property

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from cryptography.hazmat.primitives.kdf.scrypt import Scrypt

from edge.errors import SkinreadError

COST = 17  # scrypt's N is 2 to this power, which takes 128 MB
_CODE_COST = 4  # a recovery code has 120 random bits, so guessing needs no slowing
_MOST_COST = 20
_NONCE_BYTES = 12
_CODE = re.compile("[A-Z2-7]{24}")
LEAST_CHARACTERS = 10


@dataclass(frozen=True)
class Key:
    secret: bytes = field(default_factory=lambda: secrets.token_bytes(32), repr=False)

    def derive(self, purpose: bytes) -> "Key":
        return Key(hmac.digest(self.secret, purpose, "sha256"))

    @cached_property
    def _cipher(self) -> AESGCM:
        return AESGCM(self.secret)

    def seal(self, content: bytes, place: str) -> bytes:
        """It opens only at the same `place`, so that nothing can be moved to another patient."""
        nonce = secrets.token_bytes(_NONCE_BYTES)
        return nonce + self._cipher.encrypt(nonce, content, place.encode())

    def open(self, sealed: bytes, place: str) -> bytes:
        if not isinstance(sealed, bytes) or len(sealed) < _NONCE_BYTES:
            raise InvalidTag
        return self._cipher.decrypt(sealed[:_NONCE_BYTES], memoryview(sealed)[_NONCE_BYTES:], place.encode())


def passphrase_lock(key: Key, passphrase: str, cost: int = COST) -> str:
    if len(_typed(passphrase)) < LEAST_CHARACTERS:
        raise SkinreadError(
            "weak-passphrase",
            f"That passphrase is too short. Use {LEAST_CHARACTERS} characters or more: four words do well.",
        )
    return _lock(key, _typed(passphrase), cost)


def recovery_lock(key: Key) -> tuple[str, str]:
    """The lock, and its new code."""
    code = base64.b32encode(secrets.token_bytes(15)).decode()
    return _lock(key, code, _CODE_COST), "-".join(re.findall("....", code))


def unlock(locks: dict[str, str], secret: str) -> Key:
    """`secret` is the passphrase or the recovery code."""
    code = re.sub(r"[\W_]", "", secret.upper()).translate(str.maketrans("018", "OIB"))
    tries = [("recovery", code)] if _CODE.fullmatch(code) else []
    for name, text in (*tries, ("passphrase", _typed(secret))):
        lock = json.loads(locks[name])
        try:
            return Key(
                _stretch(text, bytes.fromhex(lock["salt"]), lock["cost"]).open(
                    bytes.fromhex(lock["key"]), "key"
                )
            )
        except InvalidTag:
            continue
    raise SkinreadError(
        "wrong-passphrase", "That is not the passphrase. Try again, or give the recovery code."
    )


def _typed(passphrase: str) -> str:
    """Keyboards differ in how they spell an accent, and a phone's adds a space."""
    return unicodedata.normalize("NFKC", passphrase).strip()


def _lock(key: Key, secret: str, cost: int) -> str:
    salt = secrets.token_bytes(16)
    return json.dumps(
        {"cost": cost, "salt": salt.hex(), "key": _stretch(secret, salt, cost).seal(key.secret, "key").hex()}
    )


def _stretch(secret: str, salt: bytes, cost: int) -> Key:
    if not 1 <= cost <= _MOST_COST:
        raise ValueError("The lock is damaged.")
    return Key(Scrypt(salt, 32, 2**cost, 8, 1).derive(secret.encode(errors="surrogatepass")))
