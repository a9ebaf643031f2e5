package main

import (
	"bytes"
	"encoding/json"
	"net/url"
	"strings"

	"dossier/bot"
)

type manifestCmd struct{}

func (manifestCmd) Run(s *session) error {
	manifest := bot.Manifest(s.Command)
	var compact bytes.Buffer
	if err := json.Compact(&compact, manifest); err != nil {
		return err
	}
	if err := s.printJSON(json.RawMessage(manifest)); err != nil {
		return err
	}
	s.notef(`
1. Create the app from this manifest:

https://api.slack.com/apps?new_app=1&manifest_json=%s

2. Under Basic Information, generate an app-level token with the scope connections:write. That is SLACK_APP_TOKEN.
3. Under Install App, install it to your workspace. Its Bot User OAuth Token is SLACK_BOT_TOKEN.
4. Put both in .env, and run 'dossier doctor'.`, strings.ReplaceAll(url.QueryEscape(compact.String()), "+", "%20"))
	return nil
}
