package app

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/alecthomas/kong"
	"github.com/joho/godotenv"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"dossier/research/budget"
)

// A Grammar is a kong command line that embeds Settings.
type Grammar interface {
	settle(typed func(flag string) bool) error
}

// Parse fills in a command line from args, then the environment, then the
// .env file of the current folder. An empty variable counts as unset.
// Every error is the user's, and says how to mend it.
func Parse(grammar Grammar, args []string, options ...kong.Option) (*kong.Context, error) {
	caps := budget.DefaultCaps
	parser, err := kong.New(grammar, append(options, kong.Vars{
		"max_tokens": fmt.Sprint(caps.Tokens), "max_searches": fmt.Sprint(caps.Searches), "max_time": fmt.Sprint(caps.Time),
		"max_usd": fmt.Sprint(caps.USD), "before_approval": fmt.Sprint(caps.BeforeApproval), "max_runs": fmt.Sprint(caps.Runs),
		"person_daily": fmt.Sprint(caps.PersonDaily), "workspace_daily": fmt.Sprint(caps.WorkspaceDaily),
	})...)
	if err != nil {
		return nil, err
	}
	var variables []string
	for _, flag := range parser.Model.Flags {
		variables = append(variables, flag.Envs...)
	}
	environmentErr := cmp.Or(checkNames(variables), loadEnvironment(variables))
	ctx, err := parser.Parse(restoreDashes(args)) // even so, for the sake of --help
	if environmentErr != nil {
		return nil, environmentErr
	}
	if err != nil {
		command := parser.Model.Node
		if wrong, ok := errors.AsType[*kong.ParseError](err); ok && wrong.Context != nil {
			command = cmp.Or(wrong.Context.Selected(), command)
		}
		return nil, fmt.Errorf("%w (see '%s --help')", err, command.FullPath())
	}
	for _, flag := range ctx.Flags() {
		if err := checkNumber(flag); err != nil {
			return nil, err
		}
	}
	return ctx, grammar.settle(func(flag string) bool {
		return slices.ContainsFunc(ctx.Path, func(p *kong.Path) bool { return p.Flag != nil && p.Flag.Name == flag && !p.Resolved })
	})
}

// restoreDashes undoes what word processors do to a flag: "—yes" is "--yes".
func restoreDashes(args []string) []string {
	args = slices.Clone(args)
	autocorrected := regexp.MustCompile(`^[—–]-?([a-z][a-z-]+(=|$))`)
	for i, arg := range args {
		args[i] = autocorrected.ReplaceAllString(arg, "--$1")
	}
	return args
}

// checkNumber refuses a negative number, and a cap of 0, which could mean "nothing" or "no cap".
func checkNumber(flag *kong.Flag) error {
	value := reflect.Indirect(flag.Target)
	name := strings.Join(append([]string{"--" + flag.Name}, flag.Envs...), " or ")
	switch {
	case !value.CanInt() && !value.CanFloat():
	case value.CanInt() && value.Int() < 0:
		return fmt.Errorf("%s cannot be negative", name)
	case value.IsZero() && flag.HasDefault && len(flag.Envs) > 0:
		return fmt.Errorf("%s must be above 0: there is always a cap, but it can be high", name)
	}
	return nil
}

// serviceLink matches the variables that Kubernetes adds for each service whose name starts with "dossier".
var serviceLink = regexp.MustCompile(`_(SERVICE_HOST|SERVICE_PORT(_\w+)?|PORT(_\d+_(TCP|UDP|SCTP)(_PROTO|_PORT|_ADDR)?)?)$`)

// checkNames refuses a variable that is meant for us and is no setting, since a typing mistake must not switch off a cap.
func checkNames(variables []string) error {
	for _, assignment := range os.Environ() {
		name, value, _ := strings.Cut(assignment, "=")
		ours := strings.HasPrefix(strings.ToUpper(name), "DOSSIER_")
		if ours && value != "" && !slices.Contains(variables, name) && !serviceLink.MatchString(name) {
			return fmt.Errorf("the environment sets %s, which is no setting: 'dossier --help' lists them", name)
		}
	}
	return nil
}

// loadEnvironment leaves each variable either unset or with a clean value, from the environment or else from .env.
func loadEnvironment(variables []string) error {
	saved, err := readDotEnv(".env", variables)
	if err != nil {
		return err
	}
	for _, name := range slices.AppendSeq(variables, maps.Keys(saved)) {
		value := unquote(os.Getenv(name))
		if value == "" {
			value = unquote(saved[name])
		}
		if value == "" {
			err = errors.Join(err, os.Unsetenv(name))
		} else {
			err = errors.Join(err, os.Setenv(name, value))
		}
	}
	return err
}

// unquote drops the spaces that come with a paste, and the quotation marks
// that an editor curled or that "docker run --env-file" passes on.
func unquote(value string) string {
	value = strings.TrimSpace(value)
	for _, marks := range [][2]string{{`"`, `"`}, {`'`, `'`}, {"“", "”"}, {"‘", "’"}} {
		if inner, ok := strings.CutPrefix(value, marks[0]); ok && strings.HasSuffix(inner, marks[1]) {
			return strings.TrimSpace(strings.TrimSuffix(inner, marks[1]))
		}
	}
	return value
}

// readDotEnv returns our variables, OpenTelemetry's and those for MCP servers.
// The file may be shared with other programs, so their lines are passed over.
func readDotEnv(path string, variables []string) (map[string]string, error) {
	data, err := os.ReadFile(path)
	info, statErr := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) || statErr == nil && info.IsDir() { // Python's environments are often called .env
		return nil, nil
	}
	if err == nil {
		data, _, err = transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), data)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot read %s: %w", path, err)
	}
	saved := map[string]string{}
	assignment := regexp.MustCompile(`^[\s\pZ]*(?:export[\s\pZ]+)?(\w+)[\s\pZ]*([=＝:]?)(.*)`)
	for i, line := range regexp.MustCompile(`\r\n?|\n`).Split(string(data), -1) {
		parts := assignment.FindStringSubmatch(line)
		if parts == nil {
			continue
		}
		name := strings.ToUpper(parts[1])
		if !slices.Contains(variables, name) && !strings.HasPrefix(name, "OTEL_") && !strings.HasPrefix(name, "MCP_") {
			if strings.HasPrefix(name, "DOSSIER_") {
				return nil, fmt.Errorf("line %d of %s sets %s, which is no setting: 'dossier --help' lists them", i+1, path, name)
			}
			continue
		}
		// The parser would take a password's $ for a variable, and its errors quote the value.
		const dollar = "\uE000"
		parsed, err := godotenv.Unmarshal("V=" + strings.ReplaceAll(parts[3], "$", dollar) + "\n")
		if err != nil || parts[2] == "" || len(parsed) != 1 {
			return nil, fmt.Errorf("line %d of %s must read %s=value, on one line and with any quotation marks closed", i+1, path, name)
		}
		isComment := strings.HasPrefix(strings.TrimSpace(parts[3]), "#")
		if isComment && name == "DOSSIER_DOCS_AUDIENCE" { // Left unset, it would open the folder to every channel.
			return nil, fmt.Errorf("line %d of %s starts a comment with #: write the channels' names without it", i+1, path)
		}
		if !isComment {
			saved[name] = strings.ReplaceAll(parsed["V"], dollar, "$")
		}
	}
	return saved, nil
}
