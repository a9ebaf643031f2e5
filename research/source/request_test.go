package source

import (
	"context"
	"runtime"
	"strconv"
	"strings"
	"testing"
	"testing/synctest"
	"time"
	"unicode/utf8"

	"pgregory.net/rapid"

	"dossier/research"
	"dossier/research/evidence"
)

func TestAQueryCannotCommandTheEngine(t *testing.T) {
	r := request{Query: research.Query{Text: `!!g :fr <3 -C++ "pg_dump" insource:/x*/ NOT v3.5? 潮力　発電`}, sites: domains{allow: []string{"a.test", "b.test"}}}
	if got, want := r.siteQuery(400), "g fr 3 C++ pg_dump insource x not v3.5 潮力 発電 site:a.test OR site:b.test"; got != want {
		t.Errorf("query = %q, want %q", got, want)
	}
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.StringOfN(rapid.RuneFrom([]rune(`ab1潮 !:-"*?<\|.`)), 0, 200, -1).Draw(t, "text")
		query := request{Query: research.Query{Text: text}}.siteQuery(40)
		if utf8.RuneCountInString(query) > 40 || strings.ContainsAny(query, `!:"*?<\|`) || strings.Contains(" "+query, " -") {
			t.Fatalf("query = %q", query)
		}
	})
}

func TestADomainMeansTheSameHoweverItIsTyped(t *testing.T) {
	for _, typed := range []string{"example.com", " EXAMPLE.COM. ", "*.example.com", ".example.com", "https://www.example.com:8443/a?b", "ｅｘａｍｐｌｅ．ｃｏｍ", "a.test;example.com"} {
		allow, deny := Permit([]string{typed}, nil), Permit(nil, []string{typed})
		for host, covered := range map[string]bool{"example.com": true, "A.Example.com.": true, "badexample.com": false, "example.com.evil.test": false} {
			if allow(host) != covered || deny(host) == covered {
				t.Errorf("%q against %q: allowed %v, denied %v", host, typed, allow(host), !deny(host))
			}
		}
	}
	if Permit(nil, []string{"例え.test"})("xn--r8jz45g.test") || Permit(nil, []string{"exa!mple"})("example.com") {
		t.Error("a deny list let a host through in another spelling, or because of a faulty entry")
	}
}

func TestTheCacheKeepsWithinItsBytesAndItsTime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := newCache(2500, func(size int) int { return size })
		has := func(key string) bool { _, ok := c.get(key); return ok }
		c.put("a", 1000)
		c.put("b", 1000)
		c.put("a", 1000)
		c.put("c", 1000)
		c.put("huge", 9000)
		if !has("a") || has("b") || !has("c") || has("huge") {
			t.Errorf("kept a: %v, b: %v, c: %v, huge: %v", has("a"), has("b"), has("c"), has("huge"))
		}
		if time.Sleep(keepFor + time.Second); has("a") {
			t.Error("an entry outlived its time")
		}
	})
}

func TestStoppingOneRunDoesNotFailAnotherThatSharesItsSearch(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := newCache(1000, func(int) int { return 0 })
		stopped, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		go func() {
			_, _ = c.load(stopped, "key", request{}, func() (int, error) { <-stopped.Done(); return 0, stopped.Err() })
		}()
		synctest.Wait()
		if got, err := c.load(t.Context(), "key", request{}, func() (int, error) { return 7, nil }); got != 7 || err != nil {
			t.Errorf("load = %d, %v", got, err)
		}
	})
}

func TestNoMorePagesAreCutAtOnceThanThereAreCores(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		pages := newPageCache(nil)
		start := time.Now()
		each(3*runtime.GOMAXPROCS(0), func(i int) {
			pages.cut(t.Context(), evidence.Source{}, strconv.Itoa(i), func(evidence.Source, string) evidence.Document {
				time.Sleep(time.Second)
				return evidence.Document{}
			})
		})
		if took := time.Since(start); took != 3*time.Second {
			t.Errorf("three pages for each core took %v", took)
		}
	})
}
