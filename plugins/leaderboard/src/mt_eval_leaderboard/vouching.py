"""The owner's signatures, by which a machine without the board's files knows what was checked."""

import json
from contextlib import suppress
from pathlib import Path

import attrs
from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey

from mt_eval_harness.errors import InputError
from mt_eval_harness.files import make_private_folder, user_folder, write_text
from mt_eval_leaderboard import stored
from mt_eval_leaderboard.submission import Submission, file_name

OWNER_FILE, SIGNATURES = "owner.json", "signatures"
_FORMAT = "mt-eval-vouching/1"


@attrs.frozen
class _Stored:
    """A key of either half, or a signature."""

    format: str
    ed25519: str


def public_key(folder: Path) -> str | None:
    return _read(path).hex() if (path := folder / OWNER_FILE).exists() else None


def make_key(folder: Path) -> None:
    """The private half stays in the user folder."""
    key = Ed25519PrivateKey.generate()
    public = key.public_key().public_bytes_raw()
    path = key_file(public.hex())
    if stored.is_inside(path, folder):
        raise InputError(f"Your user folder is inside {folder}. Set MT_EVAL_HOME to another place.")
    make_private_folder(path.parent)
    _write(path, key.private_bytes_raw())
    path.chmod(0o600)
    _write(folder / OWNER_FILE, public)


def key_file(public: str) -> Path:
    return user_folder() / "board-keys" / f"{public[:16]}.json"


def sign(submission: Submission, folder: Path) -> bool:
    """False on a machine that does not have the owner's key."""
    public = public_key(folder)
    if public is None or not key_file(public).exists():
        return False
    key = Ed25519PrivateKey.from_private_bytes(_read(key_file(public)))
    stored.make_folder(folder / SIGNATURES)
    _write(_place(submission, folder), key.sign(_message(submission)))
    return True


def is_signed(submission: Submission, folder: Path, public: str | None) -> bool:
    with suppress(InputError, InvalidSignature, ValueError):
        key = Ed25519PublicKey.from_public_bytes(bytes.fromhex(public or ""))
        key.verify(_read(_place(submission, folder)), _message(submission))
        return True
    return False


def _message(submission: Submission) -> bytes:
    """The digest covers the whole file, with the board that it names."""
    return f"{_FORMAT} {submission.digest()}".encode()


def _place(submission: Submission, folder: Path) -> Path:
    return folder / SIGNATURES / Path(file_name(submission)).name


def _read(path: Path) -> bytes:
    try:
        return bytes.fromhex(stored.typed(path, stored.read(path, _FORMAT), _Stored).ed25519)
    except ValueError:
        raise InputError(f"{path} is damaged. Restore it.") from None


def _write(path: Path, value: bytes) -> None:
    write_text(path, json.dumps({"format": _FORMAT, "ed25519": value.hex()}) + "\n")
