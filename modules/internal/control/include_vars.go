package control

import (
	"context"
	"errors"
	"fmt"
	"maps"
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
			if plan.Result, err = includeVars(c); err != nil {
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
	all := &value.Node{Form: value.MapForm}
	for i := 0; i < len(files) && err == nil; i++ {
		var node *value.Node
		node, err = language.ReadVars(files[i])
		all.Keys, all.Items, all.Where = append(all.Keys, node.Keys...), append(all.Items, node.Items...), node.Where
		files[i], _ = filepath.Abs(files[i])
	}
	if err != nil {
		return result, err
	}
	result.Definitions = all.Vars()
	if c.Args.Has("name") {
		result.Definitions = value.Vars{c.Args.String("name"): all}
	}
	shown := map[string]value.Value{}
	for _, name := range slices.Sorted(maps.Keys(result.Definitions)) {
		if c.Args.String("hash_behaviour") == "merge" {
			result.Definitions[name] = mergedNode(language.Definition(name), result.Definitions[name])
		}
		shown[name], _ = result.Definitions[name].Build(asWritten)
	}
	result.SetAll(map[string]value.Value{"ansible_facts": value.Object(shown), "ansible_included_var_files": value.Strings(files)})
	return result, nil
}

func asWritten(leaf *value.Node) (value.Value, error) {
	if leaf.Secret || leaf.Form == value.EncryptedForm {
		return leaf.Value.MarkSecret(), nil
	}
	return leaf.Value, nil
}

func mergedNode(earlier, later *value.Node) *value.Node {
	if earlier != nil && earlier.Form == value.LiteralForm && earlier.Value.IsMap() {
		opened := &value.Node{Form: value.MapForm, Keys: earlier.Value.Keys()}
		for _, v := range earlier.Value.Values() {
			opened.Items = append(opened.Items, value.Const(v))
		}
		earlier = opened
	}
	if earlier == nil || earlier.Form != value.MapForm || later.Form != value.MapForm {
		return later
	}
	// Of two entries with one key, the later counts when the map is built.
	merged := &value.Node{Form: value.MapForm, Where: later.Where, Keys: slices.Clone(earlier.Keys), Items: slices.Clone(earlier.Items)}
	for i, name := range later.KeyNames() {
		if at := slices.Index(merged.KeyNames(), name); at >= 0 {
			merged.Items[at] = mergedNode(merged.Items[at], later.Items[i])
		} else {
			merged.Keys, merged.Items = append(merged.Keys, later.Keys[i]), append(merged.Items, later.Items[i])
		}
	}
	return merged
}

func varsFiles(c *module.Call, language module.Language) ([]string, error) {
	ofDir := slices.ContainsFunc([]string{"dir", "depth", "files_matching", "ignore_files", "extensions", "ignore_unknown_extensions"},
		c.Args.Has)
	if ofDir && c.Args.Has("file") {
		return nil, errors.New("you are mixing file only and dir only arguments, these are incompatible")
	} else if !c.Args.Has("dir") && c.Args.String("file") == "" {
		return nil, errors.New("include_vars needs a file or a dir")
	} else if !ofDir {
		file, err := c.Env.Files().Find(language.Dirs("vars"), c.Args.String("file"))
		return []string{file}, err
	}
	dir, role := c.Args.String("dir"), language.RoleDir()
	if first, _, _ := strings.Cut(dir, "/"); role == "" {
		dir = source.Join(source.Dir(c.Where.File), dir)
	} else if first == "vars" {
		dir = source.Join(role, dir)
	} else {
		dir = source.Join(source.Join(role, "vars"), dir)
	}
	if info, err := c.Env.Files().Stat(dir); err != nil {
		return nil, module.Missingf("%s directory does not exist", dir)
	} else if !info.IsDir() {
		return nil, fmt.Errorf("%s is not a directory", dir)
	}
	return filesBelow(c, dir, 1)
}

// filesBelow lists a folder's own files, and then those of the folders in it.
func filesBelow(c *module.Call, dir string, depth int) (files []string, _ error) {
	const deepest = 16
	entries, err := c.Env.Files().ReadDir(dir)
	var below []string
	for i := 0; i < len(entries) && err == nil; i++ {
		name, wanted := source.Join(dir, entries[i].Name()), false
		if info, errStat := c.Env.Files().Stat(name); errStat != nil {
			continue
		} else if !info.IsDir() {
			wanted, err = isWanted(c.Args, name)
		} else if depth != c.Args.Int("depth") && depth < deepest {
			var more []string
			more, err = filesBelow(c, name, depth+1)
			below = append(below, more...)
		}
		if wanted {
			files = append(files, name)
		}
	}
	return append(files, below...), err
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
