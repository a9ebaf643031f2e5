package stage

import (
	"context"
	"embed"
	"strings"

	"dossier/research"
)

//go:embed prompts
var files embed.FS

// Prompts holds the pieces that the stages' templates share.
var Prompts = research.Prompts{Files: files}

// A Task is one kind of call to a model: the template Name is shown an In, and the model replies with an Out.
// The order of Out's fields is the order in which the model thinks.
type Task[In, Out any] struct {
	// Name, Format, Writer and Uncut are as in research.Call.
	Name, Format  string
	Writer, Uncut bool
	// Room returns the number of tokens that the reply may take.
	Room func(In) int
	// Items counts what can be left out of an input, and Keep returns it with only the best n. Both may be nil.
	Items func(In) int
	Keep  func(in In, n int) In
	// Usable reports whether a reply will do. Nil accepts any.
	Usable func(In, Out) bool
}

// Ask returns the model's reply to an input. It is a stored step, so one input is paid for once.
func (t Task[In, Out]) Ask(ctx context.Context, kit Kit, in In) (Out, error) {
	return Step(ctx, kit.Journal, t.Name, in, func(ctx context.Context) (Out, error) {
		var out Out
		call := research.Call{
			Task: t.Name, Format: t.Format, Writer: t.Writer, Uncut: t.Uncut, Room: t.Room(in),
			Data:   func(int) any { return in },
			Usable: func() bool { return t.Usable == nil || t.Usable(in, out) },
		}
		if t.Items != nil {
			call.Items = t.Items(in)
			call.Data = func(keep int) any { return t.Keep(in, keep) }
		}
		err := kit.Model.Call(ctx, call, &out)
		return out, err
	})
}

// RoomFor returns the output cap for a reply of about so many words: twice what they take with their labels and JSON.
func RoomFor(language string, words int) int {
	perWord := 4
	if language != "en" {
		perWord = 6
	}
	return 100 + perWord*words
}

// Choice reads one of an enum's values from a model that was not held to them.
func Choice(text string) string { return strings.ToLower(strings.TrimSpace(text)) }
