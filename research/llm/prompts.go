package llm

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"text/template"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"dossier/research"
)

const structureFile = "structure.txt"

// The probe is the one task of this package's own. It cannot be replaced.
const (
	probeTask     = "probe"
	probeTemplate = "Reply in JSON.\n---\nGive 3 words that have to do with tides."
)

// prompts holds a template for each task. A line of three hyphens parts its instructions, which are the
// system message, from its data. A second such line ends the data that it shares with other tasks.
type prompts struct{ *template.Template }

var (
	divider    = regexp.MustCompile(`(?m)^---+[ \t]*$`)
	blankLines = regexp.MustCompile(`\n\s*\n`)
	webAddress = regexp.MustCompile(`(?i)\b(?:https?://|www\.)[!#-&(-;=?-Z\\^-~]*[\w/]`)
)

func loadPrompts(builtIn []research.Prompts, dir, structure string) (prompts, error) {
	texts := map[string]string{}
	taskData := map[string]any{}
	for _, stage := range builtIn {
		for _, file := range must(fs.ReadDir(stage.Files, "prompts")) {
			texts[file.Name()] = string(must(fs.ReadFile(stage.Files, "prompts/"+file.Name())))
		}
		maps.Copy(taskData, stage.Data)
	}
	names := slices.Sorted(maps.Keys(texts))
	paths, err := overrides(dir, names)
	if err != nil {
		return prompts{}, err
	}
	if structure != "" {
		paths[structureFile] = structure
	}
	for name, path := range paths {
		if texts[name], err = readText(path); err != nil {
			return prompts{}, badSetting("The prompt file %s cannot be read (%v). Check its path and permissions.", path, reason(err))
		}
	}

	ps := prompts{template.New("").Funcs(functions(texts[structureFile]))}
	must(ps.New(probeTask + ".tmpl").Parse(probeTemplate))
	for _, name := range slices.DeleteFunc(names, func(name string) bool { return name == structureFile }) {
		if _, err := ps.New(name).Parse(texts[name]); err != nil {
			return prompts{}, brokenPrompt(err)
		}
	}
	if len(paths) > 0 {
		err = ps.rehearse(taskData)
	}
	return ps, err
}

// overrides returns the paths of dir's files, by the name of the built-in one that each replaces.
func overrides(dir string, names []string) (map[string]string, error) {
	paths := map[string]string{}
	if dir == "" {
		return paths, nil
	}
	files, err := os.ReadDir(dir)
	if err != nil {
		return nil, badSetting("The prompts folder %s cannot be read (%v). Check DOSSIER_PROMPTS.", dir, reason(err))
	}
	for _, file := range files {
		name := strings.ToLower(file.Name())
		path := filepath.Join(dir, file.Name())
		switch {
		case strings.HasPrefix(name, "."), strings.HasSuffix(name, "~"): // an editor's, or a mounted volume's
		case !slices.Contains(names, name):
			return nil, badSetting("%s replaces no prompt. Remove it, or name it as one of: %s.", path, strings.Join(names, ", "))
		default:
			paths[name] = path
		}
	}
	return paths, nil
}

func readText(path string) (string, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return "", err
	}
	data, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	return strings.ReplaceAll(string(data), "\r\n", "\n"), err
}

func reason(err error) error {
	if e, ok := errors.AsType[*fs.PathError](err); ok {
		return e.Err
	}
	return err
}

func brokenPrompt(err error) error {
	return badSetting("A prompt file is broken (%v). Mend it, or remove it to use the built-in one.", err)
}

// rehearse renders every task both empty and full, so that a mistake shows at start-up and not in mid-report.
func (ps prompts) rehearse(taskData map[string]any) error {
	for name, empty := range taskData {
		full := reflect.New(reflect.TypeOf(empty)).Elem()
		fill(full)
		for _, data := range []any{empty, full.Interface()} {
			if _, _, err := ps.render(name, data); err != nil {
				return err
			}
		}
	}
	return nil
}

func fill(v reflect.Value) {
	switch kind := v.Kind(); {
	case kind == reflect.Struct:
		for i := range v.NumField() {
			fill(v.Field(i))
		}
	case !v.CanSet():
	case kind == reflect.Bool:
		v.SetBool(true)
	case kind == reflect.Int:
		v.SetInt(2)
	case kind == reflect.String:
		v.SetString("x")
	case kind == reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), 1, 1))
		fill(v.Index(0))
	}
}

// render fills a task's template. No web address is left in the data, so a model has none to repeat.
func (ps prompts) render(name string, data any) (system string, user []string, err error) {
	var text strings.Builder
	if err := ps.ExecuteTemplate(&text, name+".tmpl", data); err != nil {
		return "", nil, brokenPrompt(err)
	}
	parts := divider.Split(blankLines.ReplaceAllString(text.String(), "\n"), 3)
	if len(parts) < 2 {
		return "", nil, brokenPrompt(errors.New(name + ".tmpl has no line of --- between its instructions and its data"))
	}
	for _, part := range parts[1:] {
		user = append(user, strings.TrimSpace(webAddress.ReplaceAllString(part, "(link)")))
	}
	return strings.TrimSpace(parts[0]), user, nil
}
