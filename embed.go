// Package runner holds the playbooks, roles and templates that are built into the binary.
// To run a playbook from Go, see package engine.
package runner

import (
	"embed"
	"io/fs"
)

//go:embed *.hcl all:roles all:templates
var builtin embed.FS

// Builtin returns the files that a playbook reaches as "builtin:NAME".
func Builtin() fs.FS { return builtin }
