import sys
from pathlib import Path

import click

from wmcore.errors import WmlensError
from wmlens.options import files
from wmlens.render.terminal import plain


@click.command("sign")
@click.argument("path", metavar="FILE")
@click.option("--output", "-o", type=Path, help="Where the signed copy goes. By default, NAME.signed.EXT.")
@click.option("--sidecar", is_flag=True, help="Leave the file as it is, and put its signature in FILE.c2pa.")
@click.option("--by-model", is_flag=True, help="Declare that a generative model wrote the text.")
@click.option(
    "--identity",
    "pem_files",
    multiple=True,
    metavar="PEM",
    help="Sign with these certificates and this private key, not your stored identity. Can be repeated.",
)
@files.replace_option
def command(
    path: str, output: Path | None, sidecar: bool, by_model: bool, pem_files: tuple[str, ...], replace: bool
) -> None:
    """Sign the exact wording of FILE, or of standard input (-), with C2PA.

    Plain text, Markdown, HTML, DOCX and PDF carry their signature. Any other file gets a sidecar. In plain text
    and Markdown it is written in characters that some programs show or strip, so --sidecar is safer there.
    `wmlens identity new NAME` makes an identity to sign with.
    """
    from wmcore.provenance import identity, signing, wording
    from wmcore.text.files import sidecars
    from wmlens.commands.identity import from_files

    signer = from_files(pem_files) if pem_files else identity.required()
    data = files.read(path)
    written: dict[Path, bytes] = {}
    if sidecar or not signing.can_embed(path, data):
        if output == Path("-") or (path == "-" and not output):
            raise WmlensError("a sidecar needs a file to lie beside", "Name one with --output.")
        if output and not sidecars.is_sidecar(output.name):
            written[output] = data
        target = Path(f"{output or path}{sidecars.SUFFIX}") if written or not output else output
        written[target] = signing.sidecar_for(path, data, signer=signer, by_model=by_model)
    else:
        signed = signing.sign_file(path, data, signer=signer, by_model=by_model)
        if signing.embeds_in_characters(path, data):
            click.echo(wording.SELECTORS, err=True)
        if output == Path("-") or (path == "-" and not output):
            sys.stdout.buffer.write(signed)
            return
        written[output or Path(path).with_stem(f"{Path(path).stem}.signed")] = signed
    outputs = {files.claim(target, replace=replace): content for target, content in written.items()}
    for place, content in outputs.items():
        place.write(content)
    click.echo(plain(f"Signed as “{signer.name}”: {' and '.join(map(str, written))}"))
