import pytest
from command_lines import ROOT

from spacy_nedard import NedardError
from spacy_nedard.training.settings import Settings, read_settings


def test_the_shipped_file_holds_the_defaults():
    assert read_settings(ROOT / "configs" / "build.cfg") == Settings()


@pytest.mark.parametrize(
    "text",
    [
        '[index]\nseed = 3\nlanguage = "de"\n',
        '\ufeff[index]\r\n\r\nseed=3  \r\n# German\r\nlanguage = "de"',
        '[index]\nseed = "3"\nlanguage = de\n',
    ],
)
def test_a_file_and_overrides(tmp_path, text):
    (tmp_path / "build.cfg").write_bytes(text.encode())
    settings = read_settings(tmp_path / "build.cfg", ["index.qids_only=True", "ranker.epochs = 2"])
    assert (settings.index.seed, settings.index.language) == (3, "de")
    assert (settings.index.qids_only, settings.ranker.epochs) == (True, 2)


@pytest.mark.parametrize(
    ("text", "override", "message"),
    [
        ("[indx]\n", None, r"build.cfg.*\[indx\]"),
        ("[index]\nsead = 1\n", None, "build.cfg.*'sead'.*seed"),
        ("[index]\nseed = 1\nseed = 2\n", None, "build.cfg.*seed"),
        ("seed = 1\n", None, "build.cfg.*section"),
        ("[index]\nseed = ${nothing}\n", None, "build.cfg.*nothing"),
        ("[index]\nseed = 1.5\n", None, "build.cfg.*index.seed"),
        ("[index]\nvocabulary = 0\n", None, "vocabulary must be at least 1"),
        ("", "index.seed=-1", "seed"),
        ("", "index.seed=99999999999", "seed"),
        ("", "index.seed", "SECTION.NAME=VALUE"),
        ("", "seed=1", "SECTION.NAME=VALUE"),
        ("", 'ranker.without=["nothing"]', "feature group 'nothing'"),
        ("", "index.language=german", "'german'.*xx"),
    ],
)
def test_a_bad_setting_is_named(tmp_path, text, override, message):
    (tmp_path / "build.cfg").write_text(text)
    with pytest.raises(NedardError, match=message):
        read_settings(tmp_path / "build.cfg", [override] if override else [])
