package folder

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/git-pkgs/gitignore"

	"dossier/research"
)

// rules say which files must not be read, going by their paths alone.
type rules struct {
	root *os.Root
	dir  string // the folder's path, with links resolved
	// within is the folder's path in its git checkout. It is empty if the folder is the top of one, or in none.
	within  string
	ignore  *gitignore.Matcher
	entered map[string]bool
}

// newRules starts with the ignore files above the folder, up to the top of its checkout.
func newRules(root *os.Root) *rules {
	r := &rules{root: root, ignore: gitignore.New(""), entered: map[string]bool{}}
	r.dir, _ = filepath.EvalSymlinks(root.Name()) // the folder is open, so its path resolves
	top, within := checkoutOf(r.dir)
	if within == "" {
		return r
	}
	above := gitignore.New("")
	above.AddFromFile(filepath.Join(top, ".git", "info", "exclude"), "")
	parent := ""
	for name := range strings.SplitSeq(within, "/") {
		above.AddFromFile(filepath.Join(top, parent, ".gitignore"), parent)
		parent = path.Join(parent, name)
	}
	// Whoever names an ignored folder, such as build/docs, wants it read.
	if !above.MatchPath(within, true) {
		r.ignore = above
		r.within = within
	}
	return r
}

// checkoutOf returns the top of the git checkout that dir is in, and dir's path within it.
func checkoutOf(dir string) (top, within string) {
	for top = dir; top != filepath.Dir(top); top = filepath.Dir(top) {
		if _, err := os.Lstat(filepath.Join(top, ".git")); err == nil {
			return top, within
		}
		within = path.Join(filepath.Base(top), within)
	}
	return dir, ""
}

// enter adds the ignore files of a subfolder and of those above it, each once.
func (r *rules) enter(dir string) {
	if r.entered[dir] {
		return
	}
	r.entered[dir] = true
	r.enter(path.Dir(dir))
	scope := path.Join(r.within, dir)
	if scope == "." {
		scope = ""
	}
	for _, name := range []string{".git/info/exclude", ".gitignore"} {
		patterns, _ := contents(r.root, path.Join(dir, name)) // most folders have neither
		r.ignore.AddPatterns(patterns, scope)
	}
}

// exclude returns why an entry must not be read, or nothing. A link is judged by what it leads to as well.
func (r *rules) exclude(name string, info fs.FileInfo) research.SkipKind {
	excluded := r.excludePath(name, info.IsDir())
	if excluded != "" || info.Mode()&fs.ModeSymlink == 0 {
		return excluded
	}
	return r.excludeTarget(name)
}

// excludeTarget judges the file that a path leads to. One that is missing, or outside the folder, fails when it is opened.
func (r *rules) excludeTarget(name string) research.SkipKind {
	resolved, _ := filepath.EvalSymlinks(filepath.Join(r.dir, name))
	target, err := filepath.Rel(r.dir, resolved)
	if err != nil || !filepath.IsLocal(target) {
		return ""
	}
	// Only the last name counts as hidden: Kubernetes and git-annex keep a folder's real files in hidden subfolders.
	if isHidden(filepath.Base(target)) {
		return research.SkipLink
	}
	return r.excludePath(filepath.ToSlash(target), false)
}

func (r *rules) excludePath(name string, isDir bool) research.SkipKind {
	r.enter(path.Dir(name))
	switch {
	case r.ignore.MatchPath(path.Join(r.within, name), isDir):
		return research.SkipIgnored
	case !isDir && namesCredentials(name):
		return research.SkipCredentials
	}
	return ""
}

// isHidden is also true of Office's lock files, and of the debris in archives made on a Mac.
func isHidden(name string) bool {
	return strings.HasPrefix(name, ".") || strings.HasPrefix(name, "~$") || name == "__MACOSX"
}
