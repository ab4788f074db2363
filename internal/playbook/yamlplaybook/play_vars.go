package yamlplaybook

import (
	"cmp"
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/runner/runner/internal/concurrent/once"
	"github.com/runner/runner/internal/lang/eval"
	"github.com/runner/runner/internal/playbook"
	"github.com/runner/runner/internal/source"
	"github.com/runner/runner/internal/value"
)

// setMagic gives a play the variables that Ansible has besides ours.
func (l *Loader) setMagic(play *playbook.Play) {
	file := value.Null()
	if l.Settings.File != "" {
		file = value.String(absolute(l.Settings.File))
	}
	magic := map[string]value.Value{"ansible_config_file": file}
	if play.Dialect.Values.Jinja {
		magic["playbook_dir"] = value.String(absolute(play.Dir))
	}
	shell := value.String(cmp.Or(l.Settings.Executable, "/bin/sh"))
	play.Fallbacks = value.Vars{"ansible_shell_executable": value.Const(shell)}
	play.Magic = value.Consts(magic)
	play.Magic["ansible_version"] = eval.Func{Do: func(*eval.Scope) (value.Value, error) {
		v := l.Release.For(play.Dir)
		return value.Object(map[string]value.Value{
			"full": value.String(v.String()), "string": value.String(v.String()),
			"major": value.Int(v.Major), "minor": value.Int(v.Minor), "revision": value.Int(v.Patch),
		}), nil
	}}.Node()
	play.Fallbacks = playbook.Merged(l.Fallbacks, play.Fallbacks)
}

func (l *Loader) varsFiles(play *playbook.Play, list *value.Node) {
	for _, entry := range oneOrMore(list) {
		isPlain := true
		for _, name := range oneOrMore(entry) {
			if !name.Value.IsString() {
				l.errorf(name.Where, "Invalid `vars_files` value", "It must be a file's name or a list of them, not %s.",
					name.Raw().Describe())
			}
			if name.Form != value.LiteralForm {
				isPlain = false
			}
		}
		s := VarsFile(l.Env, play, entry)
		s.Vars = l.staticVarsFile(play, entry)
		if isPlain && s.Vars != nil {
			s.VarsFile = nil
		}
		play.VarsFiles = append(play.VarsFiles, s)
	}
}

// staticVarsFile reads the file that an entry names without any host, for the play's own keywords. It is nil if there is none.
func (l *Loader) staticVarsFile(play *playbook.Play, entry *value.Node) value.Vars {
	for _, name := range oneOrMore(entry) {
		v, _ := l.static(play.Step, name)
		if file, err := l.Env.Files.Find(play.Dirs("vars"), v.AsString()); v.IsString() && err == nil {
			return l.varsFile(file, name.Where)
		}
	}
	return nil
}

// VarsFile is the step that reads, for each host, the first that exists of some files of variables.
func VarsFile(env *eval.Env, play *playbook.Play, entry *value.Node) *playbook.Step {
	var names []value.Expression
	for _, name := range oneOrMore(entry) {
		names = append(names, eval.Written(name))
	}
	var asVars once.Map[*value.Node, value.Vars]
	read := func(name string) (value.Vars, error) {
		file, err := env.Files.Find(play.Dirs("vars"), name)
		if errors.Is(err, fs.ErrNotExist) {
			return nil, nil
		}
		node, problems := env.ReadVars(file)
		variables, _ := asVars.Get(node, func() (value.Vars, error) { return node.Vars(), nil })
		return variables, problems.Err()
	}
	return &playbook.Step{
		Kind: playbook.VarsFileStep, Name: "vars_files", Where: entry.Where, Parent: play.Step, Play: play, Dir: play.Dir,
		Dialect: play.Dialect, SearchPath: play.SearchPath, VarsFile: &playbook.VarsFile{Names: names, Read: read},
	}
}

// AddPrompts reads vars_prompt. Its variables are unknown until they have been asked for.
func AddPrompts(book *playbook.Playbook, play *playbook.Play, list *value.Node) (problems source.Problems) {
	known := []string{"name", "prompt", "default", "private", "confirm", "encrypt", "salt_size", "salt", "unsafe"}
	for _, entry := range oneOrMore(list) {
		name := entry.Child("name")
		if name == nil || !name.Value.IsString() {
			problems = append(problems, source.Errorf(entry.Where, "An entry of vars_prompt has no name",
				"Each is a map, with the variable's name."))
			continue
		}
		for i, key := range entry.KeyNames() {
			if !slices.Contains(known, key) {
				problems = append(problems, source.Errorf(entry.Items[i].Where, "Unknown key "+key+" in vars_prompt", "%s",
					source.SuggestOrList(key, known)))
			}
		}
		prompt := playbook.Prompt{Name: name.Value.AsString(), Where: entry.Where, Settings: entry}
		play.Prompts = append(play.Prompts, prompt)
		book.Defined[prompt.Name] = true
		play.SetVariable(prompt.Name, value.Const(value.Unknown()))
	}
	return problems
}

// playValidation is the task that validate_argspec asks for, if any. The keyword is a flag, or the name of a spec.
func (l *Loader) playValidation(play *playbook.Play, node *value.Node, at place) (steps []*playbook.Step) {
	wanted := node.Child("validate_argspec")
	if wanted.IsNull() {
		return nil
	}
	entry := l.staticText(play.Step, wanted, "validate_argspec")
	yes, err := value.String(entry).ToBool()
	if err == nil && !yes {
		return nil
	}
	if yes {
		entry = play.Name
	}
	base := strings.TrimSuffix(node.Where.File, path.Ext(node.Where.File)) + ".meta"
	file, _ := l.Env.Files.Find([]string{"."}, base+".yaml")
	l.read(cmp.Or(file, base+".yml"), wanted.Where, func(meta *value.Node) {
		spec := meta.Child("argument_specs").Child(entry)
		if spec == nil {
			l.errorf(wanted.Where, "No argument spec is named "+entry, "It belongs under argument_specs in %s.yml.", base)
			return
		}
		owner := map[string]value.Value{"type": value.String("play"), "name": value.String(entry), "path": value.String(node.Where.File)}
		steps = append(steps, l.validation(spec, entry, nil, owner, at))
	})
	return steps
}
