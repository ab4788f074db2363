package filters

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"os/user"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"unicode/utf8"

	"github.com/runner/runner/internal/lang/python"
	"github.com/runner/runner/internal/source"
	"github.com/runner/runner/internal/value"
)

func paths() python.Table {
	return python.Table{
		"basename":   python.OnText(func(name string) string { return name[strings.LastIndexByte(name, '/')+1:] }),
		"dirname":    python.OnText(func(name string) string { return folderOf(name, "/") }),
		"normpath":   python.OnText(normalPath),
		"expanduser": python.OnText(expandUser),
		"expandvars": python.OnText(expandVariables),
		"realpath":   python.OnText(realPath).Volatile(),
		"splitext": python.Define("path", func(a *python.Args) (value.Value, error) {
			name := a.Text("path")
			extension := path.Ext(strings.TrimLeft(name[strings.LastIndexByte(name, '/')+1:], "."))
			return pair(strings.TrimSuffix(name, extension), extension), nil
		}),
		"relpath": python.Define("path start?", func(a *python.Args) (value.Value, error) {
			return python.Text(filepath.Rel(python.Must(filepath.Abs(a.TextOr("start", "."))), python.Must(filepath.Abs(a.Text("path")))))
		}),
		"path_join":  python.Define("paths", joinPaths),
		"commonpath": python.Define("paths", commonPath),
		"fileglob": python.Define("pathname", func(a *python.Args) (value.Value, error) {
			return value.Strings(Glob(a.Text("pathname"))), nil
		}).Volatile(),
		"win_basename": python.OnText(func(name string) string {
			_, rest := splitDrive(name)
			return rest[strings.LastIndexAny(rest, `\/`)+1:]
		}),
		"win_dirname": python.OnText(func(name string) string {
			drive, rest := splitDrive(name)
			return drive + folderOf(rest, `\/`)
		}),
		"win_splitdrive": python.Define("path", func(a *python.Args) (value.Value, error) {
			return pair(splitDrive(a.Text("path"))), nil
		}),
	}
}

func pair(first, second string) value.Value {
	return value.Tuple.Of(value.String(first), value.String(second))
}

func folderOf(name, separators string) string {
	folder := name[:strings.LastIndexAny(name, separators)+1]
	return cmp.Or(strings.TrimRight(folder, separators), folder)
}

// normalPath keeps exactly two slashes at the start, as POSIX asks.
func normalPath(name string) string {
	if strings.HasPrefix(name, "//") && !strings.HasPrefix(name, "///") {
		return "/" + path.Clean(name)
	}
	return path.Clean(name)
}

func expandUser(name string) string {
	first, _, _ := strings.Cut(name, "/")
	if login, ok := strings.CutPrefix(first, "~"); ok && login != "" {
		if account, err := user.Lookup(login); err == nil {
			return account.HomeDir + name[len(first):]
		}
	}
	return source.ExpandHome(name)
}

// expandVariables leaves a variable that is not set as it is written, which os.Expand cannot.
func expandVariables(text string) string {
	parts := strings.Split(text, "$")
	for i, part := range parts[1:] {
		rest := strings.TrimLeftFunc(part, func(r rune) bool { return r < utf8.RuneSelf && inWord(r) })
		name := part[:len(part)-len(rest)]
		if inside, after, closed := strings.Cut(part, "}"); closed && part[0] == '{' {
			name, rest = inside[1:], after
		}
		if setting, ok := os.LookupEnv(name); ok {
			parts[i+1] = setting + rest
		} else {
			parts[i+1] = "$" + part
		}
	}
	return strings.Join(parts, "")
}

// realPath follows the links in as much of a path as exists.
func realPath(name string) string {
	resolved, err := filepath.EvalSymlinks(name)
	if folder, base := filepath.Split(strings.TrimRight(name, "/")); err != nil {
		resolved = filepath.Join(realPath(cmp.Or(folder, ".")), base)
	}
	return python.Must(filepath.Abs(resolved))
}

func pathsOf(a *python.Args) []string {
	isPaths := func(v value.Value) bool {
		return v.Len() > 0 && v.IsList() && !slices.ContainsFunc(v.Items(), func(item value.Value) bool { return !item.IsString() })
	}
	return a.Need("paths", isPaths, "a list of one or more strings").Texts()
}

func joinPaths(a *python.Args) (value.Value, error) {
	if a.Value("paths").IsString() {
		return a.Value("paths"), nil
	}
	joined := ""
	for _, part := range pathsOf(a) {
		if path.IsAbs(part) {
			joined = ""
		} else if joined != "" && !strings.HasSuffix(joined, "/") {
			joined += "/"
		}
		joined += part
	}
	return value.String(joined), nil
}

func commonPath(a *python.Args) (value.Value, error) {
	all := pathsOf(a)
	var common []string
	for i, name := range all {
		if path.IsAbs(name) != path.IsAbs(all[0]) {
			return value.Null(), errors.New("the paths must all be absolute, or all relative")
		}
		parts := slices.DeleteFunc(strings.Split(name, "/"), func(part string) bool { return part == "" || part == "." })
		same := 0
		for same < len(parts) && (i == 0 || same < len(common) && common[same] == parts[same]) {
			same++
		}
		common = parts[:same]
	}
	if path.IsAbs(all[0]) {
		return value.String("/" + strings.Join(common, "/")), nil
	}
	return value.String(strings.Join(common, "/")), nil
}

// Glob returns the regular files that match a shell pattern. A * does not match a leading dot.
func Glob(pattern string) []string {
	found, _ := filepath.Glob(strings.ReplaceAll(pattern, "[!", "[^"))
	return slices.DeleteFunc(found, func(name string) bool {
		return !hasMode(os.Stat, 0)(name) || strings.HasPrefix(path.Base(name), ".") && !strings.HasPrefix(path.Base(pattern), ".")
	})
}

// splitDrive cuts C: or \\host\share from a Windows path.
func splitDrive(name string) (drive, rest string) {
	length := 0
	if uniform := strings.ReplaceAll(name, "/", `\`); strings.HasPrefix(uniform, `\\`) {
		parts := strings.SplitN(uniform, `\`, 5)
		length = len(strings.Join(parts[:min(len(parts), 4)], `\`))
	} else if len(name) > 1 && name[1] == ':' && uniform[0] != '\\' {
		length = 2
	}
	return name[:length], name[length:]
}

func hasMode(stat func(string) (fs.FileInfo, error), kinds ...fs.FileMode) func(string) bool {
	return func(name string) bool {
		info, err := stat(name)
		return err == nil && (kinds == nil || info.Mode().Type() == kinds[0])
	}
}

func pathTests() python.Table {
	ofPath := func(holds func(string) bool) *python.Function {
		return python.Define("path", func(a *python.Args) (value.Value, error) { return value.Bool(holds(a.Text("path"))), nil })
	}
	return python.Table{
		"abs is_abs": ofPath(path.IsAbs), "exists": ofPath(hasMode(os.Stat)), "link_exists": ofPath(hasMode(os.Lstat)),
		"file is_file": ofPath(hasMode(os.Stat, 0)), "directory is_dir": ofPath(hasMode(os.Stat, fs.ModeDir)),
		"link is_link": ofPath(hasMode(os.Lstat, fs.ModeSymlink)),
		"same_file is_same_file": python.Define("f1 f2", func(a *python.Args) (value.Value, error) {
			return value.Bool(os.SameFile(python.Must(os.Stat(a.Text("f1"))), python.Must(os.Stat(a.Text("f2"))))), nil
		}),
		"mount is_mount": ofPath(func(name string) bool {
			var own, parent syscall.Stat_t
			return hasMode(os.Lstat, fs.ModeDir)(name) && syscall.Lstat(name, &own) == nil && syscall.Lstat(name+"/..", &parent) == nil &&
				(own.Dev != parent.Dev || own.Ino == parent.Ino)
		}),
	}
}
