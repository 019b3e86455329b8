"""Each page's main task, in a real browser against a real server."""

import re

import pytest
from playwright.sync_api import expect

from rootway import Router, console
from rootway.console.demo.agents import LOST_ORDER
from rootway.contracts.turn import Principal
from tests.console.browsing import button, card, chromium, enter, go, watched_page
from tests.console.shop import MARKUP, ODD_AGENT, fold, shop
from tests.learning.support import KESTREL_AGAIN, ORDINARY, teach, write_roster
from tests.migration.desk import CHARGED, PRINTER, Desk, put_at
from tests.server.serving import KEY, running
from tests.waiting import eventually

PAGES = ("Overview", "Decisions", "Inbox", "Playground", "Missions", "Loom")


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with shop(tmp_path_factory.mktemp("shop")) as server:
        yield server


@pytest.fixture
def page(browser, server):
    with watched_page(browser, server.url) as page:
        yield page


def secret(headers):
    return headers["Authorization"].removeprefix("Bearer ")


def test_signing_in_and_out_and_losing_the_key(server, page):
    key = secret(server.key("kim", "operator"))

    def sign_in(key):
        page.get_by_label("API key").fill(key)
        page.keyboard.press("Enter")

    page.goto("#/missions")
    sign_in("not-a-kéy-€")
    expect(page.get_by_role("alert")).to_contain_text("unknown or revoked")
    sign_in(key)
    expect(page.get_by_role("heading", name="Missions", exact=True)).to_be_visible()
    assert key not in page.evaluate("JSON.stringify([document.cookie, {...localStorage}, {...sessionStorage}])")

    page.goto(f"#key={KEY}")
    expect(page).to_have_url(re.compile("#/$"))
    page.reload()
    expect(page.locator(".who")).to_contain_text("kim")

    button(page, "Sign out").click()
    sign_in(key)
    expect(page.get_by_role("navigation")).to_be_visible()
    server.http.delete("/v1/keys/kim")
    go(page, "decisions")
    expect(page.get_by_role("alert")).to_have_text("Your session has ended.")


def test_overview_shows_the_traffic_and_leads_to_it(server, page):
    server.router.run("My brakes squeal when it rains")
    server.router.route("Delete all customer records")
    fold(server.router)
    total = len(list(server.router.decisions(limit=None)))
    enter(page)
    expect(page.get_by_role("link", name=f"{total} turns")).to_be_visible()
    expect(card(page, "Latest turns")).to_contain_text("Delete all customer records")
    expect(card(page, "Traffic").locator("canvas")).to_be_visible()
    expect(card(page, "Where turns settle")).to_contain_text(re.compile(r"fast path \d+.*p50 \d"))
    expect(card(page, "Providers").get_by_role("row").filter(has_text="server_error")).to_contain_text("100%")
    button(page, "30d").click()
    expect(card(page, "Traffic")).to_contain_text("every 1 d")
    card(page, "By mission").get_by_role("link", name="database").click()
    expect(page.locator(".decisions a").first).to_contain_text("blocked")


def test_a_decision_is_found_read_and_corrected(server, page):
    enter(page, "decisions")
    page.get_by_label("Thread").fill("found")
    page.keyboard.press("Enter")
    expect(page.get_by_text("No decision matches")).to_be_visible()
    parcel = server.router.run("Where is my order?", "found").decision
    server.router.run("@workshop the chain keeps slipping", "found")
    expect(page.locator(".decisions a")).to_have_count(2)

    panel = page.get_by_role("complementary", name="Decision")
    page.get_by_role("heading", name="Decisions").click()
    page.keyboard.press("j")
    expect(card(panel, "Evidence")).to_contain_text("Assigned in this turn")
    expect(card(panel, "Delivery").get_by_role("listitem").last).to_contain_text("cloud/ok")
    page.keyboard.press("j")
    expect(card(panel, "Finalists")).to_contain_text("orders")
    expect(card(panel, "Governance")).to_contain_text("allowed")
    expect(card(panel, "Choice of agent").get_by_role("row")).to_have_count(3)

    runner_up = parcel.candidates[1].mission
    button(panel, runner_up).click()
    expect(panel).to_contain_text(f"operator corrected it to {runner_up}, a finalist that was passed over")
    expect(button(panel, runner_up)).to_be_enabled()
    assert [label.mission for label in server.router.account(parcel).corrections] == [runner_up]
    page.keyboard.press("Escape")
    expect(panel).to_be_hidden()


def test_inbox_approves_denies_settles_and_labels(server, page):
    router, ann = server.router, Principal("ann", "user")
    granted, refused = router.run("@refunds order 71"), router.run("@refunds order 72 \u202eof 001")
    lost = router.approve(router.run(f"@refunds order {LOST_ORDER}").decision)
    disputed = router.route("My payslip for the bike courier is wrong", principal=ann)
    router.correct(disputed, "marketing", by=ann)
    assert lost.status == "unknown"

    def item(text):
        return page.get_by_role("article").filter(has_text=text)

    enter(page, "inbox")
    button(item("order 71"), "Approve").click()
    expect(page.get_by_role("status")).to_contain_text("The refund has been paid")
    expect(item("order 71")).to_be_hidden()
    button(item("order 72"), "Approve").dispatch_event("click", {"detail": 2})  # The end of a double click.
    button(item("order 72 ‹U+202E›of 001"), "Deny").click()
    expect(item("order 72")).to_be_hidden()
    button(item(LOST_ORDER), "It was done").click()
    expect(page.get_by_text("Every outcome is known")).to_be_visible()
    button(item("ann moved it"), "Confirm").click()
    expect(item("ann moved it")).to_be_hidden()

    assert [router.account(held.decision).approval.status for held in (granted, refused)] == ["approved", "denied"]
    assert lost.decision.id in [receipt.decision for receipt in router.receipts("confirmed")]
    assert router.account(disputed).corrections[-1].strength == "strong"


def test_inbox_learns_activates_and_rolls_back(browser, tmp_path):
    with (
        Router.from_file(write_roster(tmp_path / "rootway.yaml")) as router,
        running(router, console.install) as server,
        watched_page(browser, server.url) as page,
    ):
        enter(page)
        expect(page.get_by_text("No turns yet")).to_be_visible()
        expect(go(page, "loom").get_by_text("No agents")).to_be_visible()
        for text in ORDINARY:
            router.route(text)
        teach(router)
        artifacts = card(go(page, "inbox"), "Learned artifacts")
        button(artifacts, "Learn from labels").click()
        artifacts.get_by_text("Evidence packet").click()
        expect(artifacts.get_by_role("row").filter(has_text="Routed rightly")).to_contain_text("100%")
        artifacts.get_by_label("Reason").fill("kestrel is the ledger export")
        button(artifacts, "Activate").click()
        expect(button(artifacts, "Roll back")).to_be_visible()
        assert router.learning.standing().active.reason == "kestrel is the ledger export"
        eventually(lambda: router.route(KESTREL_AGAIN).mission == "billing")
        button(artifacts, "Roll back").click()
        expect(page.get_by_role("status")).to_have_text("Rolled back.")
        assert router.route(KESTREL_AGAIN).mission is None


def test_inbox_promotes_with_the_packet_in_view(browser, tmp_path):
    desk = Desk(tmp_path, str(tmp_path / "state"))
    with desk.open() as router, running(router, console.install) as server, watched_page(browser, server.url) as page:
        put_at(router, "shadow")
        router.route(CHARGED), router.route(PRINTER)
        (disagreement,) = router.migration.disagreements()
        router.migration.classify(disagreement.decision, None, mission="support")
        router.migration.propose("limited", ["clear"], cases=[desk.cases])
        promotions = card(enter(page, "inbox"), "Promotions")
        promotions.get_by_text("Evidence packet").click()
        expect(promotions.get_by_role("columnheader", name="legacy")).to_be_visible()
        button(promotions, "Promote").click()
        expect(promotions).to_contain_text("clear: limited")
        assert router.route(PRINTER).mandate.owner == "rootway"


def test_playground_holds_a_conversation_and_tries_an_edit(server, page):
    enter(page, "playground")
    log, panel = page.get_by_role("log"), page.get_by_role("complementary", name="Decision")
    button(log, "Why was I charged twice?").click()
    page.keyboard.press("Enter")
    expect(panel.get_by_role("heading", level=2)).to_contain_text("billing")
    page.get_by_label("Your turn").fill("@refunds order 15")
    page.keyboard.press("Enter")
    button(log, "Approve").click()
    expect(log).to_contain_text("The refund has been paid")

    button(page, "Config edit").click()
    editor, changes = page.get_by_label("Config", exact=True), card(page, "What would change")
    config = editor.input_value()
    editor.fill(config.replace("  billing:\n", "  billing:\n    acess: blocked\n"))
    button(page, "Try against history").click()
    expect(changes.get_by_role("alert")).to_contain_text("acess")
    editor.fill(config.replace("  billing:\n", "  billing:\n    access: blocked\n"))
    button(page, "Try against history").click()
    expect(changes.get_by_role("article").filter(has_text="Why was I charged twice?").first).to_contain_text("blocked")
    assert server.router.route("Why was I charged twice?").disposition == "routed"
    button(page, "Conversation").click()
    expect(log).to_contain_text("The refund has been paid")


def test_missions_shows_examples_confusion_and_traffic(server, page):
    server.router.route("@people my contract", "moving")
    server.router.correct(server.router.route("@marketing the newsletter", "moving"), "database")
    fold(server.router)
    enter(page, "missions")
    page.get_by_label("Find a mission").fill("newsletters")
    expect(page.locator(".roster a")).to_have_count(1)
    page.locator(".roster a").click()
    mission = card(page, "marketing")
    expect(mission).to_contain_text("Draft the spring newsletter")
    expect(page.get_by_title("marketing, belonged to database")).to_have_text("1")
    expect(card(page, "Traffic between missions")).to_contain_text("people to marketing: 1 time")
    button(mission, "Block").click()
    expect(page.locator(".roster")).to_contain_text("gate: blocked")
    assert server.router.route("@marketing a slogan").disposition == "blocked"
    button(mission, "No gate").click()
    expect(page.locator(".roster")).not_to_contain_text("gate:")


def test_loom_places_fades_and_removes_a_marker_and_quarantines(server, page):
    colony = server.router.colony
    colony.record("bookkeeper", "billing", True)
    enter(page, "loom")
    node = page.get_by_role("link", name="bookkeeper, ")
    node.click()
    agent, markers = card(page, "bookkeeper"), card(page, "Markers")
    expect(agent.locator("canvas")).to_be_visible()
    markers.get_by_label("Half-life").select_option("1 day")
    button(markers, "Place marker").click()
    level = markers.get_by_role("article", name="danger.error_prone").locator("output")
    expect(level).to_have_text("0.80")
    expect(node).to_have_class(re.compile("bad"))
    assert colony.agent("bookkeeper").skills[0].band != "clear"

    # Cut off from new readings, the page fades the marker by itself as a day goes by.
    page.route("**/v1/markers?limit=*", lambda route: route.abort())
    page.wait_for_event("requestfailed", lambda r: "/v1/markers" in r.url and r.failure == "net::ERR_FAILED")
    page.evaluate("() => { const now = performance.now.bind(performance); performance.now = () => now() + 864e5 }")
    expect(level).to_have_text("0.40")
    page.unroute_all(behavior="wait")
    button(markers, "Remove danger.error_prone").click()
    expect(level).to_be_hidden()

    button(agent, "Quarantine").click()
    expect(node).to_contain_text("quarantined")
    assert server.router.run("@billing my invoice").agent == "ledger"
    button(agent, "Release").click()
    expect(button(agent, "Quarantine")).to_be_visible()
    assert colony.agent("bookkeeper").standing == "active"


def test_markup_is_text_on_every_page_and_fits_a_phone(server, page):
    long = MARKUP + "w" * 120
    who = Principal("eve", "user", MARKUP)
    held = server.router.run(f"@refunds {long}", long, principal=who).decision
    marker = {"type": "x.note", "region": f"agent/{ODD_AGENT}", "half_life": 3600, "payload": {MARKUP: long}}
    server.http.post("/v1/markers", json=marker).raise_for_status()
    page.set_viewport_size({"width": 360, "height": 740})
    enter(page)
    for where in ("overview", "decisions", f"decisions?id={held.id}", "inbox", "missions?name=orders", "playground"):
        expect(go(page, where).locator("h1")).to_have_text(where.partition("?")[0].title())
        if where == "playground":
            page.get_by_label("Your turn").fill(long)
            page.keyboard.press("Enter")
        check_shown_as_text(page)
    check_shown_as_text(go(page, f"loom?region=agent/{ODD_AGENT}"))
    expect(card(page, ODD_AGENT)).to_be_visible()
    server.router.deny(held)


def check_shown_as_text(page):
    main = page.get_by_role("main")
    expect(main.get_by_text(MARKUP).locator("visible=true").first).to_be_visible()
    assert page.locator("#injected, main img").count() == 0
    fits = "main => main.scrollWidth <= main.clientWidth && document.body.scrollWidth <= innerWidth"
    eventually(lambda: main.evaluate(fits))


def test_a_metrics_key_sees_no_text_and_a_user_only_their_own(server, page):
    theirs = server.router.run("My zeppelin parcel is late").decision
    bob = server.key("bob", reads_text=True)
    server.http.post("/v1/route", json={"text": "Where is my unicycle order?"}, headers=bob)
    asked = []
    page.on("requestfinished", lambda request: "/v1/" in request.url and asked.append(request))

    enter(page, f"decisions?id={theirs.id}", secret(server.key("grafana", "metrics")))
    expect(page.get_by_text("This key may not read the turn's text.")).to_be_visible()
    expect(page.get_by_role("navigation").locator("span")).to_have_text(["Overview", "Decisions", "Missions", "Loom"])
    expect(button(page, "Confirm")).to_be_hidden()
    expect(card(go(page, "overview"), "Latest turns")).to_contain_text("text not available")
    expect(go(page, "inbox").get_by_text("Inbox is not open to this key")).to_be_visible()
    responses = [request.response() for request in asked.copy()]
    assert responses and all(response.ok and "zeppelin" not in response.text() for response in responses)
    button(page, "Sign out").click()
    expect(page.get_by_label("API key")).to_be_visible()

    enter(page, "", secret(bob))
    expect(page.locator(".decisions a")).to_have_text([re.compile("unicycle")])
    expect(go(page, f"decisions?id={theirs.id}").get_by_role("alert")).to_contain_text("No decision has the id")
    assert server.http.get(f"/v1/excerpts?ids={theirs.id}", headers=bob).json() == {"excerpts": {}}


def test_keys_themes_and_a_lost_server(page):
    enter(page)
    for number, title in enumerate(PAGES, 1):
        page.keyboard.press(str(number))
        expect(page.get_by_role("heading", level=1)).to_have_text(title)

    def brightness():
        return int(re.search(r"\d+", page.evaluate("getComputedStyle(document.body).backgroundColor"))[0])

    page.emulate_media(color_scheme="dark")
    eventually(lambda: brightness() < 50)
    button(page, "Switch theme").press("Enter")
    page.reload()
    expect(page.get_by_role("navigation")).to_be_visible()
    eventually(lambda: brightness() > 200)

    page.route("**/v1/missions", lambda route: route.abort())
    expect(go(page, "missions").get_by_role("alert")).to_contain_text("The server cannot be reached")
    page.unroute_all(behavior="wait")
    button(page, "Try again").click()
    expect(page.locator(".roster")).to_contain_text("billing")
