import pytest

from brainkin.common.paths import bundled
from brainkin.config.reading import read_config
from brainkin.config.schema import schema_text
from brainkin.errors import InputError
from brainkin.studies.checking import read_inputs


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("participants: a.tsv\nmri: {k: ten}", "`mri.k` is 'ten'"),
        ("participants: a.tsv\nmri: {methods: [ssso]}", "'sso'"),
        ("participants: a.tsv\nmri: {registration: {engin: ants}}", "Did you mean `engine`"),
        ("participants: a.tsv\nmri: {label_scheme: freesufer}", "'freesurfer'"),
        ("participants: a.tsv\nmri: {label_scheme: {a: 1, b: [1, 2]}}", "one structure only"),
        ("participants: a.tsv\nmri:\n  t1w: {t1w}", "Put quotes"),
        ("participants: a.tsv\nselect: {Age: {minimum: 3}}\nmri: {}", "Did you mean `min`"),
        ("participant: a.tsv\nmri: {}", "Did you mean `participants`"),
        ("participants: a.tsv\nseed: 1\nseed: 2", "line 3: the key `seed` appears twice"),
        ("participants: a.tsv\nmri:\n\tk: 3", "line 3"),
        ("participants: a.tsv", "give an `mri`"),
        ("mri: {}", "give either `participants`"),
        ("- a", "is not a config"),
    ],
    ids=lambda value: value[:30],
)
def test_config_mistakes_are_named(tmp_path, text, message):
    (tmp_path / "study.yaml").write_text(text)
    with pytest.raises(InputError) as error:
        read_inputs(read_config(tmp_path / "study.yaml"), tmp_path)
    assert message in str(error.value)


def test_the_published_schema_is_current_and_closed():
    assert bundled("workflow/schemas/config.schema.yaml").read_text() == schema_text()
    assert "additionalProperties: false" in schema_text()
