package crashtest

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"

	"dossier/bot/sandbox/sandboxtest"
	"dossier/store"
)

// build compiles the program, and returns its path.
func build(t *testing.T) string {
	t.Helper()
	binary := filepath.Join(t.TempDir(), "dossier")
	if output, err := exec.CommandContext(t.Context(), "go", "build", "-o", binary, "dossier/cmd/dossier").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	return binary
}

// secretWord occurs only in an installation's folder of documents.
const secretWord = "Quillfeather"

// An installation is a binary with its store, its folder of documents and the services around it.
type installation struct {
	services
	t      *testing.T
	binary string
	config store.Config
	docs   string
	slack  *sandboxtest.Workspace
}

func newInstallation(t *testing.T, binary string, config store.Config) *installation {
	in := &installation{services: newServices(t), t: t, binary: binary, config: config, docs: t.TempDir(), slack: sandboxtest.New(t)}
	const memo = "# Tidal power at Quillfeather\n\n## Costs\n\n" +
		"The Quillfeather tidal power array cost 4,200 crowns for each turbine. Its gearboxes are replaced every 9 years.\n\n" +
		"## Output\n\nThe Quillfeather tidal power array has 14 turbines. It gave 61 gigawatt-hours in its first year.\n\n" +
		"| Quillfeather tidal power site | Turbines |\n| --- | --- |\n| North channel | 9 |\n| South channel | 5 |\n"
	must(t, os.WriteFile(filepath.Join(in.docs, "memo.md"), []byte(memo), 0o600))
	return in
}

func (in *installation) command(args ...string) *exec.Cmd {
	cmd := exec.CommandContext(in.t.Context(), in.binary, args...)
	cmd.Dir = in.t.TempDir()
	cmd.Stderr = new(bytes.Buffer)
	dataDir := in.config.DataDir
	if dataDir == "" {
		dataDir = cmd.Dir
	}
	cmd.Env = []string{
		"SLACK_BOT_TOKEN=" + in.slack.BotToken, "SLACK_APP_TOKEN=" + in.slack.AppToken, "SLACK_API_URL=" + in.slack.APIURL,
		"OPENAI_BASE_URL=" + in.model.URL, "OPENAI_API_KEY=model-key", "DOSSIER_MODEL=writer", "DOSSIER_PRICE=2/10",
		"DOSSIER_SOURCES=tavily", "DOSSIER_TAVILY_URL=" + in.web.URL, "TAVILY_API_KEY=tavily-key", "DOSSIER_ALLOW_HOSTS=127.0.0.1",
		"DOSSIER_PERSPECTIVES=1", "DOSSIER_TURNS=1", "DOSSIER_QUERIES=1",
		"REDIS_URL=" + in.config.RedisURL, "DOSSIER_DATA_DIR=" + dataDir, "DOSSIER_LOG_LEVEL=warn",
	}
	return cmd
}

// run runs a command that must succeed, and returns its standard output.
func (in *installation) run(args ...string) []byte {
	in.t.Helper()
	cmd := in.command(args...)
	output, err := cmd.Output()
	if err != nil {
		in.t.Fatalf("dossier %q: %v\n%s", args, err, cmd.Stderr)
	}
	return output
}

// serve starts the bot. stop ends it as a rollout does, and waits for it.
func (in *installation) serve(flags ...string) (stop func()) {
	in.t.Helper()
	cmd := in.command(append([]string{"serve"}, flags...)...)
	must(in.t, cmd.Start())
	in.t.Cleanup(func() {
		_ = cmd.Wait() // it was stopped, or the test's context has killed it
		if in.t.Failed() {
			in.t.Logf("dossier serve:\n%s", cmd.Stderr)
		}
	})
	in.slack.Connected(1)
	return func() {
		must(in.t, cmd.Process.Signal(syscall.SIGTERM))
		must(in.t, cmd.Wait())
		in.slack.Until("the sockets to close", func() bool { return in.slack.Connections() == 0 })
	}
}

// awaitRest waits until no run has an owner or waits for one.
func (in *installation) awaitRest() {
	in.t.Helper()
	ctx := in.t.Context()
	if in.config.RedisURL != "" {
		const count = "return redis.call('ZCARD', KEYS[1]) + redis.call('XLEN', KEYS[2])"
		client := redisOf(in.t, in.config)
		await(in.t, "every run to rest", func() bool {
			awake, err := client.Eval(ctx, count, []string{"dossier:leases", "dossier:wakeups"}).Int()
			return err == nil && awake == 0
		})
		return
	}
	db := sqliteOf(in.t, in.config)
	await(in.t, "every run to rest", func() bool {
		var awake int
		err := db.QueryRowContext(ctx, "SELECT count(*) FROM runs WHERE queued AND due IS NOT NULL").Scan(&awake)
		return err == nil && awake == 0
	})
}
