package read

import "testing"

// story returns a page of a news site with this inside its article.
func story(inside string) string {
	return `<title>Tides</title><meta property="og:type" content="article"><script></script><article>` + inside + `</article>`
}

func TestAnArticleLosesItsCaptionsBylinesAndTeasers(t *testing.T) {
	p := "<p>" + paragraph + "</p>"
	doc := mustRead(t, "a.html", story(`<p>Updated: 3 May 2024</p><p>By Ann Reed - Orlen</p>`+p+
		`<figure><img src="a.png"><figcaption>The old mill, which made 4 kW.</figcaption></figure>`+p+
		`<p class="inlineImageCaption">A seal.</p><p>(Photo: Ann Reed)</p>
		<p><b><a href="/x">WIND FARM TO CLOSE NEXT YEAR</a></b></p>`+p+
		`<p>Follow us on Facebook for more.</p><p>記事の無断転載を禁じます。</p>`))
	wantSource(t, doc, "Tides", "2024-05-03")
	wantBlocks(t, doc, paragraph, paragraph, paragraph)
}

func TestAnArticleKeepsWhatOnlyLooksLikeThem(t *testing.T) {
	p := "<p>" + paragraph + "</p>"
	for markup, want := range map[string]string{
		`<p>It was built by <b><span class="bio">Ann Reed</span></b> in 1966.</p>`: "It was built by Ann Reed in 1966.",
		`<p>It was built by <span class="author">Ann Reed</span> in 1966.</p>`:     "It was built by Ann Reed in 1966.",
		`<p>It was built by <a rel="author" href="/a">Ann Reed</a>.</p>`:           "It was built by Ann Reed.",
		`<p class="plan popular">The Team plan is $20 a month.</p>`:                "The Team plan is $20 a month.",
		`<p class="post tag-gallery">The gallery opens at nine.</p>`:               "The gallery opens at nine.",
		`<p>Updated prices from June: $20</p>`:                                     "Updated prices from June: $20",
		`<p>There are 3 rules, and ships must follow them.</p>`:                    "There are 3 rules, and ships must follow them.",
	} {
		wantBlocks(t, mustRead(t, "a.html", story(p+markup+p)), paragraph, want, paragraph)
	}
	listing := `<figure><figcaption>In metres.</figcaption><pre><span class="meta">depth</span></pre></figure>`
	wantBlocks(t, mustRead(t, "a.html", story(p+listing+p)), paragraph, "In metres.", "code: depth", paragraph)
}

func TestAPageThatIsNoArticleKeepsItsCaptions(t *testing.T) {
	doc := mustRead(t, "a.html", `<script></script><div><p>`+paragraph+`</p><p class="caption">From $20 a month.</p><p>`+paragraph+`</div>`)
	wantBlocks(t, doc, paragraph, "From $20 a month.", paragraph)
}
