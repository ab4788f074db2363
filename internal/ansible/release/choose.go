package release

import (
	"fmt"
	"path/filepath"
	"sync"

	"github.com/runner/runner/internal/source"
	"github.com/runner/runner/internal/value"
)

// Choice is the version that a run follows.
type Choice struct {
	Version
	// Reason completes the sentence "Following ansible-core X.Y.Z, ".
	Reason string
}

// Sentence tells the user.
func (c Choice) Sentence() string {
	return fmt.Sprintf("Following ansible-core %s, %s.", c.Version, c.Reason)
}

// Chooser makes the choice when it is first asked, and keeps it. It may be used from several goroutines.
type Chooser struct {
	Files *source.Files
	// Flag is --ansible-version, and nil without it.
	Flag *Version
	// PlaybookDir is the folder of the playbook that is run.
	PlaybookDir string
	// Installed returns the version of the user's ansible-core, or "".
	Installed func() string

	mu       sync.Mutex
	choice   *Choice
	checked  map[string]bool
	warnings source.Problems
}

// For returns the version for plays in dir. The first to ask may belong to a project that the playbook only imports.
func (c *Chooser) For(dir string) Version {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.choice == nil {
		c.checked = map[string]bool{}
		c.choice = new(c.choose(dir))
	}
	if !c.checked[dir] && c.Flag == nil {
		c.checked[dir] = true
		c.check(c.required(dir))
	}
	return c.choice.Version
}

// Made returns the choice, which is nil if nothing has asked for one, and what is doubtful about it.
func (c *Chooser) Made() (*Choice, source.Problems) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.choice, c.warnings.Unique()
}

func (c *Chooser) choose(dir string) Choice {
	if c.Flag != nil {
		return Choice{*c.Flag, "as --ansible-version says"}
	}
	installed, written := parse(c.Installed())
	for _, folder := range []string{c.PlaybookDir, dir} {
		node := c.required(folder)
		if node == nil {
			continue
		}
		wanted, ok := parseRequirement(node.Value.Text())
		if ok && installed.isSupported() && wanted.allows(installed) {
			return Choice{installed, "which is installed here, and which " + node.Where.File + " allows"}
		}
		if newest, found := wanted.newest(); ok && found {
			return Choice{newest, fmt.Sprintf("as %s requires %s", node.Where.File, node.Value.Text())}
		}
	}
	if written == 0 {
		return Choice{supported()[0], "as none is installed or required"}
	}
	return nearest(installed)
}

func nearest(installed Version) Choice {
	if installed.isSupported() {
		return Choice{installed, "which is installed here"}
	}
	all := supported()
	version := all[0]
	if installed.HasOlderTemplating() {
		version = all[len(all)-1]
	}
	return Choice{version, fmt.Sprintf("the nearest to the %s that is installed here", installed)}
}

// check warns of a project that was written for another version than the run follows.
func (c *Chooser) check(node *value.Node) {
	if node == nil {
		return
	}
	if wanted, ok := parseRequirement(node.Value.Text()); !ok || !wanted.allows(c.choice.Version) {
		c.warnings = append(c.warnings, source.Warnf(node.Where, "This requires_ansible is not met",
			"The run follows ansible-core %s. --ansible-version takes any from %s.", c.choice.Version, supportedRange))
	}
}

// required returns the requires_ansible of the project that dir is in, or nil. A project ends at the top of its repository.
func (c *Chooser) required(dir string) *value.Node {
	if source.IsBuiltin(dir) {
		return nil
	}
	for {
		file := filepath.Join(dir, "meta", "runtime.yml")
		if _, err := c.Files.Stat(file); err == nil {
			return c.read(file)
		}
		_, err := c.Files.Stat(filepath.Join(dir, ".git"))
		absolute, _ := filepath.Abs(dir)
		if err == nil || absolute == filepath.Dir(absolute) {
			return nil
		}
		dir = filepath.Join(dir, "..")
	}
}

func (c *Chooser) read(file string) *value.Node {
	text, err := c.Files.Text(file)
	node, problems := value.ParseYAML(file, text)
	if err != nil || problems.Err() != nil {
		c.warnings = append(c.warnings, source.Warnf(source.Line(file, 0), "This file cannot be read",
			"So its requires_ansible does not count. Mend it, or give --ansible-version."))
		return nil
	}
	if required := node.Child("requires_ansible"); !required.IsNull() {
		return required
	}
	return nil
}
