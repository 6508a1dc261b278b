//go:build e2e

// Package browser drives the dashboard in real Chromium, against the built server.
package browser

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/sayso-gate/sayso/internal/testenv"
)

// chromium is the suite's one browser. It starts with the first test that needs it.
var chromium struct {
	once sync.Once
	ctx  context.Context
	err  error
	stop func()
}

func TestMain(m *testing.M) {
	code := m.Run()
	if chromium.stop != nil {
		chromium.stop()
	}
	os.Exit(code)
}

func browser(t *testing.T) context.Context {
	t.Helper()
	var path string
	for _, name := range []string{"chromium", "chromium-browser", "google-chrome", "google-chrome-stable"} {
		if path, _ = exec.LookPath(name); path != "" {
			break
		}
	}
	if path == "" {
		testenv.Missing(t, "Chromium", "install it and put it on PATH")
	}
	chromium.once.Do(func() {
		options := append(chromedp.DefaultExecAllocatorOptions[:],
			chromedp.ExecPath(path),
			chromedp.WSURLReadTimeout(testenv.Patience),
			chromedp.DisableGPU,
			chromedp.Flag("no-sandbox", os.Geteuid() == 0),
			chromedp.Flag("disable-background-networking", true),
			chromedp.Flag("disable-component-update", true),
			chromedp.Flag("no-proxy-server", true),
			chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost"),
			// A headless browser has no mouse unless it is told so.
			chromedp.Flag("blink-settings", "primaryHoverType=2,availableHoverTypes=2,primaryPointerType=4,availablePointerTypes=4"),
		)
		allocator, stopAllocator := chromedp.NewExecAllocator(context.Background(), options...)
		ctx, stop := chromedp.NewContext(allocator)
		chromium.ctx, chromium.err = ctx, chromedp.Do(ctx)
		chromium.stop = func() {
			stop()
			stopAllocator()
		}
	})
	if chromium.err != nil {
		t.Fatalf("starting Chromium: %v", chromium.err)
	}
	return chromium.ctx
}

// tab is a window. All share their cookies, so tests run one at a time. An uncaught exception or a breach of the CSP
// fails the test.
type tab struct {
	t   *testing.T
	ctx context.Context
}

func newTab(t *testing.T) *tab {
	t.Helper()
	ctx, closeTab := chromedp.NewContext(browser(t), chromedp.WithNewWindow(true))
	listening, stopListening := context.WithCancel(ctx)
	if err := chromedp.Do(ctx, chromedp.EmulateViewport(1440, 900)); err != nil {
		t.Fatal(err)
	}
	messages := chromedp.Console(listening)
	var reader sync.WaitGroup
	reader.Go(func() {
		for m, err := range messages {
			if err != nil {
				return
			}
			refused := m.Source == "network" || strings.Contains(m.Text, "CORS") // Tests cause these on purpose.
			if m.Type == chromedp.ConsoleException || m.Type == chromedp.ConsoleError && !refused {
				t.Errorf("the page reports: %s (%s:%d)", m.Text, m.URL, m.Line+1)
			}
		}
	})
	t.Cleanup(func() {
		stopListening()
		reader.Wait()
		closeTab()
	})
	return &tab{t, ctx}
}

func run[T any](b *tab, action chromedp.Action[T]) T {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, testenv.Patience)
	defer cancel()
	value, err := chromedp.Run(ctx, action)
	if err != nil {
		b.t.Fatal(err)
	}
	return value
}

// script fills each %s with an argument as a JavaScript literal.
func script(format string, args ...any) string {
	literals := make([]any, len(args))
	for i, arg := range args {
		literals[i], _ = json.Marshal(arg)
	}
	return fmt.Sprintf(format, literals...)
}

func eval[T any](b *tab, format string, args ...any) T {
	b.t.Helper()
	return run(b, chromedp.Evaluate[T](script(format, args...), chromedp.EvalAwaitPromise))
}

// until waits for an expression to be true, through any navigation.
func (b *tab) until(format string, args ...any) {
	b.t.Helper()
	expression := script(format, args...)
	ctx, cancel := context.WithTimeout(b.ctx, testenv.Patience)
	defer cancel()
	for tick := time.Tick(25 * time.Millisecond); ctx.Err() == nil; <-tick {
		if ok, _ := chromedp.Run(ctx, chromedp.Evaluate[bool]("Boolean("+expression+")")); ok {
			return
		}
	}
	b.t.Fatalf("gave up waiting for %s\nThe page says:\n%.3000s", expression, b.text("body"))
}

// find is an expression for the first visible element that matches a selector and holds a text.
const find = `[...document.querySelectorAll(%s)].find((e) => e.textContent.includes(%s) && e.checkVisibility())`

func (b *tab) see(selector, text string) {
	b.t.Helper()
	b.until(find, selector, text)
}

func (b *tab) text(selector string) string {
	b.t.Helper()
	return eval[string](b, `document.querySelector(%s).innerText`, selector)
}

func (b *tab) count(selector string) int {
	b.t.Helper()
	return eval[int](b, `document.querySelectorAll(%s).length`, selector)
}

func (b *tab) open(url string) {
	b.t.Helper()
	run(b, chromedp.Navigate(url))
}

// visit goes to one of the dashboard's pages, as in "decisions?rule=x".
func (b *tab) visit(page string) {
	b.t.Helper()
	eval[chromedp.Void](b, `new Promise((done) => { addEventListener("hashchange", () => done()); location.hash = %s })`, "#/"+page)
}

// locate scrolls to an element and returns its middle.
func (b *tab) locate(selector, text string) (x, y float64) {
	b.t.Helper()
	b.see(selector, text)
	at := eval[[2]float64](b, `((e) => {
		e.scrollIntoView({block: "nearest"});
		const box = e.getBoundingClientRect();
		return [box.x + box.width / 2, box.y + box.height / 2];
	})(`+find+`)`, selector, text)
	return at[0], at[1]
}

func (b *tab) click(selector, text string) {
	b.t.Helper()
	run(b, chromedp.MouseClickXY(b.locate(selector, text)))
}

func (b *tab) point(x, y float64) {
	b.t.Helper()
	run(b, chromedp.MouseEvent(input.DispatchMouseEventTypeMouseMoved, x, y))
}

// press types as a keyboard does: the text comes with the key, so a page that takes the key also stops the text.
func (b *tab) press(keys ...string) {
	b.t.Helper()
	for _, r := range strings.Join(keys, "") {
		key := kb.Keys[r]
		event := input.DispatchKeyEventParams{Key: key.Key, Code: key.Code, WindowsVirtualKeyCode: key.Windows}
		event.Type, event.Text = input.DispatchKeyEventTypeKeyDown, key.Text
		must(chromedp.Call(b.ctx, input.DispatchKeyEvent, event))(b.t)
		event.Type, event.Text = input.DispatchKeyEventTypeKeyUp, ""
		must(chromedp.Call(b.ctx, input.DispatchKeyEvent, event))(b.t)
	}
}

// send presses Ctrl+Enter.
func (b *tab) send() {
	b.t.Helper()
	run(b, chromedp.KeyEvent(kb.Enter, chromedp.KeyModifiers(chromedp.ModifierCtrl)))
}

// paste replaces a field's text.
func (b *tab) paste(selector, text string) {
	b.t.Helper()
	b.see(selector, "")
	eval[chromedp.Void](b, `((e) => { e.focus(); e.select() })(document.querySelector(%s))`, selector)
	must(chromedp.Call(b.ctx, input.InsertText, input.InsertTextParams{Text: text}))(b.t)
}

// card waits until the card in front holds a text and takes answers.
func (b *tab) card(text string) {
	b.t.Helper()
	b.see(".inbox[data-armed] .card", text)
}
