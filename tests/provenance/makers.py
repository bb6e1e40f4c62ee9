"""Signed things made with the outside libraries alone, as another publisher's software would make them."""

import hashlib
from datetime import UTC, datetime, timedelta
from io import BytesIO
from pathlib import Path
from zipfile import ZipFile

import c2pa
from cryptography import x509
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.x509.oid import ExtendedKeyUsageOID

from testkit import copies
from wmcore.provenance.identity import Identity
from wmcore.provenance.trust import pem_of

TEXT = "The council did not accept the offer.\nThe café stays open.\n"
FILES = Path(__file__).parents[1] / "text/files"


def issue(name, issuer=None, *, key=None, authority=False, lifetime=timedelta(days=30), extensions=()):
    """An identity under `issuer`, or a root."""
    key = key or ec.generate_private_key(ec.SECP256R1())
    subject = x509.Name.from_rfc4514_string(f"CN={name},O={name}")
    issuer_key, issuer_name = (issuer.key, issuer.certificates[0].subject) if issuer else (key, subject)
    now = datetime.now(UTC)
    builder = x509.CertificateBuilder(
        issuer_name,
        subject,
        key.public_key(),
        x509.random_serial_number(),
        now - timedelta(days=9),
        now + lifetime,
    )
    usage = x509.KeyUsage(not authority, False, False, False, False, authority, authority, False, False)
    builder = builder.add_extension(x509.BasicConstraints(authority, None), True).add_extension(usage, True)
    for extension in (
        x509.SubjectKeyIdentifier.from_public_key(key.public_key()),
        x509.AuthorityKeyIdentifier.from_issuer_public_key(issuer_key.public_key()),
        *[x509.ExtendedKeyUsage([ExtendedKeyUsageOID.EMAIL_PROTECTION])] * (not authority),
        *extensions,
    ):
        builder = builder.add_extension(extension, False)
    return Identity(
        key, [builder.sign(issuer_key, hashes.SHA256()), *(issuer.certificates if issuer else [])]
    )


def sign(signer, format_name, data, *, assertions=(), embed=True, remote=None):
    """The manifest store and the file."""
    created = {"action": "c2pa.created", "digitalSourceType": "http://c2pa.org/digitalsourcetype/empty"}
    definition = {"assertions": [{"label": "c2pa.actions", "data": {"actions": [created]}}, *assertions]}
    info = c2pa.C2paSignerInfo(signer.algorithm, pem_of(*signer.chain).encode(), signer.key_pem(), None)
    builder, signed = c2pa.Builder(definition), BytesIO()
    if not embed:
        builder.set_no_embed()
    if remote:
        builder.set_remote_url(remote)
    return builder.sign(c2pa.Signer.from_info(info), format_name, BytesIO(data), signed), signed.getvalue()


def store_for(signer, content, start, length):
    """A manifest that signs `content`, and leaves out so many bytes at `start`."""
    digest = list(hashlib.sha256(content.encode()).digest())
    data = {"alg": "sha256", "hash": digest, "pad": [], "exclusions": [{"start": start, "length": length}]}
    assertion = {"label": "c2pa.hash.data", "data": data}
    return sign(signer, "text/plain", b" ", assertions=[assertion], embed=False)[0]


def embedded(signer, text, embed):
    """`embed` puts a store into the text. Tries until the exclusion that was signed is the one that results."""
    start = length = 1
    for _ in range(300):
        result, *exclusion = embed(text, store_for(signer, text, start, length))
        if exclusion == [start, length]:
            return result
        start, length = exclusion
    raise AssertionError("the exclusion never settled")


def docx(text=TEXT):
    return copies.docx("".join(f"<w:p>{copies.run(line)}</w:p>" for line in text.splitlines()))


def pdf(words="The council did not accept the offer."):
    """One page, not compressed, so that a word can be changed in place."""
    content = f"BT /F1 12 Tf 72 720 Td ({words}) Tj ET"
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        "<</Type/Pages/Kids[3 0 R]/Count 1>>",
        "<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Contents 4 0 R/Resources<</Font<</F1 5 0 R>>>>>>",
        f"<</Length {len(content)}>>\nstream\n{content}\nendstream",
        "<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>",
    ]
    body, table = "%PDF-1.7\n", "xref\n0 6\n0000000000 65535 f \n"
    for number, each in enumerate(objects, 1):
        table += f"{len(body):010} 00000 n \n"
        body += f"{number} 0 obj\n{each}\nendobj\n"
    return f"{body}{table}trailer\n<</Size 6/Root 1 0 R>>\nstartxref\n{len(body)}\n%%EOF\n".encode()


def repacked(package, change):
    with ZipFile(BytesIO(package)) as archive:
        return copies.zipped(change({name: archive.read(name) for name in archive.namelist()}))


def with_word_changed(data):
    if data.startswith(b"PK"):
        return repacked(
            data, lambda parts: {name: part.replace(b"did not", b"did now") for name, part in parts.items()}
        )
    assert b"did not" in data
    return data.replace(b"did not", b"did now")
