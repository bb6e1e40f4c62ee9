"""Every import and dotted name in the docs of the release."""

from pkgutil import resolve_name

import pytest

SHOWN = {
    "library.md": [
        "wmcore:Checker.for_user",
        "wmcore:Checker.check",
        "wmcore:Checker.check_all",
        "wmcore:Key.load",
        "wmcore:Key.from_json",
        "wmcore:WmlensError",
        "wmcore.keys.catalogue:fetch_tokenizers",
        "wmcore.wording:describe",
        "examples.corpus:check_corpus",
    ],
    "daemon.md": ["wmserver.client:AsyncClient", "wmserver.client:Client"],
    "helper-model.md": ["wmcore.helper.model:installed"],
    "marking.md": ["wmlab.marking:Sampling", "wmlab.marking:WatermarkProcessor", "wmlab.marking:mark"],
    "files.md": [
        "wmcore.text.documents:read_path",
        "wmcore.text.documents:read_bytes",
        "wmcore.text.documents:Document",
        "wmcore.text.documents:Failure",
        "wmcore.text.markup:prose_of",
    ],
    "provenance.md": [
        "wmcore.provenance.quotes.search:check_quote",
        "wmcore.provenance.signatures:signature_of",
        "wmcore.provenance.hidden:hidden_in",
        "wmcore.provenance.signing:sign_text",
        "wmcore.provenance.records.making:Recorder.record",
        "wmcore.provenance.records.verifying:verify",
    ],
}


@pytest.mark.parametrize("name", [name for names in SHOWN.values() for name in names])
def test_a_documented_name_can_be_imported(name):
    assert callable(resolve_name(name))


@pytest.mark.parametrize("package", ["", ".quotes", ".records"])
def test_a_results_sentences_are_in_the_wording_module_beside_it(package):
    assert resolve_name(f"wmcore.provenance{package}.wording")
