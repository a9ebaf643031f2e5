package main

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"dossier/bot/sandbox/sandboxtest"
	"dossier/research/source/sourcetest"
)

type step = chromedp.Action[chromedp.Void]

func browser(t *testing.T) context.Context {
	t.Helper()
	path, err := exec.LookPath("chromium")
	if err != nil && os.Getenv("CI") == "true" {
		t.Fatal(err)
	} else if err != nil {
		t.Skip("chromium is not on the PATH")
	}
	options := []chromedp.ExecAllocatorOption{
		chromedp.ExecPath(path), chromedp.Headless, chromedp.DisableGPU, chromedp.NoFirstRun, chromedp.WindowSize(1280, 900),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0), chromedp.WSURLReadTimeout(time.Minute),
	}
	for _, off := range []string{"quic", "background-networking", "component-update", "sync", "dev-shm-usage"} {
		options = append(options, chromedp.Flag("disable-"+off, true))
	}
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewExecAllocator(ctx, options...)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewContext(ctx)
	t.Cleanup(cancel)
	return ctx
}

func TestABrowserGoesFromTheCommandToASharedReport(t *testing.T) {
	d, real := newDesk(t), sandboxtest.New(t)
	ctx := browser(t)
	// A real workspace's settings are there, and must not be used.
	d = d.withModel().withSlack(real)
	p := d.with("REDIS_URL=redis://"+strings.TrimPrefix(real.URL, "http://"), "DOSSIER_CHANNELS=C0123ABCD").start("sandbox", "--port", "0")
	page := p.out.says(t, `(http://\S+)\n`)
	d.write("notes.txt", "Our own survey found that tidal turbines need a service every 14 months.")

	do := func(actions ...step) {
		t.Helper()
		if err := chromedp.Do(ctx, actions...); err != nil {
			seen, _ := chromedp.Run(ctx, chromedp.Evaluate[string]("document.body.innerText"))
			t.Fatalf("%v\n%s\n%s", err, &p.err, seen)
		}
	}
	until := func(condition string) step {
		return chromedp.Poll[chromedp.Void](condition, chromedp.WithPollingInterval(20*time.Millisecond), chromedp.WithPollingTimeout(30*time.Second))
	}
	shows := func(selector, text string) step {
		return until(`[...document.querySelectorAll("` + selector + `")].some(e => e.textContent.includes(` + strconv.Quote(text) + `))`)
	}
	// A message may be redrawn at any moment, so its button is found and pressed in one step.
	click := func(selector string) step {
		return until(`(b => b && (b.click(), true))([...document.querySelectorAll("` + selector + `")].at(-1))`)
	}
	typeIn := func(selector, text string) step {
		return chromedp.SendKeys(chromedp.CSS(selector), text)
	}
	const markup = "<img src=x id=injected>"

	do(chromedp.Navigate(page), shows(".welcome", "/research"), typeIn("#channel textarea", "/research "+sourcetest.Topic+" "+markup+"\r"))
	do(shows("#channel article", markup), until(`!document.querySelector("#injected")`))
	do(click("#thread [data-action=revise]"), typeIn("#modal textarea", "add sediment"), click("#modal .primary"))
	do(shows("#thread article:has([data-action=approve])", "ediment"))
	do(chromedp.SetUploadFiles(chromedp.CSS("#thread input[type=file]"), []string{filepath.Join(d.dir, "notes.txt")}), typeIn("#thread .composer textarea", "add servicing\r"))
	do(shows("#thread article:has([data-action=approve])", "ervicing"), click("#thread [data-action=approve]"), shows("#thread .file", ".md"))
	do(click("#thread [data-action=evidence]"), shows("#modal blockquote", " "), click("#modal footer button"), until(`!document.querySelector("#modal").open`))

	do(click("#thread [data-action=share]"), chromedp.SetValue(chromedp.CSS("#modal select"), "CSTRATEGY"), click("#modal .primary"))
	do(shows("#modal .mention", "strategy"), click("#modal .primary")) // the attachment made the report private
	do(click("#CSTRATEGY"), shows("#channel article", "Alice"), click("#channel .replies"))
	download, err := chromedp.Run(ctx, chromedp.Poll[string](`document.querySelector(".file[download$='.md']")?.href`))
	must(t, err)
	_, report := get(t, download)
	contains(t, report, "ediment", "[1]")

	do(click("#CGENERAL"), click("#channel .replies"), click("#thread [data-action=refresh]"), shows("#thread article:last-child", "changed"))
	do(click("#thread [data-action=watch]"), shows("#thread article:last-child", "every Monday at 09:00"))
	do(typeIn("#thread .composer textarea", "@Dossier rerun this every day at 8:15 JST\r"), shows("#channel article", "08:15 (Asia/Tokyo)"))
	do(click("#channel [data-action=pause-watch]"), click("#channel [data-action=resume-watch]"), shows("#channel article", "· next "))
	do(typeIn("#thread .composer textarea", "@Dossier make part 2 shorter\r"), until(`document.querySelectorAll("#thread .file[download$='.md']").length > 1`))
	do(click("#thread [data-action=delete]"), click("#confirm .primary"), until(`!document.querySelector("#thread .file[download$='.md']")`))

	do(click("#CPRIVATE"), typeIn("#channel textarea", "Tarnwick School was founded in 1871.\r"), click("#channel .shortcut"), click("#modal[open] .primary"))
	do(shows("#thread blockquote", "ropemakers"))
	do(click("#DALICE"), typeIn("#channel textarea", "/research --yes barrage vs lagoon\r"), shows("#thread table", "["))
	do(click("#home-tab"), shows("#home a", "lagoon"), typeIn("#home input", "beekeeping\r"), until(`!document.querySelector("#home a")`))
	p.interrupt().exits(exitDone)
	if left := decode[result](d.start("runs", "list", "--json").exits(exitDone)).Runs; len(left) > 0 || len(real.Calls()) > 0 {
		t.Errorf("the sandbox left %d runs in the real store, and made %d calls to the real Slack", len(left), len(real.Calls()))
	}
}
