package syntax

import (
	"fmt"
	"strings"
	"unicode/utf8"
)

// Options are the settings that change how a text is read.
type Options struct {
	VariableStart, VariableEnd string
	BlockStart, BlockEnd       string
	CommentStart, CommentEnd   string
	Newline                    string
	TrimBlocks, LstripBlocks   bool
	KeepTrailingNewline        bool
	// LiteralBackslashes is how Ansible reads the strings in {{ }} when the text is a YAML value rather than a file.
	LiteralBackslashes bool
	// HeaderIsText is for a template that another includes. Ansible prints its #jinja2 line, and does not obey it.
	HeaderIsText bool
}

// Defaults are Ansible's options for a file.
func Defaults() Options {
	return Options{
		VariableStart: "{{", VariableEnd: "}}", BlockStart: "{%", BlockEnd: "%}", CommentStart: "{#", CommentEnd: "#}",
		Newline: "\n", TrimBlocks: true,
	}
}

// Error is a mistake in the text of a template.
type Error struct {
	Line, Column int
	Message      string
}

func (e *Error) Error() string { return e.Message }

// Locate returns the line and column of a place in a text, both counted from 1.
func Locate(text string, at At) (line, column int) {
	before := text[:min(int(at), len(text))]
	return strings.Count(before, "\n") + 1, utf8.RuneCountInString(before[strings.LastIndexByte(before, '\n')+1:]) + 1
}

// failAt ends the parse. Only Parse and ParseExpression recover from it.
func failAt(text string, at At, format string, args ...any) {
	line, column := Locate(text, at)
	panic(&Error{line, column, fmt.Sprintf(format, args...)})
}

func recoverError(err *error) {
	if r := recover(); r != nil {
		failure, ok := r.(*Error)
		if !ok {
			panic(r)
		}
		*err = failure
	}
}

// Header starts a first line that sets options, such as "#jinja2: lstrip_blocks: True".
const Header = "#jinja2:"

// readHeader applies that line, and returns where the template proper starts.
func (o *Options) readHeader(text string) int {
	if o.HeaderIsText || !strings.HasPrefix(text, Header) {
		return 0
	}
	line, _, ok := strings.Cut(text, "\n")
	if !ok {
		failAt(text, 0, "the #jinja2 line must be followed by the template")
	}
	for setting := range strings.SplitSeq(line[len(Header):], ",") {
		key, raw, _ := strings.Cut(setting, ":")
		raw = strings.TrimSpace(raw)
		if len(raw) >= 2 && (raw[0] == '"' || raw[0] == '\'') && raw[len(raw)-1] == raw[0] {
			raw, _ = unescape(raw[1 : len(raw)-1])
		}
		if err := o.Set(strings.TrimSpace(key), raw); err != nil {
			failAt(text, 0, "%s", err)
		}
	}
	return len(line) + 1
}

// Set changes the option that Ansible calls name.
func (o *Options) Set(name, setting string) error {
	flags := map[string]*bool{
		"trim_blocks": &o.TrimBlocks, "lstrip_blocks": &o.LstripBlocks, "keep_trailing_newline": &o.KeepTrailingNewline,
	}
	texts := map[string]*string{
		"variable_start_string": &o.VariableStart, "variable_end_string": &o.VariableEnd,
		"block_start_string": &o.BlockStart, "block_end_string": &o.BlockEnd,
		"comment_start_string": &o.CommentStart, "comment_end_string": &o.CommentEnd, "newline_sequence": &o.Newline,
	}
	switch flag, text := flags[name], texts[name]; {
	case flag != nil && (strings.EqualFold(setting, "true") || strings.EqualFold(setting, "false")):
		*flag = strings.EqualFold(setting, "true")
	case flag != nil:
		return fmt.Errorf("the setting %s must be True or False", name)
	case text == nil:
		return fmt.Errorf("unknown #jinja2 setting %q. "+
			"Use trim_blocks, lstrip_blocks, keep_trailing_newline, newline_sequence or the delimiters", name)
	case setting == "" || text == &o.Newline && setting != "\n" && setting != "\r\n" && setting != "\r":
		return fmt.Errorf("the setting %s cannot be %q", name, setting)
	default:
		*text = setting
	}
	return nil
}
