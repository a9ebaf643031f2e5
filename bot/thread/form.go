package thread

import (
	"strconv"

	"dossier/bot/api"
	"dossier/bot/blocks"
	"dossier/bot/view"
)

// A form is how plainly a post is written. Each time that Slack refuses its content, a post takes the next one.
type form int

const (
	asDesigned   form = iota
	shortParts        // It is divided, and has no styles or tables.
	withoutLinks      // Its links are only words.
	bareText          // It has no blocks, and so no buttons.
)

// A post is a view.Post, or one part of it, in the form in which it is to be written.
type post struct {
	view.Post
	// whole is the key of the post that this is a part of, or its own. That post's slot holds the form.
	whole string
	// fileName is set on an upload that holds only that one of its post's files.
	fileName string
}

// adapt rewrites the posts that Slack has refused, as their slots say. The first part of a post keeps its key.
func (p *pass) adapt(wanted []view.Post) (posts []post) {
	for _, whole := range wanted {
		for _, next := range p.separateFiles(whole) {
			posts = append(posts, p.simplify(p.replaceRefusedFile(next))...)
		}
	}
	return posts
}

func partKey(key, separator string, i int) string {
	if i == 0 {
		return key
	}
	return key + separator + strconv.Itoa(i)
}

// separateFiles gives each file an upload of its own, once Slack has refused them together.
func (p *pass) separateFiles(whole view.Post) (posts []post) {
	s := p.Slots[whole.Key]
	if s == nil || len(s.Separate) == 0 {
		return []post{{Post: whole, whole: whole.Key}}
	}
	for i, name := range s.Separate {
		one := whole
		one.Key = partKey(whole.Key, "&", i)
		one.Files = func() ([]view.File, error) {
			files, err := whole.Files()
			return files[min(i, len(files)):min(i+1, len(files))], err
		}
		posts = append(posts, post{Post: one, whole: one.Key, fileName: name})
	}
	return posts
}

// replaceRefusedFile turns an upload that Slack has refused into a message that says so.
func (p *pass) replaceRefusedFile(upload post) post {
	s := p.Slots[upload.Key]
	if s == nil || !s.Forbidden {
		return upload
	}
	upload.Files = nil
	if upload.fileName != "" {
		upload.Blocks = api.ContentOf(view.FileRefused(p.run.Language, upload.fileName, s.Code)).Blocks
	}
	return upload
}

func (p *pass) simplify(whole post) (parts []post) {
	s := p.Slots[whole.Key]
	if s == nil || s.Form == asDesigned {
		return []post{whole}
	}
	for i, message := range blocks.Simplify(whole.Blocks, s.Form < withoutLinks) {
		part := whole
		part.Key = partKey(whole.Key, "~", i)
		part.Blocks = message
		if s.Form == bareText {
			part.Text = blocks.Words(message)
			part.Blocks = nil
		}
		if i > 0 && whole.Under == "" && whole.Thread == "" { // The rest of a first message goes into its thread.
			part.Under = whole.Key
			part.Listen = false
		}
		parts = append(parts, part)
	}
	return parts
}

// takePlainerForm has the next pass write a post more plainly. It reports false if there is no plainer form.
func (p *pass) takePlainerForm(refused post, code string) bool {
	s := p.Slots[refused.whole]
	if s.Form == bareText {
		return false
	}
	p.Log.Warn("Slack refused a message, so it is sent more plainly", "run", p.run.ID, "post", refused.Key, "code", code)
	s.Form++
	return true
}
