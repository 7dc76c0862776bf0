"""`hexlos reader`."""

import json

import pytest

from hexlos.readers import FILES, FOLDER


@pytest.mark.parametrize("language", FILES)
def test_it_writes_the_languages_files(cli, tmp_path, language):
    folder = tmp_path / "game" / "lib"
    paths = json.loads(cli("reader", language, "-o", folder, "--json").stdout)["paths"]
    assert paths == [str(folder / name) for name in FILES[language]]
    written = {path.name: path.read_bytes() for path in folder.iterdir()}
    assert written == {name: (FOLDER / name).read_bytes() for name in FILES[language]}


def test_it_keeps_a_file_that_differs_unless_forced(cli, tmp_path):
    declarations = tmp_path / "hexlos.d.mts"
    declarations.write_text("mine")
    refused = cli("reader", "javascript", "-o", tmp_path)
    assert (refused.exit_code, "--force" in refused.stderr) == (1, True)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]
    assert cli("reader", "javascript", "-o", tmp_path, "--force").exit_code == 0
    assert declarations.read_text() != "mine"
    assert cli("reader", "javascript", "-o", tmp_path).exit_code == 0


def test_a_file_in_place_of_the_folder_is_named(cli, tmp_path):
    (tmp_path / "hexlos.h").write_text("mine")
    refused = cli("reader", "c", "-o", tmp_path / "hexlos.h")
    assert (refused.exit_code, "cannot be written" in refused.stderr) == (1, True)
