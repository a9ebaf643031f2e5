package api

import (
	"errors"
	"slices"

	"github.com/slack-go/slack"
)

// An Obstacle is the kind of thing that makes Slack decline a call, and so says what could help.
type Obstacle int

// The obstacles.
const (
	// Other is any code that is not listed here.
	Other Obstacle = iota
	// Passing means that the call may have taken effect, or may if it is made again.
	Passing
	// BadContent means that a shorter or plainer message may be taken.
	BadContent
	// NotInChannel means that the bot was removed, or the channel was archived.
	NotInChannel
	// ClosedChannel means that the channel's or the thread's settings keep the bot from posting.
	ClosedChannel
	// NoThread means that the message to reply to is gone, or takes no replies.
	NoThread
	// AppBarred means that the token, the app or the whole workspace may not do this anywhere.
	AppBarred
)

// obstacles has the codes of each obstacle, from Slack's method reference.
var obstacles = map[Obstacle][]string{
	Passing: {
		"external_channel_migrating", "fatal_error", "internal_error", "rate_limited", "ratelimited", "request_timeout",
		"service_unavailable", "team_added_to_org", "update_failed",
	},
	BadContent:   {"block_mismatch", "invalid_arguments", "invalid_blocks", "invalid_blocks_format", "msg_blocks_too_long", "msg_too_long"},
	NotInChannel: {"channel_not_found", "invalid_channel", "is_archived", "is_inactive", "not_in_channel"},
	ClosedChannel: {
		"messages_tab_disabled", "restricted_action", "restricted_action_non_threadable_channel", "restricted_action_read_only_channel",
		"restricted_action_thread_locked", "restricted_action_thread_only_channel",
	},
	NoThread: {"cannot_reply_to_message", "thread_not_found"},
	AppBarred: {
		"access_denied", "accesslimited", "account_inactive", "app_access_restricted", "ekm_access_denied", "enterprise_is_restricted",
		"invalid_auth", "message_limit_exceeded", "missing_scope", "no_permission", "not_allowed_token_type", "not_authed",
		"org_login_required", "team_access_not_granted", "token_expired", "token_revoked", "two_factor_setup_required",
	},
}

// ObstacleOf classifies one of Slack's error codes.
func ObstacleOf(code string) Obstacle {
	for obstacle, codes := range obstacles {
		if slices.Contains(codes, code) {
			return obstacle
		}
	}
	return Other
}

// Refusal returns the code with which Slack definitely declined a call, or "" for any other outcome.
func Refusal(err error) string {
	refused, ok := errors.AsType[slack.SlackErrorResponse](err)
	if !ok || ObstacleOf(refused.Err) == Passing {
		return ""
	}
	return refused.Err
}

// UnlessRefused returns nil in place of a refusal, for a call that there is no point in making again.
func UnlessRefused(err error) error {
	if Refusal(err) != "" {
		return nil
	}
	return err
}
