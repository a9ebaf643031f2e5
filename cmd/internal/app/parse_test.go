package app

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"dossier/research/budget"

	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"dossier/research"
)

// parse reads settings from a .env file, variables and arguments, and from nothing else.
func parse(t *testing.T, dotEnv string, env []string, args ...string) (Settings, error) {
	t.Helper()
	saved := os.Environ()
	setAll := func(env []string) {
		os.Clearenv()
		for _, pair := range env {
			name, value, _ := strings.Cut(pair, "=")
			os.Setenv(name, value)
		}
	}
	defer setAll(saved)
	t.Chdir(t.TempDir())
	if err := os.WriteFile(".env", []byte(dotEnv), 0o600); err != nil {
		t.Fatal(err)
	}
	setAll(env)
	var line struct {
		Settings `embed:""`
	}
	_, err := Parse(&line, args)
	return line.Settings, err
}

func TestAFlagBeatsAVariableWhichBeatsTheFile(t *testing.T) {
	s, err := parse(t, "DOSSIER_MODEL=file\nDOSSIER_FAST_MODEL=file\nDOSSIER_CONTACT=file\nDOSSIER_TURNS=\n",
		[]string{"DOSSIER_MODEL=variable", "DOSSIER_FAST_MODEL=variable", "DOSSIER_CONTACT=", "DOSSIER_MAX_TIME= ", "DOSSIER_GAP_ROUNDS=0"}, "--model", "flag")
	if got := []string{s.Model, s.FastModel, s.Contact}; err != nil || !slices.Equal(got, []string{"flag", "variable", "file"}) {
		t.Errorf("got %q, %v", got, err)
	}
	if s.Caps() != budget.DefaultCaps || s.Turns != nil || s.GapRounds == nil {
		t.Errorf("an empty variable is not unset, or 0 is: %+v", s.LimitSettings)
	}
}

func TestAFileReadsTheSameHoweverItWasSaved(t *testing.T) {
	const clean = "OPENAI_API_KEY=sk-a$B#c\nDOSSIER_SOURCES=tavily,docs\nDOSSIER_PRICE=2/10\nDOSSIER_MAX_TIME=90s\n"
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(clean, "\n", "\r\n"))
	for name, text := range map[string]string{
		"clean":        clean,
		"Notepad":      "\ufeff" + strings.ReplaceAll(strings.TrimSpace(clean), "\n", "\r\n"),
		"PowerShell":   utf16,
		"old Mac":      strings.ReplaceAll(clean, "\n", "\r"),
		"shell":        "export OPENAI_API_KEY='sk-a$B#c' # ours\nexport DOSSIER_SOURCES=\"tavily docs\"\n  DOSSIER_PRICE = $2 / $10\nDOSSIER_MAX_TIME=1m30s\nDOSSIER_TURNS= # later\n",
		"smart quotes": "openai_api_key=“sk-a$B#c”\n　DOSSIER_SOURCES　＝　tavily、docs　\nDOSSIER_PRICE: ‘2/10’\nDOSSIER_MAX_TIME=90s\n",
		"shared":       "# ours\n[section]\nOTHER=\"unclosed\n" + clean,
	} {
		s, err := parse(t, text, nil)
		if err != nil || s.OpenAIKey != "sk-a$B#c" || !slices.Equal(s.Sources, List{"tavily", "docs"}) || s.Price != (Price{In: 2, Out: 10}) || s.MaxTime != 90*time.Second {
			t.Errorf("%s: got %q %q %v %v, %v", name, s.OpenAIKey, s.Sources, s.Price, s.MaxTime, err)
		}
	}
}

func TestAWrongSettingIsNamedAndNoSecretIs(t *testing.T) {
	for line, want := range map[string]string{
		"\nOPENAI_API_KEY=\"sk-secret": "line 2",
		"OPENAI_API_KEY sk-secret":     "OPENAI_API_KEY=value",
		"DOSSIER_MODLE=sk-secret":      "DOSSIER_MODLE",
		"DOSSIER_PRICE=2":              "2/10",
		"DOSSIER_MAX_TOKENS=0":         "DOSSIER_MAX_TOKENS",
		"DOSSIER_MAX_USD=NaN":          "DOSSIER_MAX_USD",
		"DOSSIER_TURNS=-1":             "DOSSIER_TURNS",
		"DOSSIER_COMMAND=dig deep":     "DOSSIER_COMMAND",
		"DOSSIER_LOG_LEVEL=loud":       "DOSSIER_LOG_LEVEL",
		"SLACK_API_URL=sk-secret":      "SLACK_API_URL",
	} {
		if _, err := parse(t, line, nil); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "sk-secret") {
			t.Errorf("%q: got %v, want it to name %q", line, err, want)
		}
	}
}

func TestAMistypedVariableIsRefusedButAServiceLinkIsNot(t *testing.T) {
	for _, name := range []string{"DOSSIER_MAX_TOKEN", "dossier_max_tokens", "DOSSIER_REPORT"} {
		if _, err := parse(t, "", []string{name + "=100"}); err == nil || !strings.Contains(err.Error(), name) {
			t.Errorf("%s: got %v", name, err)
		}
	}
	injected := []string{
		"DOSSIER_PORT=tcp://10.0.0.1:9090", "DOSSIER_SERVICE_HOST=10.0.0.1", "DOSSIER_SERVICE_PORT_METRICS=9090",
		"DOSSIER_REDIS_PORT_6379_TCP_ADDR=10.0.0.2", "DOSSIER_REDIS_SERVICE_PORT=6379", "DOSSIER_UNUSED=",
	}
	if _, err := parse(t, "", injected); err != nil {
		t.Error(err)
	}
}

func TestAFreeModelHasAKnownPriceOfNothing(t *testing.T) {
	var s Settings
	s.OpenAIKey = "key"
	if err := s.Price.UnmarshalText([]byte("0/0")); err != nil {
		t.Fatal(err)
	}
	model, err := s.OpenModel(nil, nil)
	if err != nil {
		t.Fatal(err)
	}
	if price, _ := model.Prices(); price == (research.Price{}) || price.Of(research.Usage{PromptTokens: 5000, CompletionTokens: 9}) > 0 {
		t.Errorf("the price of the default model is %+v", price)
	}
}

func TestACapInDollarsNeedsEveryModelsPrice(t *testing.T) {
	for line, lacking := range map[string]string{
		"--model mine":                                       "",
		"--model mine --max-usd 5":                           "DOSSIER_PRICE",
		"--model mine --max-usd 1 --price 0/0":               "",
		"--model gpt-6.2-sol-2026-11-17 --max-usd 1":         "",
		"--fast-model mine --max-usd 1":                      "DOSSIER_FAST_PRICE",
		"--fast-model mine --max-usd 1 --fast-price 1/2/0.1": "",
	} {
		s, err := parse(t, "OPENAI_BASE_URL=http://model.test/v1", nil, strings.Fields(line)...)
		if err != nil {
			t.Fatal(err)
		}
		if _, err := s.OpenModel(nil, nil); (err == nil) != (lacking == "") || err != nil && !strings.Contains(err.Error(), lacking) {
			t.Errorf("%s: got %v", line, err)
		}
	}
}

func TestAnyKeyComesOutOfTheFileAsItWentIn(t *testing.T) {
	path := t.TempDir() + "/.env"
	rapid.Check(t, func(t *rapid.T) {
		key := rapid.StringMatching(`\w[\w$#=:/@%+{}.-]*`).Draw(t, "key")
		quote := rapid.SampledFrom([]string{"", `"`, "'"}).Draw(t, "quote")
		if err := os.WriteFile(path, []byte("KEY="+quote+key+quote), 0o600); err != nil {
			t.Fatal(err)
		}
		if saved, err := readDotEnv(path, []string{"KEY"}); err != nil || saved["KEY"] != key {
			t.Fatalf("got %q, %v", saved["KEY"], err)
		}
	})
}

func TestTheExampleFileIsValid(t *testing.T) {
	example, err := os.ReadFile("../../../.env.example")
	if err != nil {
		t.Fatal(err)
	}
	if s, err := parse(t, string(example), nil); err != nil || s.HasModel() {
		t.Errorf("the example sets a model, or fails: %v", err)
	}
}

func TestTheLogBlanksSecrets(t *testing.T) {
	var log strings.Builder
	s := Settings{ModelSettings: ModelSettings{OpenAIKey: "sk-secret-1"}, HostSettings: HostSettings{RedisURL: "redis://:secret-2-pw@redis.test"}}
	s.Logger(&log).Error("failed", "error", "sk-secret-1 and secret-2-pw")
	if !strings.Contains(log.String(), "[secret] and [secret]") {
		t.Errorf("the log reads %s", &log)
	}
}

func TestEverySettingIsDocumentedWithItsDefault(t *testing.T) {
	var manual string
	for _, page := range []string{"settings", "models"} {
		text, err := os.ReadFile("../../../docs/" + page + ".md")
		if err != nil {
			t.Fatal(err)
		}
		manual += string(text)
	}
	var line struct {
		Settings `embed:""`
	}
	ctx, err := Parse(&line, nil)
	if err != nil {
		t.Fatal(err)
	}
	for _, flag := range ctx.Model.Flags {
		for _, name := range flag.Envs {
			if !regexp.MustCompile("`" + name + "`.*" + regexp.QuoteMeta(flag.Default)).MatchString(manual) {
				t.Errorf("the manual lacks %s, or its default %q", name, flag.Default)
			}
			if want := strings.ReplaceAll(strings.ToLower(strings.TrimPrefix(name, "DOSSIER_")), "_", "-"); flag.Name != want {
				t.Errorf("the flag for %s is --%s, not --%s", name, flag.Name, want)
			}
		}
	}
}

func TestAFolderThatIsTypedIsNeverSilentlyLeftOut(t *testing.T) {
	if s, err := parse(t, "DOSSIER_SOURCES=tavily", nil, "--docs", "notes"); err != nil || !slices.Equal(s.Sources, []string{"tavily", "docs"}) {
		t.Errorf("with --docs typed: %q, %v", s.Sources, err)
	}
	if _, err := parse(t, "", nil, "--docs", "notes", "--sources", "tavily"); err == nil || !strings.Contains(err.Error(), "--sources docs,tavily") {
		t.Errorf("with both typed: %v", err)
	}
	if _, err := parse(t, "DOSSIER_DOCS=notes", nil, "--sources", "tavily"); err != nil {
		t.Errorf("with --sources typed: %v", err)
	}
}
