package research

import (
	"context"
	"errors"
	"io/fs"
)

// A Model does the tasks that take language. It is called concurrently, and nothing that it returns is trusted.
type Model interface {
	// Call puts a task to a model, and decodes the answer into the struct that reply points to, whose type is
	// also the schema that the model is held to. An answer that cannot be used is a Problem with CauseBadReply.
	Call(ctx context.Context, call Call, reply any) error
}

// ErrTooLarge marks a call that does not fit the model's window even at its smallest. A caller that can split it should.
var ErrTooLarge = errors.New("the request does not fit")

// A Call is one task, ready to be put to a model.
type Call struct {
	// Task names the prompt template.
	Task string
	// Format names the reply's schema, if several tasks share one so as to share a provider's prompt cache.
	Format string
	// Writer asks for the capable model rather than the fast one.
	Writer bool
	// Room is the number of tokens that the reply may take.
	Room int
	// Data returns what the template shows, cut down to the best keep of its Items. A small window gets fewer.
	Data  func(keep int) any
	Items int
	// Uncut forbids shortening the prompt's lines to make it fit.
	Uncut bool
	// Usable reports whether the decoded reply will do. If not, the model is asked again.
	Usable func() bool
}

// Prompts are the templates of one stage.
type Prompts struct {
	// Files holds them in a folder named prompts.
	Files fs.FS
	// Data gives, by task, a zero value of what its template is shown, so that an operator's own templates can be tried at start-up.
	Data map[string]any
}
