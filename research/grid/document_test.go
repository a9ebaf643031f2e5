package grid

import "testing"

func TestALongQuoteKeepsTheShortSentenceThatDecides(t *testing.T) {
	const what = "The timeout is how many seconds a connection waits for a lock."
	const aside = " Another program may be writing, in which case the file stays closed to others until its work has been committed or undone."
	got := abridged(what+aside+" Default five seconds."+aside, "By default a connection waits 5 seconds for a lock.")
	if want := what + " … Default five seconds."; got != want {
		t.Errorf("abridged = %q, want %q", got, want)
	}
}
