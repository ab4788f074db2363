package packages

import (
	"context"
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/runner/runner/internal/module"
)

var (
	fromRepository = regexp.MustCompile(`^(svn|git|hg|bzr)\+`)
	// fromIndex is a name with extras, versions and markers. A path, a URL or a file has a slash or an extension.
	fromIndex    = regexp.MustCompile(`^([A-Za-z0-9][\w.-]*)\s*(\[[^\]]*\])?\s*([<>=!~;][^/@]*)?$`)
	packageFile  = regexp.MustCompile(`\.(whl|zip|tar|tgz|gz|bz2|xz)$`)
	nameDividers = regexp.MustCompile(`[-_.]+`)
)

// pipRequirements divides the names at commas, but for those between versions or extras, as in "a[x,y]>1,<2".
func pipRequirements(a module.Args) (wanted []string, err error) {
	for part := range strings.SplitSeq(strings.Join(a.Strings("name"), ","), ",") {
		part = strings.TrimSpace(part)
		last := len(wanted) - 1
		switch {
		case part == "":
		case last >= 0 && (strings.ContainsAny(part[:1], "<>=!~") && !strings.HasPrefix(part, "~/") || isInBrackets(wanted[last])):
			wanted[last] += "," + part
		default:
			wanted = append(wanted, part)
		}
	}
	version := strings.TrimSpace(a.String("version"))
	switch {
	case version == "" || len(wanted) == 0:
		return wanted, nil
	case len(wanted) > 1:
		return nil, errors.New("'version' argument is ambiguous when installing multiple package distributions")
	case fromIndex.MatchString(wanted[0]) && strings.ContainsAny(wanted[0], "<>="):
		return nil, errors.New("The 'version' argument conflicts with any version specifier provided along with a package name")
	case version[0] >= '0' && version[0] <= '9':
		version = "==" + version
	}
	return []string{wanted[0] + version}, nil
}

func isInBrackets(text string) bool { return strings.Count(text, "[") > strings.Count(text, "]") }

func canonicalName(name string) string {
	return strings.ToLower(nameDividers.ReplaceAllString(name, "-"))
}

func isBeyondIndex(requirement string) bool {
	return !fromIndex.MatchString(requirement) || packageFile.MatchString(requirement)
}

// predict tells what it can without asking an index or running a package's own code. The rest is left to pip's real run.
func (t *pipTask) predict(ctx context.Context, plan *module.Plan) error {
	a := t.Args
	plan.Changed = true
	plan.Act = t.act
	isPlain := !a.Has("extra_args") && !a.Has("requirements") && !a.Bool("editable") && !slices.ContainsFunc(t.wanted, isBeyondIndex)
	switch state := a.String("state"); {
	case state == "forcereinstall":
		return nil
	case state == "latest" || !isPlain:
		plan.Unpredictable = true
		return nil
	case state == "absent":
		return t.predictByList(ctx, plan)
	}
	out, err := t.consult(ctx, append([]string{"install", "--dry-run", "--no-index", "--only-binary=:all:"}, t.wanted...)...)
	if err == nil && strings.Contains(string(out.Stderr), "no such option") { // --dry-run came with pip 22.2.
		return t.predictByList(ctx, plan)
	}
	if err == nil && out.Status == 0 && !strings.Contains(string(out.Stdout), "Would install") {
		plan.Changed = false
		plan.Act = nil
		setPipOutput(&plan.Result, out)
	}
	return err
}

// predictByList knows names and exact versions. pip still runs for what is there, as a dependency may be missing.
func (t *pipTask) predictByList(ctx context.Context, plan *module.Plan) error {
	listing, err := t.installed(ctx)
	versions := map[string]string{}
	for line := range strings.Lines(listing) {
		name, version, _ := strings.Cut(strings.TrimSpace(line), "==")
		versions[canonicalName(name)] = version
	}
	removes := t.Args.String("state") == "absent"
	isExact := true
	for _, requirement := range t.wanted {
		parts := fromIndex.FindStringSubmatch(requirement)
		version, has := versions[canonicalName(parts[1])]
		if has == removes {
			return err
		}
		if parts[2] != "" || parts[3] != "" && parts[3] != "=="+version {
			isExact = false
		}
	}
	if !removes && !isExact {
		plan.Unpredictable = true
		return err
	}
	plan.Changed = false
	plan.InCheckMode = func(context.Context) error { return nil }
	if removes {
		plan.Act = nil
	}
	return err
}
