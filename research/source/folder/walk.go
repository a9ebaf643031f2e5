package folder

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"time"

	"dossier/research"
	"dossier/research/read"
)

// A file is an entry of the folder. It is a document unless it has a problem or is skipped.
type file struct {
	path    string // with slashes, within the folder
	stamp   string // changes when the file does
	changed time.Time
	problem string // why it cannot be read, if somebody should be told its name
	skipped research.SkipKind
}

func (f file) isDocument() bool { return f.problem == "" && f.skipped == "" }

// otherDocuments are formats that people would expect to be searched, and so
// are named. Images, archives and the like are only counted.
var otherDocuments = []string{
	".doc", ".rtf", ".odt", ".pages", ".xls", ".ods", ".numbers",
	".ppt", ".odp", ".epub", ".eml", ".msg", ".mht", ".mhtml",
}

// walk visits the folder's entries until visit returns false. It leaves out the hidden
// ones, and does not look into a subfolder that is skipped.
func walk(root *os.Root, visit func(file) bool) {
	w := walker{root: root, rules: newRules(root), visit: visit}
	w.folder(".")
}

type walker struct {
	root  *os.Root
	rules *rules
	visit func(file) bool
}

// folder returns false if the walk is to stop.
func (w walker) folder(dir string) bool {
	entries, err := list(w.root, dir)
	if err != nil {
		return w.visit(file{path: dir + "/", problem: whyNot(err)})
	}
	w.rules.enter(dir)
	for _, entry := range entries {
		if !isHidden(entry.Name()) && !w.entry(path.Join(dir, entry.Name()), entry) {
			return false
		}
	}
	return true
}

func (w walker) entry(name string, info fs.FileInfo) bool {
	excluded := w.rules.exclude(name, info)
	if excluded != "" {
		return w.visit(file{path: name, skipped: excluded})
	}
	if info.IsDir() {
		return w.folder(name)
	}
	if info.Mode()&fs.ModeSymlink != 0 {
		target, err := w.root.Stat(name) // fails if the link leaves the folder, or leads nowhere
		if err != nil || target.IsDir() {
			return w.visit(file{path: name, skipped: research.SkipLink})
		}
		info = target
	}
	if info.Mode().IsRegular() && read.Supported(name) {
		return w.visit(file{path: name, changed: info.ModTime(), stamp: fmt.Sprint(info.Size(), info.ModTime().UnixNano(), uint32(info.Mode()))})
	}
	extension := strings.ToLower(path.Ext(name))
	f := file{path: name, skipped: cmp.Or(research.SkipKind(extension), research.SkipNoExtension)}
	if slices.Contains(otherDocuments, extension) {
		f.problem = "its format is not supported; save it as PDF, DOCX, XLSX or PPTX"
	}
	return w.visit(f)
}

func list(root *os.Root, dir string) ([]fs.FileInfo, error) {
	f, err := root.Open(dir)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return f.Readdir(0)
}
