package bot

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/slack-go/slack"

	"dossier/bot/api"
	slackapp "dossier/manifests/slack"
)

// Manifest returns the JSON from which Slack creates the app, with the slash command under this name.
func Manifest(command string) []byte {
	name := func(command string) string {
		quoted, _ := json.Marshal(commandName(command)) // a string always encodes
		return string(quoted)
	}
	return []byte(strings.Replace(slackapp.Manifest, name(slackapp.Command), name(command), 1))
}

func commandName(typed string) string {
	return "/" + strings.TrimPrefix(strings.TrimSpace(cmp.Or(typed, slackapp.Command)), "/")
}

// Probe tries both tokens, and checks that the bot has the manifest's scopes.
func Probe(ctx context.Context, c Config) error {
	client := api.New(c.BotToken, c.AppToken, c.APIURL)
	defer client.Close()
	_, err := signIn(ctx, client, c)
	return err
}

// signIn returns who the bot is. Its errors name the setting at fault and the mend.
func signIn(ctx context.Context, client *api.Client, c Config) (*slack.AuthTestResponse, error) {
	const (
		botMend = "copy the Bot User OAuth Token (xoxb-…) from the app's OAuth & Permissions page"
		appMend = "generate an app-level token (xapp-…) with the scope connections:write on the app's Basic Information page"
	)
	explain := func(setting, mend string, err error) error {
		if api.Refusal(err) != "" {
			return fmt.Errorf("%s was refused by Slack (%s): %s", setting, api.Refusal(err), mend)
		}
		return fmt.Errorf("cannot reach Slack (%w): check the network, and SLACK_API_URL if it is set", err)
	}
	if c.BotToken == "" {
		return nil, fmt.Errorf("SLACK_BOT_TOKEN is not set: %s", botMend)
	}
	if c.AppToken == "" {
		return nil, fmt.Errorf("SLACK_APP_TOKEN is not set: %s", appMend)
	}
	self, err := client.AuthTestContext(ctx)
	if err != nil {
		return nil, explain("SLACK_BOT_TOKEN", botMend, err)
	}
	if self.BotID == "" {
		return nil, fmt.Errorf("SLACK_BOT_TOKEN is not a bot's token: %s", botMend)
	}
	if _, _, err := client.StartSocketModeContext(ctx); err != nil {
		return nil, explain("SLACK_APP_TOKEN", appMend, err)
	}
	return self, checkScopes(self.Header.Get("X-OAuth-Scopes"))
}

// checkScopes passes an empty list: a proxy may drop the header that carries it.
func checkScopes(granted string) error {
	var manifest slack.Manifest
	if err := json.Unmarshal([]byte(slackapp.Manifest), &manifest); err != nil {
		return err
	}
	have := strings.Fields(strings.ReplaceAll(granted, ",", " "))
	missing := slices.DeleteFunc(manifest.OAuthConfig.Scopes.Bot, func(scope string) bool { return slices.Contains(have, scope) })
	if len(have) > 0 && len(missing) > 0 {
		return fmt.Errorf("SLACK_BOT_TOKEN lacks the scopes %s: paste the output of `dossier manifest` "+
			"into the app's App Manifest page, and reinstall the app", strings.Join(missing, ", "))
	}
	return nil
}
