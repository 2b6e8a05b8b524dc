import os

from spacy_nedard.files import landing


def test_a_write_removes_only_the_old_drafts_of_its_own_target(tmp_path):
    old, young = ".a[1].0123abcd.draft", ".a[1].4567abcd.draft"
    others = [".a1.0123abcd.draft", ".a[1].my-notes.draft"]
    for name in (old, young, *others):
        (tmp_path / name).mkdir()
        if name != young:
            os.utime(tmp_path / name, (0, 0))
    with landing(tmp_path / "a[1]") as draft:
        draft.write_text("new")
    assert set(os.listdir(tmp_path)) == {"a[1]", young, *others}
