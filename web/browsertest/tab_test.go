package browsertest

import (
	"context"
	"encoding/json"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

// patience bounds each wait. Only a failing test waits that long.
const patience = 40 * time.Second

// A tab is a visitor with cookies of their own. Its test fails if anything is written to the
// console, which is where Chromium reports exceptions, failed requests and breaches of the content policy.
type tab struct {
	*site
	ctx       context.Context
	downloads string
	refusals  []*regexp.Regexp
}

// stranger opens a tab that is not logged in.
func (s *site) stranger() *tab {
	s.t.Helper()
	shared, err := chromium()
	check(s.t, err)
	ctx, cancel := chromedp.NewContext(shared, chromedp.WithNewBrowserContext())
	b := &tab{site: s, ctx: ctx, downloads: s.t.TempDir()}
	const lastWord = "the test is over"
	messages, all := chromedp.Console(ctx), make(chan []chromedp.ConsoleMessage, 1)
	go func() {
		var seen []chromedp.ConsoleMessage
		for message, err := range messages {
			if err != nil || message.Text == lastWord {
				break
			}
			seen = append(seen, message)
		}
		all <- seen
	}()
	s.t.Cleanup(func() {
		defer cancel()
		if _, err := evaluate[bool](b, `text => !console.log(text)`, lastWord); err != nil {
			s.t.Error(err)
			cancel()
		}
		for _, message := range <-all {
			if message.Type != chromedp.ConsoleDebug && !b.expected(message) {
				s.t.Errorf("the console says %s (%s)", message, message.URL)
			}
		}
	})
	_, err = chromedp.CallBrowser(ctx, browser.SetDownloadBehavior, browser.SetDownloadBehaviorParams{
		Behavior: browser.SetDownloadBehaviorBehaviorAllow, DownloadPath: b.downloads, BrowserContextID: chromedp.FromContext(ctx).BrowserContextID,
	})
	check(s.t, err)
	b.do(chromedp.EmulateViewport(desktop.width, desktop.height))
	b.prefer("light", "reduce")
	return b
}

// owner opens a tab by the link that `venn serve` prints, and goes to a page.
func (s *site) owner(path string) *tab {
	s.t.Helper()
	b := s.stranger()
	b.do(chromedp.Navigate(s.handler.LoginLink(s.URL) + "&next=" + url.QueryEscape(path)))
	return b
}

// mayRefuse allows an error status from the addresses that match, for a test that provokes one.
func (b *tab) mayRefuse(pattern string) { b.refusals = append(b.refusals, regexp.MustCompile(pattern)) }

func (b *tab) expected(message chromedp.ConsoleMessage) bool {
	return message.Source == "network" && strings.Contains(message.Text, "status of") &&
		slices.ContainsFunc(b.refusals, func(pattern *regexp.Regexp) bool { return pattern.MatchString(message.URL) })
}

func (b *tab) prefer(colours, motion string) {
	b.t.Helper()
	_, err := chromedp.Call(b.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Features: []*emulation.MediaFeature{
		{Name: "prefers-color-scheme", Value: colours}, {Name: "prefers-reduced-motion", Value: motion},
	}})
	check(b.t, err)
}

func (b *tab) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, patience)
	defer cancel()
	check(b.t, chromedp.Do(ctx, steps...))
}

func (b *tab) visit(path string) {
	b.t.Helper()
	b.do(chromedp.Navigate(b.URL + path))
}

// evaluate calls a JavaScript function in the page.
func evaluate[T any](b *tab, function string, args ...any) (result T, err error) {
	encoded, err := json.Marshal(append([]any{}, args...))
	if err != nil {
		return result, err
	}
	ctx, cancel := context.WithTimeout(b.ctx, patience)
	defer cancel()
	return chromedp.Run(ctx, chromedp.Evaluate[T](fmt.Sprintf("(%s)(...%s)", function, encoded)))
}

// await calls a function, once the page is at rest, until it stops throwing.
func await[T any](b *tab, function string, args ...any) T {
	b.t.Helper()
	function = `(...args) => {
		try {
			if (document.readyState !== "complete" || document.fonts.status !== "loaded") throw "the page is loading";
			const busy = document.querySelector("[aria-busy=true]");
			if (busy && !document.querySelector("#confirm[open]")) throw "busy: " + busy.outerHTML.slice(0, 200);
			return (` + function + `)(...args);
		} catch (reason) {
			throw new Error(reason); // chromedp reports the text of an Error only
		}
	}`
	var result T
	b.retry(func() (err error) { result, err = evaluate[T](b, function, args...); return err })
	return result
}

func (b *tab) retry(attempt func() error) {
	b.t.Helper()
	for start := time.Now(); ; time.Sleep(25 * time.Millisecond) {
		err := attempt()
		if err == nil {
			return
		} else if time.Since(start) > patience {
			page, _ := evaluate[string](b, `() => location.href + "\n" + document.body.innerText`)
			b.t.Fatalf("%v\n%.1500s", err, page)
		}
	}
}

// expect waits until the visible elements that a selector finds hold all the texts between them.
func (b *tab) expect(selector string, texts ...string) {
	b.t.Helper()
	await[bool](b, `(selector, texts) => {
		const found = [...document.querySelectorAll(selector)].filter(e => e.checkVisibility());
		const shown = found.map(e => e.innerText ?? e.textContent).join("\n");
		if (!found.length || !texts.every(text => shown.includes(text))) throw selector + " shows " + JSON.stringify(shown) + ", want " + texts;
		return true;
	}`, selector, append([]string{}, texts...))
}

// expectExactly waits for a field's value, or another element's text.
func (b *tab) expectExactly(selector, want string) {
	b.t.Helper()
	await[bool](b, `(selector, want) => {
		const e = document.querySelector(selector), got = (e?.value ?? e?.textContent)?.trim();
		if (got !== want) throw selector + " is " + JSON.stringify(got) + ", want " + want;
		return true;
	}`, selector, want)
}

func (b *tab) expectNo(selector string) {
	b.t.Helper()
	await[bool](b, `selector => {
		if ([...document.querySelectorAll(selector)].some(e => e.checkVisibility())) throw "the page shows " + selector;
		return true;
	}`, selector)
}

func (b *tab) text(selector string) string {
	b.t.Helper()
	return await[string](b, `selector => document.querySelector(selector).textContent.trim()`, selector)
}

// locate scrolls to the first usable element that has the name, if one is given, and returns its middle.
func (b *tab) locate(selector, name string) (x, y float64) {
	b.t.Helper()
	at := await[[2]float64](b, `(selector, name) => {
		const root = [...document.querySelectorAll("dialog[open]")].at(-1) ?? document;
		const e = [...root.querySelectorAll(selector)].find(e =>
			e.checkVisibility() && !e.matches(":disabled") && (!name || (e.ariaLabel ?? e.textContent).trim() === name));
		if (!e) throw "there is no usable " + selector + " " + name;
		e.scrollIntoView({block: "center", inline: "nearest"});
		const box = e.getClientRects()[0], x = box.x + box.width / 2, y = box.y + box.height / 2;
		if (!e.contains(document.elementFromPoint(x, y))) throw selector + " " + name + " is covered";
		return [x, y];
	}`, selector, name)
	return at[0], at[1]
}

func (b *tab) click(selector string) {
	b.t.Helper()
	b.do(chromedp.MouseClickXY(b.locate(selector, "")))
}

// press clicks the button or link that a screen reader would call name.
func (b *tab) press(name string) {
	b.t.Helper()
	b.do(chromedp.MouseClickXY(b.locate("button, a, summary", name)))
}

// fill replaces a field's text in one go, as pasting does.
func (b *tab) fill(selector, text string) {
	b.t.Helper()
	b.locate(selector, "")
	await[bool](b, `selector => {
		const field = [...document.querySelectorAll(selector)].find(e => e.checkVisibility());
		field.focus();
		field.select();
		return true;
	}`, selector)
	_, err := chromedp.Call(b.ctx, input.InsertText, input.InsertTextParams{Text: text})
	check(b.t, err)
}

// keys types as a keyboard does. chromedp.KeyEvent sends a key's text apart, so a page could not cancel it.
func (b *tab) keys(keys string) {
	b.t.Helper()
	for _, key := range keys {
		events := kb.Encode(key)
		if i := slices.IndexFunc(events, func(e *input.DispatchKeyEventParams) bool { return e.Type == "char" }); i > 0 {
			events[0].Text = events[i].Text
			events = slices.Delete(events, i, i+1)
		}
		for _, event := range events {
			_, err := chromedp.Call(b.ctx, input.DispatchKeyEvent, *event)
			check(b.t, err)
		}
	}
}

// choose picks an option of a menu.
func (b *tab) choose(selector, value string) {
	b.t.Helper()
	await[bool](b, `(selector, value) => {
		const menu = document.querySelector(selector);
		menu.value = value;
		if (menu.value !== value) throw selector + " has no option " + value;
		return menu.dispatchEvent(new Event("change", {bubbles: true}));
	}`, selector, value)
}

// drop drags a file from the desktop onto an element.
func (b *tab) drop(selector, name, content string) {
	b.t.Helper()
	path := filepath.Join(b.t.TempDir(), name)
	check(b.t, os.WriteFile(path, []byte(content), 0o600))
	x, y := b.locate(selector, "")
	for _, kind := range []input.DispatchDragEventType{"dragEnter", "dragOver", "drop"} {
		_, err := chromedp.Call(b.ctx, input.DispatchDragEvent, input.DispatchDragEventParams{
			Type: kind, X: x, Y: y, Data: &input.DragData{Items: []*input.DragDataItem{}, Files: []string{path}, DragOperationsMask: 1},
		})
		check(b.t, err)
	}
}

// downloaded waits for a file, which Chromium gives its name once it is whole.
func (b *tab) downloaded(pattern string) string {
	b.t.Helper()
	var data []byte
	b.retry(func() (err error) {
		paths, _ := filepath.Glob(filepath.Join(b.downloads, pattern))
		if len(paths) == 0 {
			return fmt.Errorf("nothing like %s was downloaded", pattern)
		}
		if data, err = os.ReadFile(paths[0]); err == nil && len(data) == 0 {
			err = fmt.Errorf("%s is empty", paths[0])
		}
		return err
	})
	return string(data)
}

// keysInto types at the end of a field, key by key.
func (b *tab) keysInto(selector, keys string) {
	b.t.Helper()
	b.click(selector)
	b.keys(keys)
}
