package read

import (
	"slices"
	"strings"

	"dossier/research/evidence"
)

const (
	errBotCheck   reason = "the site showed a bot check or refused access; save the page and attach it"
	errCookieWall reason = "the site showed a cookie or sign-in wall; save the page and attach it"
	errNeedsJS    reason = "the page needs JavaScript; save it as a PDF and attach it"
	errErrorPage  reason = "the site showed an error page"
)

// maxWallBytes is more text than even a consent form with all its purposes has.
const maxWallBytes = 6000

// walls are the pages that sites serve in place of the one asked for. Titles
// match whole, less a site's name. Signs are words addressed to the visitor,
// which an article about such things would not be made of.
var walls = []struct {
	reason        reason
	titles, signs []string
}{
	{
		reason: errBotCheck,
		titles: []string{
			"just a moment", "attention required", "access denied", "403 forbidden", "403", "forbidden", "are you a robot",
			"robot check", "security check", "pardon our interruption", "access to this page has been denied",
			"making sure you're not a bot", "verifying you are human", "human verification", "client challenge",
			"しばらくお待ちください", "アクセスが拒否されました",
		},
		signs: []string{
			"you are human", "you are a human", "you're human", "you're a human", "not a robot", "not a bot", "are you a robot",
			"you were a bot", "checking your browser", "checking if the site connection", "security of your connection",
			"unusual traffic from your", "complete the security check", "complete the captcha", "solve the captcha",
			"you have been blocked", "you don't have permission to access", "you do not have permission to access",
			"incapsula incident", "ray id", "press & hold", "cookies to continue", "ロボットではない",
			"ロボットではありません", "人間であることを確認", "アクセスが拒否されました",
			"アクセスする権限がありません", "接続のセキュリティを確認",
		},
	},
	{
		reason: errCookieWall,
		titles: []string{
			"before you continue", "before you continue to google", "before you continue to youtube", "cookie consent", "sign in",
			"log in", "login", "ログイン",
		},
		signs: []string{
			"we use cookies", "site uses cookies", "partners use cookies", "accept cookies", "accept all", "reject all",
			"our use of cookies", "accept our cookies", "we value your privacy", "we care about your privacy", "and our partners",
			"enable cookies", "manage cookies", "cookie settings", "your consent", "access information on a device",
			"sign in to continue", "log in to continue", "subscribe to continue", "wir verwenden cookies",
			"nous utilisons des cookies", "cookieを使用して", "cookie を使用して", "クッキーを使用して",
			"cookieの使用に同意", "クッキーの使用に同意", "すべて同意", "ログインしてください",
		},
	},
	{
		reason: errNeedsJS,
		signs: []string{
			"please enable javascript", "need to enable javascript", "enable js and", "javascript is disabled",
			"javascript is required", "site requires javascript", "javascriptを有効に", "javascript を有効に",
			"javascriptが無効",
		},
	},
	{
		reason: errErrorPage,
		titles: []string{
			"404", "404 not found", "not found", "page not found", "429 too many requests", "too many requests",
			"503 service unavailable", "service unavailable", "502 bad gateway", "ページが見つかりません",
		},
		signs: []string{
			"page you requested could not be found", "page you are looking for", "お探しのページ",
		},
	},
}

// wall returns why doc is not the page that was asked for, or nil.
func wall(doc evidence.Document) error {
	size := textSize(doc)
	if size > maxWallBytes {
		return nil
	}
	title := doc.Source.Title
	if title == "" && len(doc.Blocks) > 0 {
		title = doc.Blocks[0].Text
	}
	for _, separator := range []string{"|", " - ", "｜"} {
		title, _, _ = strings.Cut(title, separator)
	}
	title = strings.Trim(plainLower(title), " .…!?")
	lines := strings.Split(plainLower(doc.Text()), "\n")
	for _, w := range walls {
		signed := 0
		for _, line := range lines {
			if slices.ContainsFunc(w.signs, func(sign string) bool { return hasPhrase(line, sign) }) {
				signed += len(line)
			}
		}
		// A real page may carry a banner, or share its title with a wall, but then it has more to say.
		if signed*5 > size*2 || slices.Contains(w.titles, title) && (signed > 0 || size < maxWallBytes/10) {
			return w.reason
		}
	}
	return nil
}

func plainLower(s string) string { return strings.ReplaceAll(strings.ToLower(s), "’", "'") }

// hasPhrase finds "ray id" but not in "array identity", and "not a bot" but not in "not a bottleneck".
func hasPhrase(line, phrase string) bool {
	before, after, found := strings.Cut(line, phrase)
	isLetter := func(r rune) bool { return 'a' <= r && r <= 'z' }
	return found && !isLetter(lastRune(before)) && !isLetter(firstRune(after))
}
