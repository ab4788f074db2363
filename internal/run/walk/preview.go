package walk

import (
	"fmt"
	"slices"

	"github.com/runner/runner/internal/playbook"
	"github.com/runner/runner/internal/run/inspect"
	"github.com/runner/runner/internal/source"
)

// UsedImage adds an image that a task names to the preview.
func (j *job) UsedImage(original, rewritten string) {
	j.walker.mu.Lock()
	defer j.walker.mu.Unlock()
	if images := j.walker.preview.Images; !j.quiet && j.Step.Kind == playbook.TaskStep {
		if known := images[rewritten]; known == "" || known == rewritten {
			images[rewritten] = original
		}
	}
}

// Read notes that a variable is used.
func (j *job) Read(name string, ofOtherHost bool) {
	j.walker.read.add(name)
	j.noteShardedRead(name, ofOtherHost)
	if !j.walker.book.Runtime[name] {
		return
	}
	if setter := j.Step.RacingSetter(name); setter != nil {
		j.report(source.Errorf(j.Step.Where, fmt.Sprintf("This step reads %s while %q may be setting it", name, setter.Name),
			"The two start together. Add needs = [%q].", setter.Name))
	}
}

// Manifest adds a task's objects to the preview.
func (j *job) Manifest(manifest inspect.Manifest) {
	j.walker.mu.Lock()
	defer j.walker.mu.Unlock()
	if preview := &j.walker.preview; !j.quiet {
		preview.Manifests = append(preview.Manifests, manifest)
	}
}

// Unrendered notes a task whose objects only a run can tell.
func (j *job) Unrendered() {
	j.walker.mu.Lock()
	defer j.walker.mu.Unlock()
	if preview, place := &j.walker.preview, j.Step.Where.String(); !j.quiet && !slices.Contains(preview.Unrendered, place) {
		preview.Unrendered = append(preview.Unrendered, place)
	}
}

// The walk says nothing, and nothing changes during it.
func (*job) Notice(string)   {}
func (*job) Reaches(string)  {}
func (*job) Progress(string) {}
func (*job) Epoch() int64    { return 0 }
