package web_test

import (
	"net/http"
	"testing"

	"github.com/chromedp/chromedp/kb"

	"gridstake/internal/testonly/servertest"
)

// wantInView requires that all of an element is on the screen, and that its middle is not covered.
func (p *page) wantInView(selector string) {
	p.t.Helper()
	if !evaluate[bool](p, `(e => {
		const box = e.getBoundingClientRect();
		return box.top >= 0 && box.bottom <= innerHeight &&
			e.contains(document.elementFromPoint(box.x + box.width / 2, box.y + box.height / 2));
	})(document.querySelector(%q))`, selector) {
		p.t.Errorf("%s is not in view", selector)
	}
}

func TestAPhoneEntersATokenAndCreatesAnAsteroid(t *testing.T) {
	browserTest(t)
	server := servertest.Start(t, secret)
	token := makeToken(t, "--owner=ada", "--admin", secret)
	p := browseByPhone(t, server.URL+"/#claims")
	p.awaitExactly("#claims-link", "Live")
	p.awaitText("#claims-notice", "Players cannot stake here until an admin gives it rules.")
	land := p.board("claims", 48, 32)
	p.touch(land.at(1, 1), land.at(9, 9))
	p.click(p.offer("claims", "Stake it"))
	p.awaitText("#claims-status", "wants a token")

	p.click(p.offer("claims", "Enter a token…"))
	p.fill("#token-text", token, kb.Enter)
	p.awaitExactly("#token-enter", "Admin: ada")
	p.click("#asteroid-new")
	p.fill("#asteroid-name", "Vesta", kb.Enter)
	p.awaitText("#claims-rules", "100 × 100 squares")
	p.awaitExactly("#claims-link", "Live")
	p.fillPlot(1, 1, 9, 9)
	p.awaitExactly("#claims-card-owner", "ada")
	server.Get(t, "/claims/last?asteroid=vesta")

	server.As(token).Do(t, http.MethodPatch, "/asteroids/vesta", `{"opens_at":"2999-01-01T00:00:00Z"}`, http.StatusOK)
	p.awaitExactly("#claims-phase", "until it opens")

	for _, tab := range []string{"claims", "territory", "tiling"} {
		p.click("#" + tab + "-tab")
		p.locate("#" + tab + "-view canvas")
		if width := evaluate[int](p, "document.documentElement.scrollWidth"); width > 360 {
			t.Errorf("%s is %d pixels wide", tab, width)
		}
	}
}

func TestAFingerMarksAPlotAndThenConfirmsIt(t *testing.T) {
	browserTest(t)
	server := startField(t, "")
	p := browseByPhone(t, server.URL+"/#claims")
	p.awaitExactly("#claims-link", "Live")
	p.fill("#claims-owner", "ada")
	p.run("scrollTo(0, 0)")
	land := p.board("claims", 48, 32)
	places := p.placesOfControls()

	slid := land.at(5, 5)
	p.touch(slid, pixel{slid.X, slid.Y + 8})
	p.awaitExactly("#claims-status", "(5, 5) is free.")
	p.touch(land.at(20, 30), land.at(20, 15), land.at(21, 1))
	p.awaitExactly("#claims-status", "Marked 2 × 30 at (20, 1).")
	p.touch(land.at(2, 2), land.at(7, 5))
	p.awaitExactly("#claims-status", "Marked 6 × 4 at (2, 2).")
	wantClaims(t, server)

	p.click(p.offer("claims", "Stake it"))
	p.awaitText("#claims-status", "Staked 6 × 4")
	wantClaims(t, server, "ada 6x4 at 2,2")
	if now := p.placesOfControls(); now != places {
		t.Errorf("the controls moved from\n%s\nto\n%s", places, now)
	}
}

func TestAPhoneHasTheAnswerInView(t *testing.T) {
	browserTest(t)
	p := browseByPhone(t, startField(t, `,"max_side":5`).URL)
	p.click(`#tiling-samples [value="9x5"]`)
	p.awaitText("#tiling-status", "9 × 5: 15 tiles")
	p.wantInView("#tiling-status")
	p.wantInView("#tiling-view canvas")

	p.click("#territory-tab")
	p.awaitExactly("#territory-result", sampleResult)
	p.fill("#territory-by-white", "1", kb.Tab)
	p.awaitText("#territory-status", "White wins by 22.5")
	p.wantInView("#territory-status")

	p.click("#claims-tab")
	p.expectRejection("/claims", http.StatusUnprocessableEntity)
	p.fill("#claims-owner", "ada")
	p.fillPlot(1, 1, 9, 9)
	p.awaitText("#claims-status.rejected", "the longest allowed")
	p.wantInView("#claims-status")
}

func TestAPhoneHeldSidewaysGivesThePictureItsHeight(t *testing.T) {
	browserTest(t)
	p := browseByPhone(t, startField(t, "").URL)
	p.emulatePhone(844, 390)
	for _, tab := range []string{"claims", "territory", "tiling"} {
		p.click("#" + tab + "-tab")
		p.locate("#" + tab + "-view aside > :last-child")
		p.await(`document.querySelector("#%s-view canvas").clientHeight > 320`, tab)
		for _, part := range []string{"canvas", ".zoom > :first-child", ".zoom > :last-child", ".answer > div"} {
			p.wantInView("#" + tab + "-view " + part)
		}
	}
}
