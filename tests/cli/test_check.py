import json

from tests.providers.fake import FakeProvider


def test_the_starter_is_clean(rootway, tmp_path):
    result = rootway("check", "--strict")
    assert (result.exit_code, result.output) == (0, "rootway.yaml is valid. Missions: 5; examples: 50.\n")
    assert not (tmp_path / ".rootway").exists()


def test_errors_fail_with_their_lines_as_text_and_as_json(rootway, edit_roster):
    edit_roster("aliases: [finance]", "alises: [finance]")
    result = rootway("check")
    assert (result.exit_code, "error: rootway.yaml:13: unknown key 'alises'" in result.stderr) == (1, True)
    result = rootway("check", "--json")
    assert (result.exit_code, len(json.loads(result.stdout)["errors"])) == (1, 1)


def test_a_roster_in_another_language_is_told_of_the_english_encoder(rootway, tmp_path):
    roster = "missions:\n  versand: {examples: [Wo ist mein Paket?, Ich möchte die Adresse ändern]}\n"
    (tmp_path / "rootway.yaml").write_text(roster, encoding="utf-8")
    assert "Name a multilingual one" in rootway("check").output


def test_a_broken_policy_is_an_error(rootway, edit_roster, tmp_path):
    (tmp_path / "rules.cedar").write_text("forbid (principal,")
    edit_roster("missions:", "policy: rules.cedar\nmissions:")
    result = rootway("check")
    assert (result.exit_code, "rules.cedar" in result.stderr) == (1, True)


def test_a_misplaced_example_is_blamed_by_line(rootway, edit_roster, tmp_path):
    edit_roster("Proofread this newsletter", "Refund the charge on my invoice")
    line = (tmp_path / "rootway.yaml").read_text().splitlines().index("      - Refund the charge on my invoice") + 1
    result = rootway("check", "--json")
    worst = json.loads(result.stdout)["confusable"][0]
    assert (result.exit_code, worst["missions"], worst["examples"][0]["line"]) == (0, ["billing", "writing"], line)
    strict = rootway("check", "--strict")
    assert strict.exit_code == 1
    assert (
        f"rootway.yaml:{line}: 'Refund the charge on my invoice' is in writing but reads like billing" in strict.stdout
    )


def test_the_schema_needs_no_roster(rootway):
    assert "Mission" in json.loads(rootway("check", "--schema", "--config", "absent.yaml").stdout)["$defs"]


def test_live_tries_each_model_and_agent(rootway, edit_roster):
    with FakeProvider() as fake:
        providers = json.dumps({"good": fake.settings("ok"), "bad": fake.settings("bad_key", name="bad")})
        edit_roster("# providers:", f"providers: {providers}\nagents: {{bot: {{python: 'no_such_module:run'}}}}")
        edit_roster("# agents:\n", "legacy: {python: 'no_such_module:route'}\n")
        assert (rootway("check").exit_code, fake.seen) == (0, [])
        result = rootway("check", "--live")
    assert result.exit_code == 1
    for words in ("ok: good/ok", "FAILED: bad/bad_key", "FAILED: bot", "3 of 4 live checks failed"):
        assert words in result.stdout
