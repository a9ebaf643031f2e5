package bot

import (
	"regexp"
	"slices"
	"strings"

	"dossier/bot/api"
)

// An identity is who the bot is in Slack, which decides how it reads a message.
type identity struct{ UserID, TeamID, EnterpriseID string }

func (i identity) fromPerson(m api.Message) bool {
	return m.User != "" && m.User != i.UserID && m.BotID == "" &&
		slices.Contains([]string{"", "thread_broadcast", "file_share", "me_message"}, m.Subtype)
}

func (i identity) addressed(m api.Message) bool {
	mention := "<@" + i.UserID
	return isDM(m.Channel) || strings.Contains(m.Text, mention+">") || strings.Contains(m.Text, mention+"|")
}

var (
	control  = regexp.MustCompile(`<[^<>]*>`)
	entities = strings.NewReplacer("&lt;", "<", "&gt;", ">", "&amp;", "&")
)

// plain turns Slack's markup back into what the person typed, less any mention of the bot.
func (i identity) plain(wire string) string {
	return strings.TrimSpace(entities.Replace(control.ReplaceAllStringFunc(wire, func(sequence string) string {
		target, label, labelled := strings.Cut(sequence[1:len(sequence)-1], "|")
		switch {
		case target == "" || target == "@"+i.UserID:
			return ""
		case target[0] == '@' || target[0] == '#':
			if !labelled || label == "" {
				return target
			}
			return target[:1] + label
		case labelled && (target[0] == '!' || strings.HasSuffix(target, "//"+label) || strings.HasSuffix(target, ":"+label)):
			return label // Slack made a link of a bare "example.com" or "ASP.NET"
		case target[0] == '!':
			return "@" + target[1:]
		case labelled && label != target:
			return label + " " + target
		}
		return target
	})))
}
