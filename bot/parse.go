package bot

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"dossier/research"
	"dossier/research/evidence"
	"dossier/research/phrase"
)

// An order is what somebody typed, understood: a request, unless it asks for help or a list.
type order struct {
	help, list bool
	page       int // of a list, from 0
	// request has no Kind unless a flag chose one. The Topic of a list is what to search for.
	request research.Request
}

// requestOf completes the request that was parsed from text. usual is its kind unless flags or its words say otherwise.
func (o order) requestOf(text string, usual research.Kind) research.Request {
	request := o.request
	intent := research.Recognise(text)
	switch {
	case request.Kind != "":
	case intent == research.IntentNote:
		request.Kind = research.KindNote
	case request.AutoApprove:
		request.Kind = research.KindResearch
	case intent != "":
		request.Kind = research.KindAsk
	default:
		request.Kind = usual
	}
	request.Conversational = request.Kind == research.KindAsk
	return request
}

var (
	unknownFlag = phrase.Text{
		En: "I do not know the flag %s. Use --quick, --deep, --ask, --yes, --depth, --lang, --site, --since or --budget, " +
			"or put it in `backticks` if it is part of the topic.",
		Ja: "%s というフラグはありません。--quick、--deep、--ask、--yes、--depth、--lang、--site、--since、--budget が使えます。トピックの一部なら `バッククォート` で囲んでください。",
	}
	needsValue = phrase.Text{En: "%s needs a value, like %s.", Ja: "%s には値が必要です（例: %s）。"}
	clash      = phrase.Text{En: "%s contradicts an earlier flag. Keep one of them.", Ja: "%s は前のフラグと矛盾します。どちらか一方にしてください。"}
)

// examples has the flags that take a value.
var examples = map[string]string{
	"depth": "--depth deep", "lang": "--lang ja", "site": "--site example.com", "since": "--since 90d",
	"budget": "--budget 0.50", "page": "--page 2",
}

var switches = []string{"quick", "deep", "ask", "yes", "find"}

// dashes are what keyboards and autocorrection make of "--".
const dashes = "-‐‑‒–—―−ー"

var (
	// A token is a word, or anything in backticks or double quotes, which is never a flag.
	token    = regexp.MustCompile("(?:`[^`]*`|\"[^\"]*\"|“[^”]*”|[^\\s\\pZ])+")
	flagName = regexp.MustCompile(`^[a-z][a-z-]*$`)
)

// bare returns a message as it is compared with whole phrases.
func bare(text string) string {
	return strings.ToLower(strings.Trim(norm.NFKC.String(text), " \t\r\n.。!,、"))
}

// parse reads a command or a mention. Flags may stand anywhere. Its error is a *research.Problem.
func parse(text string) (o order, err error) {
	if utf8.RuneCountInString(text) > 2*research.MaxTopicChars { // Flags cannot account for so much.
		return order{}, &research.Problem{Cause: research.CauseTooLong, Subject: strconv.Itoa(research.MaxTopicChars)}
	}
	switch bare(text) {
	case "", "help", "--help", "—help", "-h", "?", "ヘルプ", "使い方", "hi", "hello", "hey", "こんにちは":
		return order{help: true}, nil
	case "list", "一覧":
		return order{list: true}, nil
	}
	var topic []string
	for words := token.FindAllString(text, -1); len(words) > 0; words = words[1:] {
		name, value, certain := flagOf(words[0])
		_, valued := examples[name]
		known := valued || slices.Contains(switches, name) && value == ""
		switch {
		case !known && certain:
			return order{}, mistake(text, unknownFlag, words[0])
		case !known:
			topic = append(topic, words[0])
			continue
		case valued && value == "" && len(words) > 1:
			words = words[1:]
			value = norm.NFKC.String(words[0])
		}
		if err := o.set(text, name, strings.Trim(value, "\"'“”‘’`")); err != nil {
			return order{}, err
		}
	}
	o.request.Topic = strings.Join(topic, " ")
	if o.list && slices.Contains([]string{"list", "一覧"}, bare(o.request.Topic)) {
		o.request.Topic = ""
	}
	return o, nil
}

// flagOf splits a word that may be a flag. Only two hyphens make it certain
// that one was meant: "—and" is as likely prose, and "-v" a topic.
func flagOf(word string) (name, value string, certain bool) {
	word = norm.NFKC.String(word)
	bare := strings.TrimLeft(word, dashes)
	name, value, _ = strings.Cut(bare, "=")
	name = strings.ToLower(name)
	if bare == word || word == "-"+bare || !flagName.MatchString(name) {
		return "", "", false
	}
	return name, value, word == "--"+bare
}

func (o *order) set(text, name, value string) error {
	r := &o.request
	example, valued := examples[name]
	if valued && (value == "" || strings.HasPrefix(value, "--")) {
		return mistake(text, needsValue, "--"+name, example)
	}
	kind := r.Kind
	switch name {
	case "find":
		o.list = true
	case "ask":
		kind = research.KindAsk
	case "yes":
		r.AutoApprove = true
	case "quick", "deep", "depth":
		depth := research.Depth(name)
		if name == "depth" {
			depth = research.Depth(strings.ToLower(value))
		}
		if r.Depth != "" && r.Depth != depth {
			return mistake(text, clash, "--"+name)
		}
		kind = research.KindResearch
		r.Depth = depth
	case "page":
		page, err := strconv.Atoi(value)
		if err != nil || page < 1 {
			return mistake(text, needsValue, "--page", example)
		}
		o.list = true
		o.page = page - 1
	case "lang":
		r.Language = value
	case "since":
		r.Since = value
	case "site":
		r.Sites = append(r.Sites, strings.FieldsFunc(value, func(r rune) bool { return r == ',' || r == '、' || unicode.IsSpace(r) })...)
	case "budget":
		amount, err := strconv.ParseFloat(strings.Trim(value, "$"), 64)
		if err != nil || !(amount > 0) {
			return mistake(text, needsValue, "--budget", example)
		}
		r.BudgetUSD = amount
	}
	if r.Kind != "" && r.Kind != kind {
		return mistake(text, clash, "--"+name)
	}
	r.Kind = kind
	return nil
}

func mistake(typed string, advice phrase.Text, args ...any) error {
	return &research.Problem{Cause: research.CauseInput, Detail: advice.In(languageOf(typed), args...)}
}

func languageOf(text string) string {
	language, _ := evidence.GuessLanguage(text)
	return language
}
