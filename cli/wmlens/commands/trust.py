import json

import click

from wmcore.provenance import trust
from wmlens.options import files
from wmlens.render.terminal import plain


@click.group("trust")
def command() -> None:
    """Manage the certificates whose word on a signer's name you accept."""


@command.command()
@click.argument("paths", nargs=-1, required=True, metavar="FILE...")
def add(paths: tuple[str, ...]) -> None:
    """Trust every certificate in a file, as PEM or DER: a publisher's own, or a list of authorities."""
    certificates = [each for path in paths for each in trust.certificates_in(files.read(path), path)]
    for certificate in certificates:
        trust.add(certificate)
        click.echo(f"Trusted “{plain(trust.name_of(certificate))}”: {trust.fingerprint_of(certificate)}")
    click.echo("Confirm with the owner that the fingerprint is theirs.")
    if any(map(trust.is_authority, certificates)):
        click.echo("A root certificate can vouch for any name, so each result says which one it rests on.")


@command.command("list")
@click.option("--json", "as_json", is_flag=True, help="Print one line of JSON for each certificate.")
def list_anchors(as_json: bool) -> None:
    """List the certificates that you trust."""
    anchors = trust.anchors()
    for anchor in sorted(anchors, key=trust.name_of):
        name, fingerprint = trust.name_of(anchor), trust.fingerprint_of(anchor)
        until = f"{anchor.not_valid_after_utc:%Y-%m-%d}"
        fields = {
            "name": name,
            "fingerprint": fingerprint,
            "until": until,
            "authority": trust.is_authority(anchor),
        }
        click.echo(json.dumps(fields) if as_json else f"{fingerprint[:16]}  until {until}  {plain(name)}")
    if not (anchors or as_json):
        click.echo("You trust no one yet. `wmlens trust add FILE` adds a certificate.")


@command.command()
@click.argument("which", metavar="NAME_OR_FINGERPRINT")
def remove(which: str) -> None:
    """Stop trusting a certificate."""
    click.echo(f"Removed “{plain(trust.name_of(trust.remove(which)))}”.")
