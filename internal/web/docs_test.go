package web_test

import (
	"strings"
	"testing"

	"github.com/chromedp/cdproto/emulation"

	"gridstake/internal/testonly/servertest"
)

func TestEveryExampleWorksUnderTryItOut(t *testing.T) {
	browserTest(t)
	spec, err := servertest.Spec()
	if err != nil {
		t.Fatal(err)
	}
	p := browse(t, servertest.Start(t).URL+"/docs")
	p.tolerate("Could not find component: JsonSchema_integer_int64") // Swagger UI warns, and shows a plain field.
	p.await(`document.querySelector(".opblock")`)
	p.run("document.body.hidden = true") // Layout and painting are much of the work, and nobody is looking.

	operations := 0
	for _, item := range spec.Paths.Map() {
		operations += len(item.Operations())
	}
	ids := evaluate[[]string](p, `[...document.querySelectorAll(".opblock")].map(block => block.id)`)
	if len(ids) != operations {
		t.Fatalf("the page has %d of the %d operations", len(ids), operations)
	}

	for _, id := range ids {
		block := "#" + id + " "
		p.activate(block + ".opblock-summary-control")
		p.activate(block + ".try-out__btn")
		p.eachOption(block+".opblock-section-request-body .content-type", func() {
			p.eachOption(block+".opblock-section-request-body .examples-select select", func() { p.execute(block) })
		})
		if strings.HasSuffix(id, "claimEvents") {
			p.await(`document.querySelector(%q).textContent.includes("event: staked")`, block+".live-responses-table")
		}
		p.activate(block + ".opblock-summary-control")
	}
}

func TestOperationsAreLinkedWithoutFillingTheHistory(t *testing.T) {
	browserTest(t)
	p := browse(t, servertest.Start(t).URL+"/docs/#/Tiling/tiling")
	p.await(`document.querySelector("#operations-Tiling-tiling.is-open") && scrollY > 0`)
	entries := evaluate[int](p, "history.length")

	p.activate("#operations-Operations-health .opblock-summary-control")
	p.awaitAddress("#/Operations/health")
	p.activate("#operations-Operations-health .opblock-summary-control")
	p.awaitAddress("")
	if now := evaluate[int](p, "history.length"); now != entries {
		t.Errorf("the history grew from %d entries to %d", entries, now)
	}
}

func TestTheDocsButtonsCanBeSeenInDarkMode(t *testing.T) {
	onEachScreen(t, func(t *testing.T, p *page) {
		dark := []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: "dark"}}
		call(p, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Features: dark})
		p.open(servertest.Start(t).URL + "/docs")
		p.activate(".models-control")
		p.locate(".json-schema-2020-12-expand-deep-button")
		p.screenshot("docs")
		// The page is inverted as a whole, so text that is dark here is light on the screen.
		p.await(`[...document.querySelectorAll(".json-schema-2020-12-expand-deep-button")]
			.every(button => getComputedStyle(button).color.match(/\d+/g).slice(0, 3).every(part => part < 110))`)
	})
}

// activate clicks an element without aiming, since Swagger UI moves things as it renders.
func (p *page) activate(selector string) {
	p.t.Helper()
	p.await(`(e => e && !e.disabled && (e.click(), true))(document.querySelector(%q))`, selector)
}

// eachOption calls visit with each option of a menu chosen in turn, or once if there is no such menu.
func (p *page) eachOption(menu string, visit func()) {
	p.t.Helper()
	options := evaluate[[]string](p,
		`[...document.querySelector(%q)?.options ?? []].map(option => option.value)`, menu)
	if len(options) == 0 {
		visit()
	}
	for _, option := range options {
		p.run(`Object.assign(document.querySelector(%q), {value: %q})
			.dispatchEvent(new Event("change", {bubbles: true}))`, menu, option)
		visit()
	}
}

// execute requires that the request that an operation's form holds succeeds.
func (p *page) execute(block string) {
	p.t.Helper()
	status := block + ".live-responses-table tbody .response-col_status"
	if evaluate[bool](p, `document.querySelector(%q) !== null`, status) {
		p.activate(block + ".btn-clear")
		p.await(`!document.querySelector(%q)`, status)
	}
	p.activate(block + ".execute")
	p.await(`document.querySelector(%q)`, status)
	got := evaluate[string](p, `document.querySelector(%q).textContent`, status)
	request := evaluate[string](p, `document.querySelector(%q).textContent`, block+".curl")
	if !strings.HasPrefix(got, "20") {
		p.t.Errorf("status %s for %s", got, request)
	}
}
