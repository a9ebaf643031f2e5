package evidence

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"

	"pgregory.net/rapid"
)

func passage(url, text string) Passage {
	return Passage{ID: Hash(url, text), Source: Source{URL: url}, Text: text}
}

func urls(hits []Hit) (urls []string) {
	for _, h := range hits {
		urls = append(urls, h.Source.URL)
	}
	return urls
}

func TestSearchFindsOnlyWhatMatchesBestFirst(t *testing.T) {
	headed, tabled := passage("headed", "It is dear."), passage("tabled", "Rance | 240")
	headed.Headings, tabled.Columns = []string{"Maintenance"}, "Plant | Capacity"
	pool := NewPool(headed, tabled,
		passage("both", "Tidal turbines spin under water."), passage("one", "A wind turbine stands on land."),
		passage("matcha", "抹茶は石臼で挽く。"), passage("quantum", "量子力学について述べる。"), passage("child", "子は力を持つ。"))
	for query, want := range map[string][]string{
		"the tidal turbine": {"both", "one"}, "maintenance": {"headed"}, "capacity": {"tabled"},
		"茶": {"matcha"}, "量子": {"quantum"}, "抹茶について": {"matcha"}, "what is the": nil, "": nil,
	} {
		if got := urls(pool.Search(query, 5)); !slices.Equal(got, want) {
			t.Errorf("Search(%q) = %q, want %q", query, got, want)
		}
	}
}

const release = `Acme Marine today opened a tidal array off the northern coast, the first of three planned this decade.
Its twelve turbines sit on the seabed and feed the regional grid through a single armoured cable.
Engineers expect each rotor to run for six years between overhauls, helped by a new coating against barnacles.
Local fishing crews were consulted throughout, and a monitoring programme will count seals and porpoises.`

func TestAPressReleaseOnSixSitesIsOneSource(t *testing.T) {
	pool := NewPool(passage("https://other.test/", "Seals avoid turbines, a survey of the coast found."))
	for _, site := range []string{"a.test", "b.test", "c.test", "docs.acme.test", "e.test", "f.test"} {
		url := "https://" + site + "/"
		pool.Add(passage(url, "Posted by "+site+" staff."))
		for line := range strings.Lines(release) {
			pool.Add(passage(url, line))
		}
	}
	for _, query := range []string{"turbines", "seals", "coast staff rotor"} {
		got := slices.Compact(slices.Sorted(slices.Values(urls(pool.Search(query, 20)))))
		if !slices.Equal(got, []string{"https://docs.acme.test/", "https://other.test/"}) {
			t.Errorf("Search(%q) shows %q", query, got)
		}
	}
}

func TestDraftsThatDifferInAFigureBothShow(t *testing.T) {
	file := func(name, price string) Passage {
		p := passage(name, release+" The price is "+price+" euros.")
		p.Source.Private = true
		return p
	}
	got := urls(NewPool(file("v1", "900"), file("v1 copy", "900"), file("v2", "950")).Search("price", 5))
	if slices.Sort(got); !slices.Equal(got, []string{"v1", "v2"}) {
		t.Errorf("Search shows %q", got)
	}
}

func TestACopyIsHiddenButADisagreementShows(t *testing.T) {
	const first = "In the trial the drug increased bleeding in older patients, and aspirin was faster than heparin."
	for second, want := range map[string]int{
		strings.ToUpper(first):                            1,
		strings.Replace(first, "increased", "reduced", 1): 2,
		strings.Replace(first, "aspirin was faster than heparin", "heparin was faster than aspirin", 1): 2,
	} {
		pool := NewPool(passage("https://a.test/", first), passage("https://b.test/", second))
		if got := len(pool.Search("bleeding", 5)); got != want {
			t.Errorf("beside %q, Search shows %d passages, want %d", second, got, want)
		}
	}
}

func TestRankingIgnoresTheOrderOfArrival(t *testing.T) {
	words := rapid.SliceOfN(rapid.SampledFrom(strings.Fields("tide wave dam seal grid 潮力 発電 茶を 240")), 1, 20)
	one := rapid.Custom(func(t *rapid.T) Passage {
		return passage(fmt.Sprint(rapid.IntRange(0, 4).Draw(t, "source")), strings.Join(words.Draw(t, "text"), " "))
	})
	rapid.Check(t, func(t *rapid.T) {
		passages, query := rapid.SliceOf(one).Draw(t, "passages"), strings.Join(words.Draw(t, "query"), " ")
		whole, piecemeal := NewPool(passages...), NewPool()
		var adding sync.WaitGroup
		for _, p := range rapid.Permutation(passages).Draw(t, "order") {
			adding.Go(func() { piecemeal.Add(p, p); piecemeal.Search(query, 1) })
		}
		adding.Wait()
		want := Rank(query, 10, NewIndex(passages))
		if got := piecemeal.Search(query, 10); !reflect.DeepEqual(got, want) {
			t.Fatalf("got %v, want %v", got, want)
		}
		if !reflect.DeepEqual(whole.All(), piecemeal.All()) || whole.Sources() != piecemeal.Sources() {
			t.Fatal("the pools hold different passages")
		}
		for _, p := range passages {
			if got, _ := piecemeal.Get(p.ID); got.Text != p.Text {
				t.Fatalf("Get(%s) = %v", p.ID, got)
			}
		}
	})
}

func ranking(sources ...Source) (hits []Hit) {
	for i, s := range sources {
		hits = append(hits, Hit{Passage: Passage{ID: fmt.Sprint(i), Source: s}})
	}
	return hits
}

func TestSpreadMakesRoomForOtherAndBetterSources(t *testing.T) {
	a, b, c := Source{URL: "a"}, Source{URL: "b"}, Source{URL: "c"}
	old, recent := Source{URL: "old", Date: "2009-01-01"}, Source{URL: "new", Date: "2026-01-01"}
	for want, hits := range map[string][]Hit{
		"0 1 5 6":  ranking(a, a, a, a, a, b, c),
		"0 1 2 3":  ranking(a, a, a, a, a),
		"0 1 3 2":  ranking(a, b, c, Source{URL: "https://energy.example.gov/"}),
		"0 1 3 2 ": ranking(a, b, old, recent),
	} {
		var got []string
		for _, p := range Spread(hits, 4) {
			got = append(got, p.ID)
		}
		if !slices.Equal(got, strings.Fields(want)) {
			t.Errorf("Spread = %v, want %s", got, want)
		}
	}
}

func TestFuseFavoursWhatRankingsAgreeOn(t *testing.T) {
	h := ranking(Source{URL: "a"}, Source{URL: "b"}, Source{URL: "c"})
	if got := urls(Fuse([]Hit{h[2], h[1]}, []Hit{h[0], h[1]})); !slices.Equal(got, []string{"b", "a", "c"}) {
		t.Errorf("Fuse = %q", got)
	}
}

// pages returns 5 MB of text, about what a standard report reads, with words as unevenly common as real ones.
func pages(letters, space, stop string) (pages []Document, query string) {
	random := rand.New(rand.NewPCG(1, 2))
	alphabet, words := []rune(letters), make([]string, 20000)
	for i := range words {
		for len(words[i]) < 3+i%7 {
			words[i] += string(alphabet[random.IntN(len(alphabet))])
		}
	}
	zipf := rand.NewZipf(random, 1.1, 2, uint64(len(words)-1))
	for i := range 200 {
		d := Document{Source: Source{URL: fmt.Sprint("https://example.com/", i)}}
		for range 50 {
			var text strings.Builder
			for n := 1; text.Len() < 500; n++ {
				text.WriteString(words[zipf.Uint64()] + space)
				if n%15 == 0 {
					text.WriteString(stop)
				}
			}
			d.Blocks = append(d.Blocks, Block{Text: text.String()})
		}
		pages = append(pages, d)
	}
	return pages, strings.Join([]string{words[9], words[99], words[999]}, " ")
}

func BenchmarkFiveMegabytes(b *testing.B) {
	for _, language := range [][4]string{
		{"en", "abcdefghilmnoprstu", " ", "end. The "},
		{"ja", "潮力発電所海水流量設備建費用環境影響調査技術開研究タービンのにはをがでするた", "", "。"},
	} {
		documents, query := pages(language[1], language[2], language[3])
		var passages []Passage
		for _, d := range documents {
			passages = append(passages, d.Passages()...)
		}
		pool := NewPool(passages...)
		run := func(name string, do func()) {
			b.Run(language[0]+"/"+name, func(b *testing.B) {
				b.ReportAllocs()
				for b.Loop() {
					do()
				}
			})
		}
		run("cut", func() {
			for _, d := range documents {
				d.Passages()
			}
		})
		run("index", func() { NewIndex(passages) })
		run("search", func() { pool.Search(query, 20) })
	}
}
