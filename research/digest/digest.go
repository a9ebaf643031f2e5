package digest

import (
	"dossier/research"
	"dossier/research/gather"
)

// PLACEHOLDER: replaced by the digest helper before anything lands.
type Method struct {
	research.Method
	Gatherer *gather.Gatherer
}
