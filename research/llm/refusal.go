package llm

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"strconv"
	"strings"

	openai "github.com/sashabaranov/go-openai"

	"dossier/research"
)

// A refusal is a server's error reply. Its words may quote the key or the prompt, so they are matched and never shown.
type refusal struct {
	status int
	words  string // in lower case
}

type refusalKind int

const (
	other refusalKind = iota
	badKey
	noCredit
	dailyQuota
	outputLimit
	capTooHigh
	tooLarge
	badSchema
	badEffort
	badCapName
	filtered
	noModel
)

// wordings tells refusals apart, in order, since servers agree on no codes.
var wordings = []struct {
	kind  refusalKind
	words *regexp.Regexp
}{
	{noCredit, regexp.MustCompile(`insufficient_quota|credit.balance|(spend|usage)_limit_exceeded`)},
	{dailyQuota, regexp.MustCompile(`quotaid\W+\w*perday`)}, // Gemini's, which comes with a wait of seconds
	{outputLimit, regexp.MustCompile(`could not finish the message|output limit was reached`)},
	{tooLarge, regexp.MustCompile(`context[_ ](length|size|window)`)},
	{capTooHigh, regexp.MustCompile(`max_(completion_)?tokens\W.{0,60}(too large|range|at most|less than|maximum allowed)`)},
	{tooLarge, regexp.MustCompile(`too (large|long)|exceeds the maximum number of tokens`)},
	{badKey, regexp.MustCompile(`api.key.(not valid|invalid)|(invalid|valid|incorrect).api.key`)},
	{badSchema, regexp.MustCompile(`response_format|json_schema|response_schema|structured output`)},
	{badEffort, regexp.MustCompile(`reasoning.effort`)},
	{badCapName, regexp.MustCompile(`max_(completion_)?tokens`)},
	{filtered, regexp.MustCompile(`content_filter|content_policy`)},
	{noModel, regexp.MustCompile(`model_not_found|deploymentnotfound|(model|endpoint).{0,100}(not found|not exist)|(invalid|unknown) model`)},
}

var number = regexp.MustCompile(`\d+`)

var statedLimit = regexp.MustCompile(`(?:context length is|context size \(|\blimit:?|tokens >) ?(\d{3,9})\b`)

func refusalOf(err error) (refusal, bool) {
	if e, ok := errors.AsType[*openai.RequestError](err); ok {
		return refusal{e.HTTPStatusCode, strings.ToLower(string(e.Body))}, true
	}
	if errors.Is(err, openai.ErrReasoningModelMaxTokensDeprecated) { // the client refuses this on the server's behalf
		return refusal{http.StatusBadRequest, "max_tokens"}, true
	}
	e, ok := errors.AsType[*openai.APIError](err)
	if !ok {
		return refusal{}, false
	}
	words := fmt.Sprintln(e.Type, e.Code, e.Message)
	if e.Param != nil {
		words += *e.Param
	}
	return refusal{e.HTTPStatusCode, strings.ToLower(words)}, true
}

func (r refusal) kind() refusalKind {
	switch r.status {
	case http.StatusUnauthorized:
		return badKey
	case http.StatusPaymentRequired:
		return noCredit
	case http.StatusRequestEntityTooLarge:
		return tooLarge
	}
	for _, w := range wordings {
		if r.mayMean(w.kind) && w.words.MatchString(r.words) {
			return w.kind
		}
	}
	return other
}

// mayMean reports whether the words can be believed. A throttled or failing server says all sorts of things.
func (r refusal) mayMean(kind refusalKind) bool {
	switch {
	case r.status != http.StatusTooManyRequests && r.status != http.StatusRequestTimeout && r.status < 500:
		return true
	case kind == tooLarge:
		return strings.Contains(r.words, "too large")
	}
	return kind == noCredit || kind == dailyQuota || kind == badSchema // Some local servers refuse a schema with a 500.
}

// statedCap returns the output cap to try after one that was too high: the largest smaller number that is named, or else half.
func (r refusal) statedCap(sent int) int {
	stated := 0
	for _, digits := range number.FindAllString(r.words, -1) {
		n, _ := strconv.Atoi(digits) // One that overflows is passed over.
		if n >= minWindow && n < sent {
			stated = max(stated, n)
		}
	}
	return cmp.Or(stated, sent/2)
}

// statedLimit returns the most tokens that the server says it takes, or 0.
func (r refusal) statedLimit() (tokens int) {
	if m := statedLimit.FindStringSubmatch(r.words); m != nil {
		tokens, _ = strconv.Atoi(m[1]) // the pattern is all digits
	}
	return tokens
}

// hopeless is the [provider.Policy]'s: a refusal with a known cause is not mended by waiting.
func hopeless(status int, body []byte) bool {
	return refusal{status, strings.ToLower(string(body))}.kind() != other
}

var rateWords = regexp.MustCompile(`rate.?limit|too many requests|resource.exhausted`)

// statusWithin is the [provider.Policy]'s. A gateway that has already sent its 200 reports a failure
// in the body, at the top or in the choice. It returns the status that the failure would have had, or 0.
func statusWithin(body []byte) int {
	var reply struct {
		Error   json.RawMessage
		Choices []struct{ Error json.RawMessage }
	}
	if json.Unmarshal(body, &reply) != nil {
		return 0
	}
	failure := reply.Error
	if len(reply.Choices) > 0 {
		failure = reply.Choices[0].Error
	}
	if len(failure) <= len("null") { // absent, or empty in one of JSON's ways
		return 0
	}
	var coded struct{ Code json.Number }
	_ = json.Unmarshal(failure, &coded) // the code may be a word, or the whole error a string
	words := strings.ToLower(string(failure))
	code, _ := coded.Code.Int64()
	switch {
	case code >= 400 && code < 600:
		return int(code)
	case rateWords.MatchString(words):
		return http.StatusTooManyRequests
	case refusal{http.StatusBadRequest, words}.kind() != other:
		return http.StatusBadRequest
	}
	return http.StatusBadGateway
}

// explain turns a failed request's error into one that is safe to show.
func (c *Client) explain(ctx context.Context, err error, model string) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if p, ok := errors.AsType[*research.Problem](err); ok {
		return p
	}
	r, refused := refusalOf(err)
	p := &research.Problem{Cause: research.CauseUnreachable, Subject: c.service, Detail: fmt.Sprintf("HTTP %d", r.status)}
	switch kind := r.kind(); {
	case !refused:
		p.Detail = "it does not answer as an OpenAI-compatible server does; check OPENAI_BASE_URL"
	case kind == noCredit:
		p.Cause = research.CauseQuota
	case kind == noModel:
		p.Cause = research.CauseNoModel
		p.Subject = model
	case kind == badKey, r.status == http.StatusForbidden:
		p.Cause = research.CauseKey
		if c.key == "" {
			p.Detail = "OPENAI_API_KEY is not set"
		}
	case kind == tooLarge:
		return errTooLarge(model)
	case kind == filtered:
		return badReply(model, "the server's content filter refused the request")
	case r.status == http.StatusTooManyRequests:
		p.Cause = research.CauseBlocked
	case r.status == http.StatusNotFound, r.status == http.StatusMethodNotAllowed:
		p.Detail += "; check OPENAI_BASE_URL, which usually ends in /v1"
	case r.status < 500:
		return badReply(model, "the server refused the request with "+p.Detail)
	}
	return p
}

func badReply(model, detail string) error {
	return &research.Problem{Cause: research.CauseBadReply, Subject: model, Detail: detail}
}

func errTooLarge(model string) error {
	const detail = "its context window or per-minute allowance is too small for one request"
	return fmt.Errorf("%w: %w", research.ErrTooLarge, badReply(model, detail))
}
