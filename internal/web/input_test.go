package web_test

import (
	"os"
	"path/filepath"
	"time"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

type pixel struct{ X, Y float64 }

// locate scrolls to an element, waits until it would take a click, and returns where its middle is.
func (p *page) locate(selector string) pixel {
	p.t.Helper()
	p.await(`window.located = (e => {
		if (!e?.checkVisibility() || e.disabled) return null;
		e.scrollIntoView({block: "nearest", behavior: "instant"});
		const box = e.getBoundingClientRect(), at = {X: box.x + box.width / 2, Y: box.y + box.height / 2};
		return e.contains(document.elementFromPoint(at.X, at.Y)) ? at : null;
	})(document.querySelector(%q))`, selector)
	return evaluate[pixel](p, `new Promise(drawn => requestAnimationFrame(() => setTimeout(drawn, 0, located)))`)
}

func (p *page) click(selector string) {
	p.t.Helper()
	p.clickAt(p.locate(selector))
}

func (p *page) clickAt(at pixel) {
	p.t.Helper()
	p.stroke(deliberate, 1, at)
}

// deliberate is a pause after which a press is no part of a double tap.
const deliberate = time.Second

// stroke presses at the first pixel, some time after the last stroke, moves through the rest, and lets go.
func (p *page) stroke(after time.Duration, clicks int64, path ...pixel) {
	p.t.Helper()
	p.run("eventTime += %d", after.Milliseconds())
	send := func(step input.DispatchMouseEventType, at pixel) {
		call(p, input.DispatchMouseEvent, input.DispatchMouseEventParams{
			Type: step, X: at.X, Y: at.Y, Button: "left", ClickCount: clicks, PointerType: p.pointer,
		})
	}
	send("mousePressed", path[0])
	for _, at := range path[1:] {
		send("mouseMoved", at)
	}
	send("mouseReleased", path[len(path)-1])
}

func (p *page) hover(at pixel) {
	p.t.Helper()
	call(p, input.DispatchMouseEvent, input.DispatchMouseEventParams{Type: "mouseMoved", X: at.X, Y: at.Y})
}

func (p *page) doubleClick(selector string) {
	p.t.Helper()
	at := p.locate(selector)
	p.clickAt(at)
	p.stroke(120*time.Millisecond, 2, at)
}

// offer waits until the first button that a status line offers has a label, and returns its selector.
func (p *page) offer(line, label string) string {
	p.t.Helper()
	selector := "#" + line + "-status + .offers button"
	p.await(`document.querySelector(%q)?.textContent === %q`, selector, label)
	return selector
}

func (p *page) drag(from, to pixel) {
	p.t.Helper()
	p.stroke(deliberate, 1, from, pixel{(from.X + to.X) / 2, (from.Y + to.Y) / 2}, to)
}

// touch puts a finger on the first pixel, slides it through the rest, and lifts it.
// It is for a canvas. On a button, a slow machine would turn it into a long press, which is no click.
func (p *page) touch(path ...pixel) {
	p.t.Helper()
	p.run("eventTime += %d", deliberate.Milliseconds())
	step := input.DispatchTouchEventType("touchStart")
	for _, at := range path {
		call(p, input.DispatchTouchEvent, input.DispatchTouchEventParams{
			Type: step, TouchPoints: []*input.TouchPoint{{X: at.X, Y: at.Y}},
		})
		step = "touchMove"
	}
	call(p, input.DispatchTouchEvent, input.DispatchTouchEventParams{Type: "touchEnd", TouchPoints: []*input.TouchPoint{}})
}

// fill puts a text in place of what a field holds, and then presses some keys.
func (p *page) fill(selector, text string, keys ...string) {
	p.t.Helper()
	p.await(`(e => e.checkVisibility() && (e.focus(), e.select(), document.activeElement === e))
		(document.querySelector(%q))`, selector)
	if text == "" {
		p.do(chromedp.KeyEvent(kb.Backspace))
	} else {
		call(p, input.InsertText, input.InsertTextParams{Text: text})
	}
	for _, key := range keys {
		p.do(chromedp.KeyEvent(key))
	}
}

// press sends keys to an element.
func (p *page) press(selector, keys string, modifiers ...chromedp.Modifier) {
	p.t.Helper()
	p.await(`(e => e && (e.focus(), document.activeElement === e))(document.querySelector(%q))`, selector)
	p.do(chromedp.KeyEvent(keys, chromedp.KeyModifiers(modifiers...)))
}

// dropFile drops a file on the page.
func (p *page) dropFile(name, content string) {
	p.t.Helper()
	file := filepath.Join(p.t.TempDir(), name)
	if err := os.WriteFile(file, []byte(content), 0o600); err != nil {
		p.t.Fatal(err)
	}
	at := p.locate("section:not([hidden]) canvas")
	data := &input.DragData{Items: []*input.DragDataItem{}, Files: []string{file}, DragOperationsMask: 1}
	for _, step := range []input.DispatchDragEventType{"dragEnter", "dragOver", "drop"} {
		call(p, input.DispatchDragEvent, input.DispatchDragEventParams{Type: step, X: at.X, Y: at.Y, Data: data})
	}
}

// placesOfControls describes where each control of the tab on show is, less those that its status offers.
func (p *page) placesOfControls() string {
	p.t.Helper()
	const controls = "section:not([hidden]) :is(button, a, input, select, canvas):not(.offers *)"
	return evaluate[string](p, `[...document.querySelectorAll(%q)]
		.map(e => (box => [e.id, box.x, box.y + scrollY, box.width, box.height].join(" "))(e.getBoundingClientRect()))
		.join("\n")`, controls)
}
