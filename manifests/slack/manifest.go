// Package slackapp embeds the Slack app's manifest, so that the file and the binary cannot differ.
package slackapp

import _ "embed"

// Command is the slash command that Manifest declares.
const Command = "/research"

// Manifest is the app's manifest, as JSON.
//
//go:embed manifest.json
var Manifest string
