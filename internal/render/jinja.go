package render

import (
	"fmt"
	"io"
	"maps"
	"path"
	"regexp"
	"strconv"
	"strings"

	"github.com/nikolalohinski/gonja/v2/config"
	"github.com/nikolalohinski/gonja/v2/exec"
	"github.com/nikolalohinski/gonja/v2/loaders"

	"github.com/runner/runner/internal/source"
)

type jinjaTemplate struct {
	file      string
	rewritten string
	names     map[string]bool
	config    *config.Config
	parsed    *exec.Template
	// newlines is how many the source ends with.
	newlines int
}

// jinjaLoader serves includes, rewritten, and reports the names that they use.
type jinjaLoader struct {
	renderer *Renderer
	root     *jinjaTemplate
	dirs     []string
	chain    []string
	found    func(names map[string]bool)
	err      error
}

const rootName = "<root>"

func (l *jinjaLoader) Resolve(name string) (string, error)    { return name, nil }
func (l *jinjaLoader) Inherit(string) (loaders.Loader, error) { return l, nil }

func (l *jinjaLoader) Read(name string) (io.Reader, error) {
	if name == rootName {
		return strings.NewReader(l.root.rewritten), nil
	}
	l.chain = append(l.chain, path.Base(name))
	if len(l.chain) > maxIncludes {
		l.err = tooManyIncludes(l.chain)
		return nil, l.err
	}
	file, err := findInclude(l.renderer.files, append([]string{source.Dir(l.root.file)}, l.dirs...), name)
	if err != nil {
		return nil, err
	}
	text, err := l.renderer.files.Text(file)
	if err != nil {
		return nil, err
	}
	var rewriter jinjaRewriter
	rewritten, err := rewriter.rewrite(file, string(text))
	l.found(rewriter.names)
	return strings.NewReader(rewritten), err
}

func (r *Renderer) jinjaFile(name string, dirs []string) (*jinjaTemplate, error) {
	return parseOnce(&r.jinjaFiles, name, func() (*jinjaTemplate, error) {
		text, err := r.files.Text(name)
		if err != nil {
			return nil, err
		}
		return r.parseJinja(name, string(text), dirs)
	})
}

// parseJinja reads a file's text, or a variable's when file is empty.
func (r *Renderer) parseJinja(file, text string, dirs []string) (*jinjaTemplate, error) {
	t := &jinjaTemplate{file: file, config: config.New()}
	t.config.StrictUndefined = true
	t.config.TrimBlocks = true
	t.config.KeepTrailingNewline = true
	text, err := t.readHeader(text)
	if err != nil {
		return nil, err
	}
	t.newlines = len(text) - len(strings.TrimRight(text, "\n"))
	rewriter := jinjaRewriter{inVariable: file == ""}
	if t.rewritten, err = rewriter.rewrite(file, text); err != nil {
		return nil, err
	}
	t.names = rewriter.names
	loader := &jinjaLoader{renderer: r, root: t, dirs: dirs, found: func(names map[string]bool) { maps.Copy(t.names, names) }}
	if t.parsed, err = exec.NewTemplate(rootName, t.config, loader, r.jinja().environment(exec.EmptyContext())); err != nil {
		if loader.err != nil {
			return nil, source.At(source.Line(file, 0), loader.err)
		}
		message := strings.TrimPrefix(err.Error(), "failed to parse template '"+t.rewritten+"': ")
		return nil, source.Errorf(source.Line(file, lineIn(message, -1)), "Invalid Jinja", "%s", gonjaPlace.ReplaceAllString(message, ""))
	}
	return t, nil
}

// readHeader honours a first line such as "#jinja2: lstrip_blocks: True", and blanks it.
func (t *jinjaTemplate) readHeader(text string) (string, error) {
	header, ok := strings.CutPrefix(text, "#jinja2:")
	if !ok {
		return text, nil
	}
	header, body, _ := strings.Cut(header, "\n")
	var delimiters []string
	for setting := range strings.SplitSeq(header, ",") {
		key, raw, _ := strings.Cut(setting, ":")
		key, raw = strings.TrimSpace(key), strings.Trim(raw, ` "'`)
		flag, isFlag := map[string]*bool{
			"trim_blocks": &t.config.TrimBlocks, "lstrip_blocks": &t.config.LeftStripBlocks,
			"keep_trailing_newline": &t.config.KeepTrailingNewline,
		}[key]
		usual, isDelimiter := map[string]string{
			"variable_start_string": "{{", "variable_end_string": "}}", "block_start_string": "{%", "block_end_string": "%}",
			"comment_start_string": "{#", "comment_end_string": "#}",
		}[key]
		switch {
		case isFlag:
			*flag = strings.EqualFold(raw, "true")
		case isDelimiter && raw != "":
			delimiters = append(delimiters, raw, usual)
			if usual[0] == '{' {
				delimiters = append(delimiters, usual, "{{ '"+usual+"' }}")
			}
		default:
			return "", source.Errorf(source.Line(t.file, 1), fmt.Sprintf("Unknown #jinja2 setting %q", key),
				"Use trim_blocks, lstrip_blocks, keep_trailing_newline or the delimiters.")
		}
	}
	return "{{ \n'' }}" + strings.NewReplacer(delimiters...).Replace(body), nil
}

var (
	gonjaLine  = regexp.MustCompile(`(?i)\bline:? (\d+)`)
	gonjaPlace = regexp.MustCompile(` ?\(Line: \d+ Col: \d+.*?\)`)
	failureTag = regexp.MustCompile(`<failure (\d+)>`)
)

// lineIn returns the first (0) or last (-1) line number in one of gonja's nested messages.
func lineIn(message string, which int) int {
	var lines []int
	for _, match := range gonjaLine.FindAllStringSubmatch(message, -1) {
		if line, _ := strconv.Atoi(match[1]); line > 0 {
			lines = append(lines, line)
		}
	}
	if len(lines) == 0 {
		return 1
	}
	return lines[(which+len(lines))%len(lines)]
}
