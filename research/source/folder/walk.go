package folder

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"dossier/research/read"
)

// A file is a document in the folder, or something that may hold documents and cannot be read.
type file struct {
	path    string // with slashes, within the folder
	stamp   string // changes when the file does
	problem string
}

// otherDocuments are formats that people would expect to be searched, and so are
// told about. Images, style sheets and the like are passed over in silence.
var otherDocuments = []string{
	".doc", ".docm", ".rtf", ".odt", ".pages", ".xls", ".xlsx", ".xlsm", ".ods", ".numbers",
	".ppt", ".pptx", ".odp", ".epub", ".eml", ".msg", ".mht", ".mhtml",
}

// isHidden is also true of Office's lock files, and of the debris in archives made on a Mac.
func isHidden(name string) bool {
	return strings.HasPrefix(name, ".") || strings.HasPrefix(name, "~$") || name == "__MACOSX"
}

// walk visits the folder's files until visit returns false.
func walk(root *os.Root, visit func(file) bool) { walkDir(root, ".", visit) }

func walkDir(root *os.Root, dir string, visit func(file) bool) bool {
	entries, err := list(root, dir)
	if err != nil {
		return visit(file{path: dir + "/", problem: whyNot(err)})
	}
	for _, entry := range entries {
		name, more := path.Join(dir, entry.Name()), true
		switch {
		case isHidden(entry.Name()):
		case entry.IsDir():
			more = walkDir(root, name, visit)
		case read.Supported(name):
			var err error
			if entry.Mode()&fs.ModeSymlink != 0 {
				entry, err = root.Stat(name) // fails if the link leaves the folder, or leads nowhere
			}
			if err == nil && entry.Mode().IsRegular() {
				more = visit(file{path: name, stamp: fmt.Sprint(entry.Size(), entry.ModTime().UnixNano(), uint32(entry.Mode()))})
			}
		case entry.Mode().IsRegular() && slices.Contains(otherDocuments, strings.ToLower(path.Ext(name))):
			more = visit(file{path: name, problem: "its format is not supported; save it as PDF, DOCX or CSV"})
		}
		if !more {
			return false
		}
	}
	return true
}

func list(root *os.Root, dir string) ([]fs.FileInfo, error) {
	f, err := root.Open(dir)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return f.Readdir(0)
}
