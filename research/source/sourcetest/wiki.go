package sourcetest

import (
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

var markdownHeading = regexp.MustCompile(`(?m)^## (.*)$`)

// wiki answers MediaWiki queries in format version 2. Like the real one, it
// lists pages out of rank order and gives one whole article to a request.
func (s *Server) wiki(w http.ResponseWriter, req *http.Request, r Request) {
	language := req.PathValue("lang")
	limit, _ := strconv.Atoi(req.FormValue("gsrlimit"))
	found := s.find(r.Query, language, limit)
	pages := []object{}
	for title := range strings.SplitSeq(req.FormValue("titles"), "|") {
		all := s.Pages()
		i := slices.IndexFunc(all, func(p Page) bool {
			named := p.Title == title || req.Form.Has("redirects") && slices.Contains(p.Aliases, title)
			return named && (language == "" || p.Language == language)
		})
		if i >= 0 {
			found = append(found, all[i])
		} else if title != "" {
			pages = append(pages, object{"title": title, "missing": true})
		}
	}
	for i, p := range found {
		page := object{
			"title":     p.Title,
			"fullurl":   s.URL + strings.TrimSuffix(req.URL.Path, "w/api.php") + "wiki/" + url.PathEscape(strings.ReplaceAll(p.Title, " ", "_")),
			"revisions": []object{{"timestamp": p.Date + "T00:00:00Z"}},
		}
		if r.Query != "" {
			page["index"] = i + 1
		}
		if req.Form.Has("exintro") {
			page["extract"] = p.intro()
		} else if i == 0 {
			page["extract"] = markdownHeading.ReplaceAllString(p.Text, "\n\n== $1 ==")
		}
		if len(p.Meanings) > 0 {
			page["pageprops"] = object{"disambiguation": ""}
			var links []object
			for _, title := range slices.Sorted(slices.Values(p.Meanings)) {
				links = append(links, object{"title": title})
			}
			page["links"] = links
		}
		pages = append(pages, page)
	}
	slices.Reverse(pages)
	sendJSON(w, object{"batchcomplete": true, "query": object{"pages": pages}})
}
