package control

import (
	"context"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/runner/runner/internal/lang/python/pyre"
	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/source"
	"github.com/runner/runner/internal/value"
)

func includeVarsModule() *module.Module {
	return &module.Module{
		Name:    "include_vars",
		Summary: "Reads variables from YAML or JSON on the control machine, for the rest of the run. They are evaluated on use.",
		Args: []module.Arg{
			module.Text("file", "The file. It is looked for in vars/, too."),
			module.Text("dir", "A folder of files, read in the order of their names. In a role, it is below vars/."),
			module.Text("name", "Put them all in one map of this name."),
			module.Number("depth", "How many levels of folders to read. All by default."),
			module.Text("files_matching", "A pattern for the names of the files to read."),
			module.TextList("ignore_files", "Patterns for the ends of the names of files to leave out."),
			module.TextList("extensions", "The extensions that the files may have: yml, yaml and json by default."),
			module.OptionalFlag("ignore_unknown_extensions", "Leave out a file with another extension, instead of failing."),
			module.Choice("hash_behaviour", "merge joins a map with the one that the variable has so far.", "replace", "merge"),
		},
		FreeForm:     "file",
		Offline:      true,
		ReturnsFacts: true,
		Results:      []string{"ansible_facts", "ansible_included_var_files"},
		Probes:       module.NoProbes,
		Plan: func(_ context.Context, c *module.Call) (plan module.Plan, err error) {
			if !c.Args.AreKnown() {
				return plan, value.ErrUnknown
			}
			plan.Result, err = includeVars(c)
			if err != nil {
				plan.SetText("message", err.Error())
			}
			return plan, err
		},
	}
}

func includeVars(c *module.Call) (result module.Result, err error) {
	language := c.Env.(module.Language)
	result.SetAll(map[string]value.Value{"ansible_facts": value.Object(nil), "ansible_included_var_files": value.List()})
	files, err := varsFiles(c, language)
	if err != nil {
		return result, err
	}
	all := &value.Node{Form: value.MapForm}
	definitions := value.Vars{}
	for i, file := range files {
		node, err := language.ReadVars(file)
		if err != nil {
			return result, err
		}
		all.Keys = append(all.Keys, node.Keys...)
		all.Items = append(all.Items, node.Items...)
		all.Where = node.Where
		definitions.Override(node.Vars())
		files[i], _ = filepath.Abs(file)
	}
	if c.Args.Has("name") {
		all = &value.Node{Form: value.MapForm, Keys: []value.Value{value.String(c.Args.String("name"))}, Items: []*value.Node{all}}
		definitions = all.Vars()
	}
	result.Definitions = definitions
	if c.Args.String("hash_behaviour") == "merge" {
		for name, node := range result.Definitions {
			result.Definitions[name] = value.MergeNodes(language.Definition(name), node)
		}
	}
	var shown value.MapBuilder
	for _, name := range all.KeyNames() {
		v, _ := result.Definitions[name].Build(asWritten) // asWritten cannot fail.
		shown.Set(name, v)
	}
	result.SetAll(map[string]value.Value{"ansible_facts": shown.Value(), "ansible_included_var_files": value.Strings(files)})
	return result, nil
}

func asWritten(leaf *value.Node) (value.Value, error) {
	if leaf.Secret || leaf.Form == value.EncryptedForm {
		return leaf.Value.MarkSecret(), nil
	}
	return leaf.Value, nil
}

func varsFiles(c *module.Call, language module.Language) ([]string, error) {
	dirArgs := []string{"dir", "depth", "files_matching", "ignore_files", "extensions", "ignore_unknown_extensions"}
	switch ofDir := slices.ContainsFunc(dirArgs, c.Args.Has); {
	case ofDir && c.Args.Has("file"):
		return nil, errors.New("you are mixing file only and dir only arguments, these are incompatible")
	case !c.Args.Has("dir") && c.Args.String("file") == "":
		return nil, errors.New("include_vars needs a file or a dir")
	case !ofDir:
		file, err := c.Env.Files().Find(language.Dirs("vars"), c.Args.String("file"))
		return []string{file}, err
	}
	dir := varsDir(c, language.RoleDir())
	info, err := c.Env.Files().Stat(dir)
	if err != nil {
		return nil, module.Missingf("%s directory does not exist", dir)
	}
	if !info.IsDir() {
		return nil, fmt.Errorf("%s is not a directory", dir)
	}
	return filesBelow(c, dir, 1)
}

func varsDir(c *module.Call, role string) string {
	dir := c.Args.String("dir")
	first, _, _ := strings.Cut(dir, "/")
	switch {
	case role == "":
		return source.Join(source.Dir(c.Where.File), dir)
	case first == "vars":
		return source.Join(role, dir)
	}
	return source.Join(source.Join(role, "vars"), dir)
}

// filesBelow lists a folder's own files, and then those of the folders in it.
func filesBelow(c *module.Call, dir string, depth int) ([]string, error) {
	const deepest = 16
	entries, err := c.Env.Files().ReadDir(dir)
	if err != nil {
		return nil, err
	}
	var files, below []string
	for _, entry := range entries {
		name := source.Join(dir, entry.Name())
		info, err := c.Env.Files().Stat(name)
		switch {
		case err != nil: // A link that leads nowhere.
		case !info.IsDir():
			wanted, err := isWanted(c.Args, name)
			if err != nil {
				return nil, err
			}
			files = append(files, module.Only(wanted, name)...)
		case depth != c.Args.Int("depth") && depth < deepest:
			more, err := filesBelow(c, name, depth+1)
			if err != nil {
				return nil, err
			}
			below = append(below, more...)
		}
	}
	return append(files, below...), nil
}

func isWanted(args module.Args, file string) (bool, error) {
	if matches, err := isFoundIn(args.String("files_matching"), path.Base(file)); !matches {
		return false, err
	}
	for _, pattern := range args.Strings("ignore_files") {
		if ignored, err := isFoundIn(pattern+"$", path.Base(file)); ignored || err != nil {
			return false, err
		}
	}
	extensions := []string{"yaml", "yml", "json"}
	if args.Has("extensions") {
		extensions = args.Strings("extensions")
	}
	known := slices.Contains(extensions, strings.TrimPrefix(path.Ext(file), "."))
	if !known && !args.Bool("ignore_unknown_extensions") {
		return false, fmt.Errorf("'%s' does not have a valid extension: %s", file, strings.Join(extensions, ", "))
	}
	return known, nil
}

func isFoundIn(pattern, name string) (bool, error) {
	compiled, err := pyre.Compile(pattern, 0)
	if err != nil {
		return false, fmt.Errorf("invalid regular expression %q: %w", pattern, err)
	}
	match, err := compiled.Search(name)
	return match != nil, err
}
