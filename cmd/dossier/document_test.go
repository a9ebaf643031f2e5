package main

import (
	"os"
	"path/filepath"
	"testing"
)

const offer = "Tarnwick School was founded in 1902 by a guild of ropemakers."

func TestCheckOfAFileSearchesOnlyWithLeave(t *testing.T) {
	d := newDesk(t).withModel()
	d.write("our offer.md", offer)
	declined := d.start("check", "our offer.md").types("no").exits(exitDone)
	if contains(t, declined.out.String(), "Not settled"); len(d.web.Requests()) > 0 {
		t.Errorf("the web was searched without leave")
	}

	d.start("check", "our offer.md", "-o", "verdicts.csv").types("yes").exits(exitDone)
	saved, err := os.ReadFile(filepath.Join(d.dir, "verdicts.csv"))
	must(t, err)
	contains(t, string(saved), offer+",Contradicted,", "1871")
}

func TestCheckOfAFileThatCannotBeCheckedSaysWhy(t *testing.T) {
	d := newDesk(t)
	d.write("offer.md", offer)
	contains(t, d.start("check", "ofer.md").exits(exitFailed).err.String(), "ofer.md", "no such file")
	contains(t, d.start("check", "offer.md").exits(exitFailed).err.String(), "needs a model")
}
