package folder

import (
	"bytes"
	"path"
	"regexp"
	"slices"
	"strings"

	"dossier/research"
)

var (
	// keyExtensions are those of files that exist to hold keys and passwords.
	keyExtensions = []string{
		".env", ".pem", ".key", ".p8", ".p12", ".pfx", ".ppk", ".jks", ".keystore", ".kdbx", ".tfvars", ".tfstate", ".kubeconfig",
	}
	// settingsExtensions are those of files that programs read, as opposed to prose and source code.
	settingsExtensions = []string{"", ".json", ".yaml", ".yml", ".toml", ".ini", ".cfg", ".conf", ".properties", ".xml"}
	// manualExtensions are those of prose, in which a private key is most likely an example.
	manualExtensions = []string{".md", ".markdown", ".mdx", ".adoc", ".asciidoc", ".rst", ".html", ".htm", ".xhtml", ".pdf"}

	// A list is only taken for credentials by its whole name: "trade-secrets.txt" is a document.
	secretList = regexp.MustCompile(`^(secrets?|credentials?|passwords?|tokens?|(api|access)[-_ ]?keys?|パスワード)\.(txt|csv|xlsx|sh|py)$`)
	// Settings are taken for credentials by any word of their name, as in "db-secret.prod.yaml".
	secretSettings = regexp.MustCompile(`(^|[-_.])(secrets?|credentials?|creds|passwords?|token|(api|access|private)[-_]?keys?|` +
		`kubeconfig|tfvars|id_(rsa|dsa|ecdsa|ed25519))($|[-_.])`)

	// privateKey needs the key's own text, so that a manual or a program that shows the first line is still read.
	privateKey       = regexp.MustCompile(`PRIVATE KEY( BLOCK)?-----(\s|\\[nr])+[A-Za-z0-9+/]{60}`)
	kubernetesSecret = regexp.MustCompile(`(?m)^kind: *["']?Secret["']?\s*$`)
)

// namesCredentials is true of the names that keys and passwords usually have. It cannot know a secret under any other name.
func namesCredentials(name string) bool {
	name = strings.ToLower(path.Base(name))
	extension := path.Ext(name)
	if slices.Contains(settingsExtensions, extension) {
		return secretSettings.MatchString(name)
	}
	return slices.Contains(keyExtensions, extension) || secretList.MatchString(name)
}

// excludeContents returns why a file must not be evidence, going by what it holds, or nothing.
func excludeContents(name string, data []byte) research.SkipKind {
	extension := strings.ToLower(path.Ext(name))
	switch {
	case isOwnOutput(data):
		return research.SkipOwnOutput
	case !slices.Contains(manualExtensions, extension) && privateKey.Match(data):
		return research.SkipCredentials
	case (extension == ".yaml" || extension == ".yml") && kubernetesSecret.Match(data):
		return research.SkipCredentials
	}
	return ""
}

// isOwnOutput looks for Dossier's mark at both ends of a file. A document that only mentions the mark has it elsewhere.
func isOwnOutput(data []byte) bool {
	const reach = 512
	head := data[:min(len(data), reach)]
	tail := data[max(len(data)-reach, 0):]
	mark := []byte(research.OutputMark)
	return bytes.Contains(head, mark) || bytes.Contains(tail, mark)
}
