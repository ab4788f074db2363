package modules

import (
	"flag"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	_ "pgregory.net/rapid" // for its flags
)

// generator makes cases from the seed and the number of checks that the property tests use, so `make soak` tries many more.
type generator struct {
	random *rand.Rand
	scale  int
	cases  []moduleCase
}

func newGenerator() *generator {
	seed, _ := strconv.ParseUint(flag.Lookup("rapid.seed").Value.String(), 10, 64)
	checks, _ := strconv.Atoi(flag.Lookup("rapid.checks").Value.String())
	return &generator{random: rand.New(rand.NewPCG(seed, 0)), scale: max(1, checks/25)}
}

// choices lists the values of each argument. nil leaves the argument out.
type choices map[string][]any

// add makes cases with one choice for each argument. They pass through each filter, which may turn one down or correct it.
func (g *generator) add(module string, count int, from choices, filters ...func(object) bool) {
	for made := 0; made < count*g.scale; {
		args := object{}
		for _, name := range sortedKeys(from) {
			if v := from[name][g.random.IntN(len(from[name]))]; v != nil {
				args[name] = v
			}
		}
		keep := true
		for _, filter := range filters {
			keep = keep && filter(args)
		}
		if keep {
			g.cases, made = append(g.cases, moduleCase{module, args}), made+1
		}
	}
}

func inRoot(names string) (paths []any) {
	for name := range strings.FieldsSeq(names) {
		paths = append(paths, "ROOT/"+name)
	}
	return paths
}

func atMostOne(names ...string) func(object) bool {
	return func(args object) bool {
		given := 0
		for _, name := range names {
			if args[name] != nil {
				given++
			}
		}
		return given <= 1
	}
}

const textScene = `printf '[main]\na = 1\n# b = 2\n\na = 3\n[other]\nc = é\n' >conf; printf 'a = 1\n[last]\nc = 4' >cut; : >empty
printf 'x\n# BEGIN ANSIBLE MANAGED BLOCK\nold\n# END ANSIBLE MANAGED BLOCK\n[other]\n' >block; printf 'c = \351\n' >latin
ln -s conf link; mkdir dir`

func TestTextModulesSameAsAnsible(t *testing.T) {
	g := newGenerator()
	files := inRoot("conf conf conf cut empty block link dir new/file")
	patterns := []any{`^a =`, `^(\w) = (\d)$`, `(?i)^\[(MAIN|x)\]`, `^(?!#)(?P<key>\w)\s*=.*`, `\s$`, `^$`, `nothing`, `(a)|(b)`, `= \w\Z`}
	anchors := []any{nil, nil, nil, `^\[`, `^a`, "nothing", `(?m)^a = 1\n#`}
	g.add("lineinfile", 70, choices{
		"path": files, "regexp": append([]any{nil, nil, nil, nil}, patterns...), "search_string": {nil, nil, nil, "a =", "[", "4"},
		"line": {"a = 1", "a = 3", "new", `\1 is \2`, `\g<1>0\t`, "", "c = 4"}, "backrefs": {nil, nil, nil, true}, "firstmatch": {nil, true},
		"insertafter": append(anchors, "EOF", "BOF"), "insertbefore": append(anchors, "BOF"), "state": {nil, nil, nil, "absent"},
		"create": {nil, true}, "mode": {nil, nil, nil, "0600"}, "backup": {nil, nil, nil, true},
	}, atMostOne("regexp", "search_string"), atMostOne("insertafter", "insertbefore"), func(a object) bool {
		// Ansible notices a missing group only if a line matches; runner always does.
		return a["backrefs"] == nil || a["regexp"] == patterns[1] && a["state"] == nil
	})
	g.add("blockinfile", 40, choices{
		"path": files, "block": {"old", "one\ntwo\n", "new", ""}, "insertafter": append(anchors, "EOF"), "insertbefore": append(anchors, "BOF"),
		"marker": {nil, nil, nil, "; {mark} ours"}, "state": {nil, nil, nil, "absent"}, "create": {true},
		"append_newline": {nil, true}, "prepend_newline": {nil, true}, "backup": {nil, nil, true},
	}, atMostOne("insertafter", "insertbefore"), func(a object) bool {
		return a["path"] != "ROOT/new/file" || a["state"] == nil && a["insertafter"] == nil && a["insertbefore"] == nil
	})
	g.add("replace", 50, choices{
		"path": files, "regexp": append(patterns, `x*`, `(?<== )\d`), "replace": {nil, "z", `\1`, `\18`, `\g<0>\n`, `$1 \\`, `\d`, `\g<key>`},
		"after": {nil, nil, `\[main\]`, `^a`, "nothing|b", ""}, "before": {nil, nil, `\[other`, `a =`},
	}, func(a object) bool {
		return a["after"] != "nothing|b" && (a["after"] == nil && a["before"] == nil || a["replace"] == "z")
	})
	g.add("lineinfile", 2, choices{"path": inRoot("latin"), "encoding": {"latin-1"}, "line": {"c = é", "d = ü"}})
	g.add("cron", 25, choices{
		"cron_file": inRoot("tab tab empty new"), "name": {"one", "two", "PATH"}, "job": {"true", "false\n"}, "user": {"root"},
		"state": {nil, nil, "absent"}, "hour": {nil, nil, 3}, "special_time": {nil, nil, nil, "daily"}, "disabled": {nil, nil, true},
		"env": {nil, nil, true},
	}, func(a object) bool { return a["env"] == nil || a["job"] == "true" })
	g.add("sysctl", 10, choices{
		"sysctl_file": inRoot("sysctl new"), "name": {"a.b", "c.d"}, "value": {1, "2", true, "no", " 1 2 "}, "reload": {false},
		"state": {nil, nil, "absent"},
	})
	g.add("mount", 15, choices{
		"fstab": inRoot("fstab"), "path": {"/not/here", "/not here"}, "src": {"a:/b", "c:/d"}, "fstype": {"nfs"}, "opts": {nil, "ro"},
		"state": {"present", "present", "absent_from_fstab"}, "boot": {nil, nil, false}, "passno": {nil, "2"},
	})
	scene := textScene + `; printf 'PATH="true"\n#Ansible: one\n* * * * * root true\n* 3 * * * root false\n' >tab
printf '; a.b = 5\na.b=1\n' >sysctl; printf '# x\na:/b /not/here nfs defaults 0 0\n' >fstab`
	newParity(t, scene, "", g.cases).compareModules()
}

const fileScene = `mkdir -p dir/sub/deep empty outside; echo one >dir/a.txt; echo two >dir/sub/b.log; seq 999 >dir/sub/deep/.c.txt
echo file >file; echo out >outside/f; chmod 600 dir/a.txt; chmod 750 dir/sub/b.log; chmod 700 dir/sub/deep
echo first >first; ln first second
ln -s file link; ln -s dir dirlink; ln -s nowhere dangling; ln -s ../outside dir/out; ln -s a.txt dir/alias`

// isComparableFileTask leaves out what Ansible gets wrong, or refuses for no reason of runner's.
func isComparableFileTask(a object) bool {
	path, timed, recurses := a["path"].(string), a["modification_time"] != nil, a["recurse"] != nil
	// Without follow, Ansible reports a link's mode as changed, and sets times through it.
	onLinks := a["follow"] != nil && (recurses || strings.Contains(path, "l"))
	touchesDangling := path == "ROOT/dangling" && (a["state"] == "touch" || timed)
	timesNewParents := path == "ROOT/new/deeper" && timed
	strayRecurse := recurses && a["state"] != "directory"
	closesFolder := (a["mode"] == "=r" || a["mode"] == "0640") && path != "ROOT/file"
	return !slices.Contains([]bool{onLinks, touchesDangling, timesNewParents, strayRecurse, closesFolder}, true)
}

func TestFileModulesSameAsAnsible(t *testing.T) {
	g := newGenerator()
	paths := inRoot("file dir empty link dirlink dangling second new new/deeper file/below")
	modes := []any{nil, nil, "0640", "755", "u=rwX,go=", "a+x", "g=u", "u+s,+t", "=r"}
	g.add("file", 90, choices{
		"path": paths, "state": {nil, "file", "directory", "directory", "touch", "absent"}, "mode": modes, "follow": {nil, nil, nil, false},
		"recurse": {nil, nil, nil, nil, true}, "modification_time": {nil, nil, nil, "202001021314.15", "now"},
		"access_time": {nil, nil, "preserve"},
	}, isComparableFileTask)
	g.add("file", 40, choices{
		"path": paths, "state": {"link", "hard"}, "src": append(inRoot("file first dir missing"), nil), "force": {nil, true},
		"mode": {nil, nil, "0750"},
	}, func(a object) bool { return a["src"] != a["path"] && (a["state"] == "link" || a["src"] != "ROOT/dir") })
	g.add("copy", 35, choices{
		"src": inRoot("dir/a.txt file link missing"), "dest": inRoot("new new/ new/deeper/ first empty dirlink link new/f"),
		"remote_src": {true},
		"mode":       {nil, nil, "preserve", "0640"}, "force": {nil, nil, false}, "follow": {nil, true}, "backup": {nil, true},
	}, func(a object) bool { return a["dest"] != "ROOT/link" || a["backup"] == nil })
	g.add("copy", 8, choices{"src": inRoot("dir dir/ dir/sub/"), "dest": inRoot("new outside"), "remote_src": {true}},
		// Straight into a folder that exists, Ansible keeps no times and loses links.
		func(a object) bool { return (a["dest"] == "ROOT/new") != (a["src"] == "ROOT/dir") })
	g.add("slurp", 4, choices{"src": inRoot("file link dir missing")})
	newParity(t, fileScene, "", g.cases).compareModules()
}

func TestLookingModulesSameAsAnsible(t *testing.T) {
	g := newGenerator()
	g.add("stat", 15, choices{
		"path": inRoot("file dir link dirlink dangling second new dir/alias"), "follow": {nil, true}, "get_mime": {false, true},
		"get_attributes": {false}, "checksum_algorithm": {nil, "md5", "sha224"}, "get_checksum": {nil, nil, false},
	})
	g.add("find", 50, choices{
		"paths":    {"ROOT/dir", "ROOT/dir/", "ROOT/dirlink", "ROOT/dir/sub,ROOT/outside", []any{"ROOT/missing", "ROOT/dir"}},
		"patterns": {nil, nil, nil, "*.txt,*.log", []any{"[ab].*"}, "[!a]*"}, "excludes": {nil, nil, "b*"}, "recurse": {nil, true, true},
		"file_type": {nil, nil, "any", "directory", "link"}, "hidden": {nil, true}, "depth": {nil, nil, 0, 2}, "follow": {nil, nil, true},
		"size": {nil, nil, nil, "1k", "-10"}, "age": {nil, nil, nil, "1w", "-1d"}, "contains": {nil, nil, nil, "t", "wo", "^5$"},
		"read_whole_file": {nil, nil, true}, "mode": {nil, nil, nil, nil, "0600", "u=x"}, "exact_mode": {nil, false},
		"get_checksum": {nil, true},
	})
	g.add("find", 5, choices{
		"paths": inRoot("dir"), "use_regex": {true}, "recurse": {true}, "patterns": {`(?!a).*\.`, "txt", `.\.(txt|log)$`},
	})
	g.add("find", 1, choices{"paths": inRoot("."), "recurse": {true}, "patterns": {"a.txt,file"}, "limit": {1}})
	g.add("command", 15, choices{
		"cmd":   {`printf '%s|' a\ b "c\$d" ''`, `printf 'a\rb\fc\n\n'`, "cat", "false", "ls"},
		"chdir": inRoot("dir"), "stdin": {nil, "", "in"}, "stdin_add_newline": {nil, false}, "strip_empty_ends": {nil, false},
		"creates": {nil, nil, nil, "*.txt", "ROOT/dangling*x"}, "removes": {nil, nil, nil, "sub/*/", "missing"}, "expand_argument_vars": {false},
	}, func(a object) bool { return (a["stdin"] != nil) == (a["cmd"] == "cat") })
	g.add("command", 1, choices{"argv": {[]any{"echo", "$LC_ALL,${TZ}", "$UNSET", "~/a"}}, "expand_argument_vars": {true}})
	g.add("wait_for", 4, choices{"path": inRoot("dir/sub/deep/.c.txt"), "search_regex": {nil, `^(?P<n>9\d)(x)?$`}})
	g.add("ping", 2, choices{"data": {nil, "x"}})
	// A command's words are its text here, and its lines are split by Ansible's engine.
	newParity(t, fileScene, "inode atime ctime device_type examined cmd start end delta ROOT/missing skipped_paths", g.cases).compareModules()
}

const archiveScene = `mkdir -p out app/lib/cache app/tests; echo run >app/run; echo doc >app/README.md; echo c >app/lib/cache/one
echo t >app/tests/two; chmod 750 app/run; chmod 700 app/tests; ln app/run app/lib/same; ln -s run app/link
find app -exec touch -h -d @1400000000 {} +; tar --sort=name -czf a.tgz app; tar --sort=name -cf dot.tar ./app
mkdir -p used/app; echo mine >used/app/README.md; rm -r app`

func TestUnarchiveSameAsAnsible(t *testing.T) {
	g := newGenerator()
	g.add("unarchive", 30, choices{
		"src": inRoot("a.tgz a.tgz dot.tar"), "dest": inRoot("out out out used missing"), "remote_src": {true}, "list_files": {nil, true},
		"exclude": {nil, nil, "*.md,cache", []any{"*/tests/*"}, "app/lib/", "lib/cache", "ach", "t?o"},
		"include": {nil, nil, nil, "app/tests", "app/README.md,app/run", "missing"}, "mode": {nil, nil, nil, "go-rwx"},
		"extra_opts": {nil, nil, nil, "--strip-components=1", []any{"--exclude", "tests"}},
	}, atMostOne("include", "exclude"), func(a object) bool {
		// Ansible looks for the names as they are before stripping.
		return a["extra_opts"] == nil && (a["include"] == nil || a["src"] == "ROOT/a.tgz") ||
			a["mode"] == nil && a["list_files"] == nil && a["src"] == "ROOT/a.tgz"
	})
	newParity(t, archiveScene, "extract_results", g.cases).compareModules()
}

func TestTasksWithLocalFilesSameAsAnsible(t *testing.T) {
	scene := fileScene + `; rm -r dir/sub; mkdir dir/none; touch dir/b outside/g
printf '[%% if true %%]\n[[ 1 ]] {{ é }}\n  [%% endif %%]\n' >t.j2`
	newParity(t, scene, "src md5sum remote_md5sum", []moduleCase{
		{"copy", object{"src": "ROOT/dir/", "dest": "ROOT/empty", "local_follow": false, "mode": "preserve", "directory_mode": "0711"}},
		{"copy", object{"src": "ROOT/outside/", "dest": "ROOT/dir", "directory_mode": "0711"}},
		{"copy", object{"src": "ROOT/link", "dest": "ROOT/a/b/", "directory_mode": "0711"}},
		{"copy", object{"content": "x", "dest": "ROOT/link", "checksum": strings.Repeat("0", 40)}},
		{"template", object{
			"src": "ROOT/t.j2", "dest": "ROOT/link", "follow": true, "newline_sequence": `\r\n`, "output_encoding": "latin-1",
			"lstrip_blocks":      true,
			"block_start_string": "[%", "block_end_string": "%]", "variable_start_string": "[[", "variable_end_string": "]]",
		}},
		{"fetch", object{"src": "ROOT/link", "dest": "ROOT/empty/", "flat": true}},
	}).compareTasks()
}
