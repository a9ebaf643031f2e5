package main

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"dossier/research/llm/llmtest"
	"dossier/research/source/sourcetest"
)

// asProgram makes the test binary run main, so that tests get a real process: its signals, streams and exit status.
const asProgram = "TEST_AS_DOSSIER"

func TestMain(m *testing.M) {
	if os.Getenv(asProgram) != "" {
		main()
	}
	os.Exit(m.Run())
}

// A desk is one user's folder and environment, with every service on loopback.
type desk struct {
	t     *testing.T
	dir   string
	env   []string
	model *llmtest.Server
	web   *sourcetest.Server
	// patience is how long a process may run.
	patience time.Duration
}

// newDesk returns a desk with web search and no model.
func newDesk(t *testing.T) *desk {
	t.Parallel()
	d := &desk{t: t, dir: t.TempDir(), model: llmtest.NewServer(t), web: sourcetest.NewServer(t), patience: 2 * time.Minute}
	d.env = []string{asProgram + "=1", "GORACE=atexit_sleep_ms=0", "HOME=" + d.dir, "TMPDIR=" + t.TempDir(), "DOSSIER_DATA_DIR=" + t.TempDir(),
		"DOSSIER_SOURCES=tavily", "TAVILY_API_KEY=tvly-secret-key", "DOSSIER_ALLOW_HOSTS=127.0.0.1", "DOSSIER_CONTACT=ops@example.com", "SLACK_API_URL=" + d.web.URL}
	d.web.Requests() // takes the server's lock: the race detector cannot see that another process calls only after the set-up
	for name, url := range d.web.URLs() {
		d.env = append(d.env, "DOSSIER_"+strings.ToUpper(name)+"_URL="+url)
	}
	return d
}

func (d *desk) with(env ...string) *desk {
	changed := *d
	changed.env = append(append([]string{}, d.env...), env...)
	return &changed
}

func (d *desk) withModel() *desk {
	return d.with("OPENAI_BASE_URL="+d.model.URL, "OPENAI_API_KEY=sk-secret-key", "DOSSIER_MODEL=writer", "DOSSIER_FAST_MODEL=fast")
}

func (d *desk) write(name, text string) {
	d.t.Helper()
	path := filepath.Join(d.dir, name)
	must(d.t, os.MkdirAll(filepath.Dir(path), 0o700))
	must(d.t, os.WriteFile(path, []byte(text), 0o600))
}

// withDocs saves the web's pages as a folder named docs.
func (d *desk) withDocs() *desk {
	for _, page := range d.web.Pages() {
		d.write("docs/"+page.Name+".md", "# "+page.Title+"\n\n"+strings.ReplaceAll(page.Text, "\n", "\n\n"))
	}
	return d.with("DOSSIER_SOURCES=")
}

type stream struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (s *stream) Write(p []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.text.Write(p)
}

func (s *stream) String() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.text.String()
}

type process struct {
	t        *testing.T
	cmd      *exec.Cmd
	in       io.WriteCloser
	out, err stream
}

func (d *desk) start(args ...string) *process {
	d.t.Helper()
	ctx, cancel := context.WithTimeout(d.t.Context(), d.patience)
	self, err := os.Executable()
	must(d.t, err)
	p := &process{t: d.t, cmd: exec.CommandContext(ctx, self, args...)}
	p.cmd.Dir, p.cmd.Env, p.cmd.Stdout, p.cmd.Stderr = d.dir, d.env, &p.out, &p.err
	p.in, err = p.cmd.StdinPipe()
	must(d.t, err)
	must(d.t, p.cmd.Start())
	d.t.Cleanup(func() {
		cancel()
		_ = p.cmd.Wait()
	})
	return p
}

// exits ends the input, and requires an exit status and no secret in the output.
func (p *process) exits(want int) *process {
	p.t.Helper()
	p.in.Close()
	_ = p.cmd.Wait()
	if got := p.cmd.ProcessState.ExitCode(); got != want || strings.Contains(p.out.String()+p.err.String(), "secret-key") {
		p.t.Fatalf("%q ended with status %d, want %d and no secret\n%s\n%s", p.cmd.Args[1:], got, want, &p.err, &p.out)
	}
	return p
}

func (p *process) types(line string) *process {
	_, err := io.WriteString(p.in, line)
	must(p.t, err)
	return p
}

func (p *process) interrupt() *process {
	must(p.t, p.cmd.Process.Signal(os.Interrupt))
	return p
}

// runID returns the run that the process said how to resume.
func (p *process) runID() string {
	p.t.Helper()
	found := regexp.MustCompile(`dossier runs resume (\w+)`).FindStringSubmatch(p.err.String())
	if found == nil {
		p.t.Fatalf("no way to resume is given in:\n%s", &p.err)
	}
	return found[1]
}

func decode[T any](p *process) (v T) {
	p.t.Helper()
	must(p.t, json.Unmarshal([]byte(p.out.String()), &v))
	return v
}

func eventually(t *testing.T, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !done(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting for %s", what)
		}
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func contains(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from:\n%s", part, text)
		}
	}
}

func TestBadInputGetsOneLineAndCostsNothing(t *testing.T) {
	d := newDesk(t).withModel()
	for _, c := range []struct {
		args, env []string
		want      string
	}{
		{args: []string{"research"}, want: "no topic"},
		{args: []string{"research", "　 "}, want: "no topic"},
		{args: []string{"ask", strings.Repeat("why ", 600)}, want: "2000"},
		{args: []string{"research", "--budgt", "1", "tides"}, want: `"--budget"? (see 'dossier research --help')`},
		{args: []string{"research", "—depth", "huge", "tides"}, want: "quick, standard or deep"},
		{args: []string{"research", "--budget", "lots", "tides"}, want: "dollars"},
		{args: []string{"research", "--budget", "1", "tides"}, want: "DOSSIER_PRICE"},
		{args: []string{"research", "--quick", "--deep", "tides"}, want: "together"},
		{args: []string{"research", "--docs", "nowhere", "tides"}, want: "nowhere"},
		{args: []string{"research", "--sources", "bing", "tides"}, want: "wikipedia"},
		{args: []string{"research", "-o", "report.pdf", "tides"}, want: ".html"},
		{args: []string{"research", "-o", "nowhere/report.md", "tides"}, want: "nowhere/report.md"},
		{args: []string{"research", "tides"}, env: []string{"DOSSIER_MAX_TIME=5"}, want: "DOSSIER_MAX_TIME"},
		{args: []string{"read", "nothing.pdf"}, want: "nothing.pdf"},
		{args: []string{"runs", "show", "abc"}, want: "dossier runs list"},
		{args: []string{"runs", "delte", "abc"}, want: `"delete"`},
		{args: []string{"serve"}, want: "SLACK_BOT_TOKEN"},
		{args: []string{"reserch"}, want: `"research"`},
	} {
		p := d.with(c.env...).start(c.args...).exits(exitUsage)
		if contains(t, p.err.String(), c.want); strings.Count(p.err.String(), "\n") != 1 || p.out.String() != "" {
			t.Errorf("%q said more than one line:\n%s%s", c.args, &p.err, &p.out)
		}
	}
	if calls := len(d.model.Requests()) + len(d.web.Requests()); calls > 0 {
		t.Errorf("bad input cost %d calls", calls)
	}
}

func TestHelpAndVersionWorkWhateverTheSettings(t *testing.T) {
	d := newDesk(t).with("DOSSIER_MAX_TIME=soon")
	d.write(".env", "DOSSIER_MODLE=x")
	contains(t, d.start("--version").exits(exitDone).out.String(), "dossier ")
	contains(t, d.start().exits(exitDone).out.String(), "runs refresh", "$DOSSIER_MAX_TOKENS", "$SLACK_APP_TOKEN")
	own := d.start("research", "--help").exits(exitDone).out.String()
	if contains(t, own, "--yes", "--docs", "--sources", "--budget"); strings.Contains(own, "SLACK") {
		t.Errorf("a command's help lists every setting:\n%s", own)
	}
}

func TestTheManifestNamesTheCommandAndItsLinkHoldsIt(t *testing.T) {
	p := newDesk(t).with("DOSSIER_COMMAND=Dig").start("manifest").exits(exitDone)
	decode[map[string]json.RawMessage](p)
	contains(t, p.out.String(), `"/dig"`)
	contains(t, p.err.String(), "new_app=1&manifest_json=%7B", "%22%2Fdig%22", "connections:write")
}
