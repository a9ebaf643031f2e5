// Package mcp searches and reads a company's MCP servers. It calls the two tools that the operator names for each, and no other.
package mcp

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"time"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"dossier/research"
)

// defaultWait is ample for a hosted search, and still short beside a report's own time.
const defaultWait = 20 * time.Second

// Config says how to reach one server, and who may read it.
type Config struct {
	Name string `json:"-"`

	// These are as in other clients' files. A server has a Command or a URL.
	Command  string            `json:"command"`
	Args     []string          `json:"args"`
	Dir      string            `json:"cwd"` // by default the folder of the file, and relative to that
	Env      map[string]string `json:"env"`
	URL      string            `json:"url"`
	Headers  map[string]string `json:"headers"`
	Type     string            `json:"type"`
	Disabled bool              `json:"disabled"`

	Audience research.Audience `json:"audience"`
	Search   Tool              `json:"search"`
	Read     Tool              `json:"read"`
	// WaitSeconds bounds each call.
	WaitSeconds float64 `json:"wait_seconds"`
}

// A Tool is one tool of a server, with the arguments that it is always given.
type Tool struct {
	Name string `json:"tool"`
	// Arguments is a JSON object. Within its strings, {query}, {since} and {id} are filled in.
	Arguments json.RawMessage `json:"arguments"`
}

// noTool as the name of the read tool says that search results hold their whole text.
const noTool = "none"

func (c Config) wait() time.Duration {
	return cmp.Or(time.Duration(c.WaitSeconds*float64(time.Second)), defaultWait)
}

// Load reads a file in the usual mcpServers form, and returns its servers in order of name.
func Load(path string) (servers []Config, err error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	data, _, err = transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), data)
	if err != nil {
		return nil, err
	}
	var file struct {
		Servers map[string]Config `json:"mcpServers"`
	}
	if err := json.Unmarshal(data, &file); err != nil {
		return nil, misread(data, err)
	}
	if len(file.Servers) == 0 {
		return nil, errors.New(`it names no server under "mcpServers"`)
	}
	for _, name := range slices.Sorted(maps.Keys(file.Servers)) {
		server := file.Servers[name]
		if server.Disabled {
			continue
		}
		server.Name = strings.ToLower(name)
		if !filepath.IsAbs(server.Dir) {
			server.Dir = filepath.Join(filepath.Dir(path), server.Dir)
		}
		if err := server.settle(); err != nil {
			return nil, fmt.Errorf("server %q: %w", name, err)
		}
		servers = append(servers, server)
	}
	return servers, nil
}

// misread says where a file is wrong, without quoting it, since it may hold a token.
func misread(data []byte, err error) error {
	line := func(offset int64) int { return 1 + bytes.Count(data[:min(int(offset), len(data))], []byte("\n")) }
	syntax, isSyntax := errors.AsType[*json.SyntaxError](err)
	if isSyntax {
		return fmt.Errorf("line %d is not JSON: look for a stray comma, comment or quotation mark", line(syntax.Offset))
	}
	mismatch, isMismatch := errors.AsType[*json.UnmarshalTypeError](err)
	if isMismatch && mismatch.Type.Kind() == reflect.Slice {
		return fmt.Errorf("on line %d, %s must be a list, in square brackets", line(mismatch.Offset), mismatch.Field)
	}
	if isMismatch {
		return fmt.Errorf("on line %d, %s cannot be a JSON %s: see docs/company.md", line(mismatch.Offset), mismatch.Field, mismatch.Value)
	}
	return err
}

var serverName = regexp.MustCompile(`^[\pL\pN_-]+$`)

// settle fills in defaults and variables, or says what cannot work.
func (c *Config) settle() (err error) {
	if err := c.expandVariables(); err != nil {
		return err
	}
	address, addressErr := url.Parse(c.URL)
	switch {
	case !serverName.MatchString(c.Name):
		return errors.New("its name must be one word of letters, digits or dashes")
	case (c.Command == "") == (c.URL == ""):
		return errors.New(`give it either a "command" or a "url"`)
	case c.URL != "" && (addressErr != nil || address.Host == "" || address.Scheme != "http" && address.Scheme != "https"):
		return errors.New(`its "url" must start with https:// or http://`)
	case c.Type == "sse":
		return errors.New("the older SSE transport is not spoken: give its Streamable HTTP address, which often ends in /mcp")
	case c.WaitSeconds < 0:
		return errors.New(`"wait_seconds" cannot be negative`)
	}
	if c.Audience, err = research.ParseAudience(c.Audience); err != nil {
		return err
	}
	return cmp.Or(c.Search.settle("search", `{"query":"{query}"}`), c.Read.settle("fetch", `{"id":"{id}"}`))
}

func (t *Tool) settle(name, arguments string) error {
	t.Name = cmp.Or(t.Name, name)
	if t.Arguments == nil {
		t.Arguments = json.RawMessage(arguments)
	}
	if t.Arguments[0] != '{' {
		return fmt.Errorf("the arguments of %s must be an object, such as %s", t.Name, arguments)
	}
	return nil
}

var variable = regexp.MustCompile(`\$\{(\w+)\}`)

// expandVariables replaces each ${NAME}, so that the file need hold no token.
func (c *Config) expandVariables() (err error) {
	expand := func(text string) string {
		return variable.ReplaceAllStringFunc(text, func(reference string) string {
			name := variable.FindStringSubmatch(reference)[1]
			if os.Getenv(name) == "" {
				err = fmt.Errorf("it needs the variable %s, which is not set (a .env file can set only those that start with MCP_)", name)
			}
			return os.Getenv(name)
		})
	}
	c.URL = expand(c.URL)
	for i, arg := range c.Args {
		c.Args[i] = expand(arg)
	}
	for _, values := range []map[string]string{c.Env, c.Headers} {
		for key, value := range values {
			values[key] = expand(value)
		}
	}
	return err
}

// lacks returns the arguments that a server requires of the tool, and that it is not given.
func (t Tool) lacks(inputSchema any) []string {
	var schema struct{ Required []string }
	var given map[string]json.RawMessage
	encoded, _ := json.Marshal(inputSchema) // It was decoded from JSON.
	if json.Unmarshal(encoded, &schema) != nil || json.Unmarshal(t.Arguments, &given) != nil {
		return nil // The call itself will tell.
	}
	return slices.DeleteFunc(schema.Required, func(name string) bool { return given[name] != nil })
}

// filled returns the tool's arguments with each placeholder replaced by its value, which cannot leave its JSON string.
func (t Tool) filled(values map[string]string) json.RawMessage {
	var pairs []string
	for name, value := range values {
		quoted, _ := json.Marshal(value) // Strings always encode.
		pairs = append(pairs, "{"+name+"}", string(quoted[1:len(quoted)-1]))
	}
	return json.RawMessage(strings.NewReplacer(pairs...).Replace(string(t.Arguments)))
}
