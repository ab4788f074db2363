package hclplaybook

import (
	"bytes"
	"path"
	"slices"
	"strings"

	"github.com/runner/runner/internal/lang/eval"
	"github.com/runner/runner/internal/source"
)

// A shipped file is a built-in one, or a copy with the same text. The project's tests have checked it, and it is formatted,
// so its lines tell what it holds at a small part of the cost of parsing it.

func (l *Loader) isShipped(name string, text []byte) bool {
	if source.IsBuiltin(name) {
		return true
	}
	original := path.Base(name)
	for _, dir := range l.RoleDirs(l.book.Dir) {
		if rest, ok := strings.CutPrefix(name, dir+"/"); ok {
			original = "roles/" + rest
		}
	}
	builtin, err := l.Env.Files.Bytes(source.BuiltinPrefix + original)
	return err == nil && bytes.Equal(text, builtin)
}

// variableText is a variable block of a shipped file.
type variableText struct {
	name  string
	where source.Position
	text  string
}

func variableTexts(file, text string) (blocks []variableText) {
	var open variableText
	number, offset, start := 0, 0, 0
	for line := range strings.Lines(text) {
		number++
		if name, ok := labelOf(line, "variable"); ok {
			open = variableText{name: name, where: source.Line(file, number)}
			start = offset
		}
		offset += len(line)
		isOneLine := number == open.where.Line && strings.HasSuffix(line, "}\n")
		if open.name != "" && (isOneLine || line == "}\n") {
			open.text = text[start:offset]
			blocks = append(blocks, open)
			open = variableText{}
		}
	}
	return blocks
}

func (v variableText) has(attribute string) bool {
	return strings.Contains(v.text, "\n  "+attribute+" ")
}

// labelOf returns the label of the block that a line opens, if that is of the given type.
func labelOf(line, blockType string) (label string, ok bool) {
	rest, ok := strings.CutPrefix(line, blockType+` "`)
	label, _, _ = strings.Cut(rest, `"`)
	return label, ok
}

// outline is what the steps of a shipped file mean for the rest of a playbook, even if they do not run.
type outline struct {
	// blockTypes includes the names of the modules.
	roles, registers, blockTypes []string
}

func outlineOf(text string) (o outline) {
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		word, rest, _ := strings.Cut(line, " ")
		register, assigns := strings.CutPrefix(strings.TrimSpace(rest), `= "`)
		role, callsRole := labelOf(line, "role")
		switch {
		case callsRole:
			o.roles = append(o.roles, role)
		case word == "register" && assigns:
			o.registers = append(o.registers, strings.TrimSuffix(register, `"`))
		case strings.HasPrefix(rest, "{") && !slices.Contains(o.blockTypes, word):
			o.blockTypes = append(o.blockTypes, word)
		}
	}
	return o
}

// BuiltinSecrets lists the variables of those built-in roles that have a sensitive one which is given.
func (l *Loader) BuiltinSecrets(isGiven func(name string) bool) (declared []*eval.Variable) {
	const roles = source.BuiltinPrefix + "roles"
	dirs := []string{roles}
	entries, _ := l.Env.Files.ReadDir(roles)
	for _, entry := range entries {
		dirs = append(dirs, source.Join(roles, entry.Name()))
	}
	isGivenSecret := func(block variableText) bool { return block.has("sensitive") && isGiven(block.name) }
	hasGivenSecret := func(file string) bool {
		text, _ := l.Env.Files.Bytes(file) // It is embedded.
		return slices.ContainsFunc(variableTexts(file, string(text)), isGivenSecret)
	}
	for _, dir := range dirs {
		if slices.ContainsFunc(variableFiles(l.Env.Files, dir), hasGivenSecret) {
			declared = append(declared, l.RoleVariables(dir).List...)
		}
	}
	return declared
}
