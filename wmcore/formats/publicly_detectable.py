"""A publicly detectable mark, after Fairoze et al.: the words themselves spell out an Ed25519 signature.

A block is an opening, which is signed, and then segments of a fixed number of letters. Each segment hashes to two
bits. The first few are zero, so that a block can be told at a glance; the rest are the signature and its
Reed-Solomon parity. The hash only carries bits: what cannot be forged is the signature.
"""

import hashlib
from collections.abc import Set
from dataclasses import dataclass
from random import Random
from typing import TYPE_CHECKING, Annotated, Self

import numpy as np
from pydantic import Field, model_validator

from wmcore.arrays import Array, Hashes, Ints
from wmcore.formats.format import Fields, Format
from wmcore.formats.params import Params

if TYPE_CHECKING:
    from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

HEADER = 12
"""Segments."""
HEADER_ERRORS = 2
_SIGNATURE_BYTES = 64
_DOMAIN = b"wmlens publicly-detectable 1\0"
_SHIFTS = np.array([6, 4, 2, 0], np.uint8)

RawKey = Annotated[str, Field(pattern=r"^[0-9a-fA-F]{64}$")]


def _mix(state: Hashes, value: Array | int) -> Hashes:
    """SplitMix64's finaliser, on the sum."""
    z = state + np.asarray(value).astype(np.uint64) + np.uint64(0x9E3779B97F4A7C15)
    z = (z ^ z >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    z = (z ^ z >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return np.asarray(z ^ z >> np.uint64(31))


@dataclass(frozen=True, repr=False, kw_only=True)
class SignedBlocks:
    public_key: bytes
    opening: int
    """Letters, as is `segment`."""
    segment: int
    errors: int
    """How many wrong bytes the parity mends."""

    @property
    def segments(self) -> int:
        return HEADER + 4 * (_SIGNATURE_BYTES + 2 * self.errors)

    @property
    def length(self) -> int:
        return self.opening + self.segments * self.segment

    def names(self, letters: Ints, width: int) -> Hashes:
        """A hash of the `width` letters from each place on. The last axis is the text."""
        seed = int.from_bytes(hashlib.sha256(self.public_key).digest()[:8], "little")
        count = letters.shape[-1] - width + 1
        state = np.full((*letters.shape[:-1], count), seed, np.uint64)
        for place in range(width):
            state = _mix(state, letters[..., place : place + count])
        return state

    def symbols(self, opening: Hashes, place: Ints | int, segment: Hashes) -> Array:
        """The two bits of a block's segment number `place`, from the names of the opening and of the segment."""
        return (_mix(_mix(opening, place), segment) >> np.uint64(62)).astype(np.uint8)

    def spell(self, opening: Ints, private_key: str) -> Array:
        """The symbols that must follow this opening."""
        from reedsolo import RSCodec

        signature = _private(private_key).sign(self._message(opening))
        codeword = np.frombuffer(RSCodec(2 * self.errors).encode(signature), np.uint8)
        return np.concatenate([np.zeros(HEADER, np.uint8), (codeword[:, None] >> _SHIFTS & 3).ravel()])

    def signs(self, opening: Ints, symbols: Array) -> bool:
        from cryptography.exceptions import InvalidSignature
        from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey
        from reedsolo import ReedSolomonError, RSCodec

        codeword = (symbols[HEADER:].reshape(-1, 4) << _SHIFTS).sum(axis=1, dtype=np.uint8).tobytes()
        try:
            signature = bytes(RSCodec(2 * self.errors).decode(codeword)[0])
            Ed25519PublicKey.from_public_bytes(self.public_key).verify(signature, self._message(opening))
        except (ReedSolomonError, InvalidSignature):
            return False
        return True

    def _message(self, opening: Ints) -> bytes:
        return _DOMAIN + opening.astype("<u4").tobytes()


def _private(private_key: str) -> "Ed25519PrivateKey":
    from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

    return Ed25519PrivateKey.from_private_bytes(bytes.fromhex(private_key))


def public_half(private_key: str) -> str:
    return _private(private_key).public_key().public_bytes_raw().hex()


class PubliclyDetectable(Params):
    secret_fields = ("private_key",)

    public_key: RawKey
    private_key: RawKey | None = None
    """Needed only to mark."""
    opening_letters: Annotated[int, Field(ge=32, le=512)] = 64
    segment_letters: Annotated[int, Field(ge=6, le=64)] = 12
    errors: Annotated[int, Field(ge=1, le=32)] = 8

    @model_validator(mode="after")
    def _paired(self) -> Self:
        if self.private_key and public_half(self.private_key) != self.public_key.lower():
            raise ValueError("private_key does not belong to public_key")
        return self

    def secrets(self) -> list[int]:
        return [int(self.private_key, 16)] if self.private_key else []

    def is_published(self, known: Set[int]) -> bool:
        """Knowing the public key lets nobody sign."""
        return False

    def schemes(self) -> list[SignedBlocks]:
        shape = {"opening": self.opening_letters, "segment": self.segment_letters, "errors": self.errors}
        return [SignedBlocks(public_key=bytes.fromhex(self.public_key), **shape)]


class PubliclyDetectableFormat(Format):
    name = "publicly-detectable"
    needs_tokenizer = False

    def parse(self, params: Fields) -> Params:
        return PubliclyDetectable.model_validate(params)

    def stand_in_secret(self, params: Fields) -> Fields:
        return {"public_key": "0" * 64}

    def fresh_secret(self, settings: Params, source: Random) -> Fields:
        private_key = source.randbytes(32).hex()
        return {"public_key": public_half(private_key), "private_key": private_key}

    def without_secret(self, params: Fields, settings: Params) -> Fields:
        """What is left is the key to hand out."""
        return {name: value for name, value in params.items() if name != "private_key"}
