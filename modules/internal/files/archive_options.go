package files

import (
	"cmp"
	"fmt"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/runner/runner/internal/module"
)

// tarOptions is what extra_opts says, besides the patterns and the new names.
type tarOptions struct {
	// anchored has an exclude match only from the start of a name.
	anchored, includesAtAnyDepth bool
	// topLevel is the folder that all entries go into.
	topLevel                            string
	sameOwner, numericOwner, obeysUmask bool
	keepsExisting, keepsNewer, touches  bool
	// keepsFolders leaves a folder that exists with its own mode and owner.
	keepsFolders bool
}

func newSelection(a module.Args) (*selection, error) {
	s := &selection{include: a.Strings("include"), exclude: a.Strings("exclude"), strip: a.Int("strip_components"), found: map[string]bool{}}
	s.sameOwner = a.Bool("same_owner")
	s.keepsNewer = a.Bool("keep_newer")
	for options := a.Strings("extra_opts"); len(options) > 0; options = options[1:] {
		if !strings.HasPrefix(options[0], "-") {
			s.include = append(s.include, module.Only(options[0] != "", options[0])...)
			continue
		}
		name, argument, hasArgument := strings.Cut(options[0], "=")
		name = fullOptionName(name)
		if takesArgument(name) && !hasArgument && len(options) > 1 {
			options = options[1:]
			argument = options[0]
		}
		if name == "--one-top-level" {
			argument = cmp.Or(argument, archiveEnding.ReplaceAllString(path.Base(a.String("src")), ""))
		}
		if err := s.setOption(name, argument); err != nil {
			return nil, err
		}
	}
	return s, nil
}

var archiveEnding = regexp.MustCompile(`\.(tar(\.\w+)?|tgz|tbz2?|txz|tzst)$`)

func fullOptionName(name string) string {
	switch {
	case name == "--xform":
		return "--transform"
	case strings.HasPrefix(name, "--strip") && strings.HasPrefix("--strip-components", name):
		return "--strip-components"
	}
	return name
}

func takesArgument(name string) bool {
	return slices.Contains(strings.Fields("--strip-components --transform --exclude --add-file --owner --group --mode --warning"), name)
}

// hasNoEffect lists the options that ask for what is done anyway, or that count only for listing or making an archive.
func hasNoEffect(name string) bool {
	return slices.Contains(strings.Fields(`--wildcards --wildcards-match-slash --show-transformed-names --show-stored-names
		-v --verbose --warning -z --gzip --gunzip --bzip2 -J --xz --zstd -a --auto-compress --overwrite
		--delay-directory-restore --no-xattrs --no-acls --no-selinux --owner --group --mode -q -qq`), name)
}

func (s *selection) setOption(name, argument string) error {
	switch name {
	case "--strip-components":
		count, err := strconv.Atoi(argument)
		if err != nil {
			return fmt.Errorf("%s in extra_opts needs a number", name)
		}
		s.strip = count
	case "--exclude":
		s.exclude = append(s.exclude, argument)
	case "--add-file":
		s.include = append(s.include, argument)
	case "--transform":
		parsed, err := parseTransform(argument)
		s.transforms = append(s.transforms, parsed)
		return err
	case "--one-top-level":
		if !filepath.IsLocal(argument) {
			return fmt.Errorf("%s=%s would lead outside the destination", name, argument)
		}
		s.topLevel = path.Clean(argument)
	case "-j":
		s.flatten = true
	default:
		return s.setFlag(name)
	}
	return nil
}

func (o *tarOptions) setFlag(name string) error {
	switch name {
	case "--anchored", "--no-anchored":
		o.anchored = name == "--anchored"
		o.includesAtAnyDepth = !o.anchored
	case "--same-owner", "--no-same-owner":
		o.sameOwner = name == "--same-owner"
	case "--numeric-owner":
		o.numericOwner = true
	case "-p", "--same-permissions", "--preserve-permissions", "--no-same-permissions":
		o.obeysUmask = name == "--no-same-permissions"
	case "--skip-old-files":
		o.keepsExisting = true
	case "--overwrite-dir", "--no-overwrite-dir":
		o.keepsFolders = name == "--no-overwrite-dir"
	case "--keep-newer-files":
		o.keepsNewer = true
	case "-m", "--touch":
		o.touches = true
	default:
		if !hasNoEffect(name) {
			return module.NotSupportedf("%s in extra_opts is not supported, as no tar or unzip runs. Use a command", name)
		}
	}
	return nil
}

// applyTo changes an entry as the options ask.
func (o *tarOptions) applyTo(entry sourceEntry, umask uint32) sourceEntry {
	if o.numericOwner {
		entry.owner.name = ""
		entry.group.name = ""
	}
	if o.obeysUmask {
		entry.mode &= 0o777 &^ umask
	}
	return entry
}
