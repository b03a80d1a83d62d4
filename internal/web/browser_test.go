package web_test

import (
	"context"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/input"
	cdppage "github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"

	"gridstake/internal/testonly/servertest"
)

func TestMain(m *testing.M) {
	servertest.Main(m)
	closeChromium()
}

var closeChromium = func() {}

// chromium is one browser for all the tests, since starting one takes longer than most of them.
var chromium = sync.OnceValues(func() (context.Context, error) {
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath("chromium"),
		chromedp.DisableGPU,
		chromedp.WSURLReadTimeout(5*time.Minute),
		chromedp.Flag("disable-quic", true),
		chromedp.Flag("disable-component-update", true),
		// Each window would otherwise load pages of Chromium's own, at more cost than ours.
		chromedp.Flag("disable-features", "Translate,WebUIOmniboxPopup,WebUIOmniboxAimPopup,WebUIOmniboxFullPopup,"+
			"InitialWebUI,WebUIReloadButton,PreloadTopChromeWebUI,SpareRendererForSitePerProcess"),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0), // Chromium will not run as root without it.
	)
	allocator, closeAllocator := chromedp.NewExecAllocator(context.Background(), options...)
	ctx, closeBrowser := chromedp.NewContext(allocator)
	closeChromium = func() {
		closeBrowser()
		closeAllocator()
	}
	return ctx, chromedp.Do(ctx)
})

// manualTimeouts makes requests time out when a test says so, and never because the machine is slow.
const manualTimeouts = `
	window.requests = [];
	let timeout;
	AbortSignal.timeout = () => (timeout = new AbortController()).signal;
	const send = fetch;
	window.fetch = (url, options) => {
		requests.push({method: options?.method, timeout});
		return send(url, options);
	};`

// manualEventTimes lets a test, and not the machine's load, decide what is a double tap.
const manualEventTimes = `
	window.eventTime = 0;
	for (const type of ["pointerdown", "pointerup", "offer", "toggle", "close"]) {
		addEventListener(type, event => Object.defineProperty(event, "timeStamp", {value: eventTime}), true);
	}`

// A page is a tab with a profile of its own. Anything in its console fails the test, unless it is tolerated.
type page struct {
	t   *testing.T
	ctx context.Context

	close   func() // A page that outlived its server would log errors.
	pointer input.DispatchMouseEventPointerType

	mu        sync.Mutex
	console   []string
	tolerated []string
}

// browse opens a page in a wide window, in a time zone that is not the server's.
func browse(t *testing.T, url string) *page {
	t.Helper()
	p := newPage(t)
	p.do(chromedp.EmulateViewport(1280, 900), chromedp.Navigate(url))
	return p
}

// browseByPhone opens a page on a narrow touch screen.
func browseByPhone(t *testing.T, url string) *page {
	t.Helper()
	p := newPage(t)
	p.emulatePhone(360, 740)
	p.do(chromedp.Navigate(url))
	return p
}

// onEachScreen runs a test with a new page on a desktop, and with one on a phone.
func onEachScreen(t *testing.T, test func(t *testing.T, p *page)) {
	t.Helper()
	browserTest(t)
	for _, screen := range []string{"desktop", "phone"} {
		t.Run(screen, func(t *testing.T) {
			t.Parallel()
			p := newPage(t)
			defer p.close()
			if screen == "phone" {
				p.emulatePhone(360, 740)
				p.pointer = "pen" // On a slow machine, a finger's tap would turn into a long press.
			} else {
				p.do(chromedp.EmulateViewport(1280, 900))
			}
			test(t, p)
		})
	}
}

func (p *page) open(url string) {
	p.t.Helper()
	p.do(chromedp.Navigate(url))
}

// screenshot saves the window in the directory $GRIDSTAKE_SCREENSHOTS, if that is set.
func (p *page) screenshot(name string) {
	p.t.Helper()
	dir := os.Getenv("GRIDSTAKE_SCREENSHOTS")
	if dir == "" {
		return
	}
	p.run("new Promise(drawn => requestAnimationFrame(() => setTimeout(drawn, 150)))")
	picture, err := chromedp.Call(p.ctx, cdppage.CaptureScreenshot, cdppage.CaptureScreenshotParams{})
	if err == nil {
		err = os.WriteFile(filepath.Join(dir, name+"-"+path.Base(p.t.Name())+".png"), picture.Data, 0o600)
	}
	if err != nil {
		p.t.Fatal(err)
	}
}

func (p *page) emulatePhone(width, height int64) {
	p.t.Helper()
	p.do(chromedp.EmulateViewport(width, height, chromedp.EmulateMobile, chromedp.EmulateTouch))
}

// browserTest starts each test that needs a browser.
func browserTest(t *testing.T) {
	t.Helper()
	if testing.Short() {
		t.Skip("it needs a browser")
	}
	servertest.Need(t, "chromium")
	t.Parallel()
}

func newPage(t *testing.T) *page {
	t.Helper()
	shared, err := chromium()
	if err != nil {
		t.Fatal(err)
	}
	ctx, closeTab := chromedp.NewContext(shared, chromedp.WithNewBrowserContext())

	p := &page{t: t, ctx: ctx, pointer: "mouse"}
	messages := chromedp.Console(ctx)
	go func() {
		for message, err := range messages {
			if err != nil {
				return
			}
			p.mu.Lock()
			p.console = append(p.console, message.URL+" "+message.Text)
			p.mu.Unlock()
		}
	}()
	p.close = sync.OnceFunc(func() {
		defer closeTab()
		p.checkConsole()
	})
	t.Cleanup(p.close)
	call(p, cdppage.AddScriptToEvaluateOnNewDocument,
		cdppage.AddScriptToEvaluateOnNewDocumentParams{Source: manualTimeouts + manualEventTimes})
	call(p, emulation.SetFocusEmulationEnabled, emulation.SetFocusEmulationEnabledParams{Enabled: true})
	call(p, emulation.SetTimezoneOverride, emulation.SetTimezoneOverrideParams{TimezoneID: "Asia/Tokyo"})
	still := []*emulation.MediaFeature{{Name: "prefers-reduced-motion", Value: "reduce"}} // A spinner is costly to paint.
	call(p, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Features: still})
	return p
}

// tolerate allows console messages that hold a text.
func (p *page) tolerate(text string) { p.tolerated = append(p.tolerated, text) }

// expectRejection allows the error that Chromium logs for a response with a status, to a URL that ends in urlEnd.
func (p *page) expectRejection(urlEnd string, status int) {
	p.tolerate(fmt.Sprintf("%s Failed to load resource: the server responded with a status of %d", urlEnd, status))
}

// expectedErrors are what any page may log: a 404 when an asteroid loses its only claim after the page has counted it,
// and the rejection of the searches that probe what the user may see.
var expectedErrors = regexp.MustCompile(
	`/claims/(last|longest)\?asteroid=\S+ Failed .* status of 404 |/claims\?owner=page-\S+ Failed .* status of 40[13] `)

// checkConsole fails the test for each message so far that is not tolerated.
func (p *page) checkConsole() {
	if p.t.Failed() {
		text, _ := chromedp.Run(p.ctx, chromedp.Evaluate[string](`document.body.innerText.slice(0, 3000)`))
		p.t.Logf("the page reads:\n%s", text)
	}
	// Messages come in order, so once this one has, all have.
	end := fmt.Sprint("the console was checked at ", time.Now().UnixNano())
	p.run("console.log(%q)", end)
	p.tolerate(end)
	var messages []string
	servertest.Eventually(p.t, "the console is read", func() bool {
		p.mu.Lock()
		defer p.mu.Unlock()
		messages = slices.Clone(p.console)
		return slices.ContainsFunc(messages, func(m string) bool { return strings.HasSuffix(m, end) })
	})
	for _, message := range slices.DeleteFunc(messages, expectedErrors.MatchString) {
		if !slices.ContainsFunc(p.tolerated, func(text string) bool { return strings.Contains(message, text) }) {
			p.t.Errorf("in the console: %s", message)
		}
	}
}

func (p *page) do(steps ...chromedp.Action[chromedp.Void]) {
	p.t.Helper()
	if err := chromedp.Do(p.ctx, steps...); err != nil {
		p.t.Fatal(err)
	}
}

func call[P, R any](p *page, command cdp.Command[P, R], params P) {
	p.t.Helper()
	if _, err := chromedp.Call(p.ctx, command, params); err != nil {
		p.t.Fatal(err)
	}
}

func evaluate[T any](p *page, format string, args ...any) T {
	p.t.Helper()
	value, err := chromedp.Run(p.ctx, chromedp.Evaluate[T](fmt.Sprintf(format, args...), chromedp.EvalAwaitPromise))
	if err != nil {
		p.t.Fatal(err)
	}
	return value
}

func (p *page) run(format string, args ...any) {
	p.t.Helper()
	evaluate[chromedp.Void](p, format, args...)
}

// await waits until an expression is true. An error, as while a document loads, counts as false.
func (p *page) await(format string, args ...any) {
	p.t.Helper()
	expression := fmt.Sprintf(format, args...)
	// Polling within the page spares the browser most of the round trips.
	poll := `(async () => {
		for (let tries = 0; tries < 25; tries++) {
			if (` + expression + `) return true;
			await new Promise(next => setTimeout(next, 20));
		}
		return false;
	})()`
	servertest.Eventually(p.t, expression, func() bool {
		holds, err := chromedp.Run(p.ctx, chromedp.Evaluate[bool](poll, chromedp.EvalAwaitPromise))
		return err == nil && holds
	})
}

// asRead is appended to an expression for a text. It drops the invisible marks that the page puts around a name.
const asRead = `.replace(/[\u2068\u2069]/g, "")`

// awaitText waits until an element is shown, and holds a text.
func (p *page) awaitText(selector, text string) {
	p.t.Helper()
	p.await(`[...document.querySelectorAll(%q)].some(e => e.checkVisibility() && e.innerText%s.includes(%q))`,
		selector, asRead, text)
}

// awaitExactly waits until an element holds a text and no more.
func (p *page) awaitExactly(selector, text string) {
	p.t.Helper()
	p.await(`document.querySelector(%q).textContent%s === %q`, selector, asRead, text)
}

func (p *page) awaitValue(selector, value string) {
	p.t.Helper()
	p.await(`document.querySelector(%q).value === %q`, selector, value)
}

// awaitEnabled waits until each of some controls is enabled, or disabled.
func (p *page) awaitEnabled(enabled bool, selectors ...string) {
	p.t.Helper()
	for _, selector := range selectors {
		p.await(`document.querySelector(%q).disabled !== %t`, selector, enabled)
	}
}

func (p *page) awaitAddress(hash string) {
	p.t.Helper()
	p.await(`location.hash === %q`, hash)
}

// timeOut ends the requests with a method that are under way, as if their time were up.
func (p *page) timeOut(method string) {
	p.t.Helper()
	p.run(`requests.filter(({method}) => method === %q).forEach(({timeout}) => timeout.abort())`, method)
}

func (p *page) reload() {
	p.t.Helper()
	p.run("window.stale = true")
	p.do(chromedp.Reload())
	p.await(`!window.stale && document.readyState === "complete"`)
}

// download clicks on something that saves a file, and returns the file, which must have that name.
func (p *page) download(selector, name string) []byte {
	p.t.Helper()
	folder := p.t.TempDir()
	allow := browser.SetDownloadBehaviorParams{
		Behavior: browser.SetDownloadBehaviorBehaviorAllow, DownloadPath: folder,
		BrowserContextID: chromedp.FromContext(p.ctx).BrowserContextID,
	}
	if _, err := chromedp.CallBrowser(p.ctx, browser.SetDownloadBehavior, allow); err != nil {
		p.t.Fatal(err)
	}
	p.click(selector)
	var content []byte
	servertest.Eventually(p.t, name+" is saved", func() bool {
		content, _ = os.ReadFile(filepath.Join(folder, name))
		return len(content) > 0
	})
	return content
}
