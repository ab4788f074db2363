package project

import (
	"crypto/sha256"
	"fmt"
	"io"
	"path/filepath"
	"slices"

	"github.com/runner/runner/internal/playbook"
	"github.com/runner/runner/internal/run/execute"
	"github.com/runner/runner/internal/source"
)

// Review has reviewer follow the run's changes.
func (p *Project) Review(reviewer execute.Reviewer) { p.reviewer = reviewer }

// StepNumbers numbers the steps from 1, the same in each run of one playbook.
func (p *Project) StepNumbers() map[*playbook.Step]int {
	numbers := map[*playbook.Step]int{}
	p.book.WalkAll(func(s *playbook.Step) { numbers[s] = len(numbers) + 1 })
	return numbers
}

// Settings spells out what says which steps run where, besides the files. It holds secrets.
// How to log in is no part of it, since a plan may be made with other credentials than it is applied with.
func (p *Project) Settings() string {
	o := &p.options
	start := o.StartAtTask
	if o.ForceHandlers {
		start += " --force-handlers"
	}
	return start + fmt.Sprintf("%q %q %q %q %q %q %v %v %q %q", portable(o.Playbook), o.ExtraVars, o.Limit, o.Shard, o.Tags, o.SkipTags,
		o.Prune, o.Become, o.BecomeUser, p.inventory.Groups().Value.JSON())
}

// FilesRead lists the control machine's files that have been read so far, from the working folder.
func (p *Project) FilesRead() (names []string) {
	for _, name := range p.env.Files.Opened() {
		names = append(names, portable(name))
	}
	return slices.Compact(slices.Sorted(slices.Values(names)))
}

// ConfigFile is the ansible.cfg that applies, or "".
func (p *Project) ConfigFile() string {
	if p.settings == nil {
		return ""
	}
	return p.settings.File
}

// portable gives a file below the working folder a name that is the same in another checkout.
func portable(name string) string {
	if source.IsBuiltin(name) {
		return name
	} else if relative, ok := source.Below(".", name); ok {
		return relative
	}
	return filepath.Clean(name)
}

// FileSum is the checksum of a file as it is stored. It is "" for one that cannot be read.
func (p *Project) FileSum(name string) string {
	file, err := p.env.Files.Open(name)
	if err != nil {
		return ""
	}
	defer file.Close()
	sum := sha256.New()
	if _, err := io.Copy(sum, file); err != nil {
		return ""
	}
	return string(sum.Sum(nil))
}
