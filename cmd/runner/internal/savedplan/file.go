// Package savedplan owns --plan-out and --plan: the file that says what a run would change, and holding a later run to it.
package savedplan

import (
	"encoding/json"
	"fmt"
	"io"
	"os"

	"github.com/runner/runner/internal/source"
)

const formatVersion = 2

// File is a plan as it is stored. Whatever may hold a secret is in it only as a salted digest.
type File struct {
	Version int  `json:"version"`
	Salt    salt `json:"salt"`
	// Settings is the digest of the flags that say what runs, and Inputs that of each file that counts, by its name.
	Settings string            `json:"settings"`
	Inputs   map[string]string `json:"inputs"`
	// Variables holds the digests of the inputs that are no files. It is there only if the steps leave something free.
	Variables map[string]string `json:"variables,omitempty"`
	Steps     []Step            `json:"steps"`
}

// Step is a step that changes a host, or may.
type Step struct {
	// Number is the step's place in the playbook. A step that only the run reads has that of its include, and a Place.
	Number int    `json:"number"`
	Place  string `json:"place,omitempty"`
	Play   string `json:"play"`
	Role   string `json:"role,omitempty"`
	Task   string `json:"task"`
	Host   string `json:"host"`
	// Unpredictable says that only running it can tell what it changes.
	Unpredictable bool `json:"unpredictable,omitempty"`
	// Unbound says that not even its calls are known. WithSteps says the same of the steps in it.
	Unbound   bool `json:"unbound,omitempty"`
	WithSteps bool `json:"with_steps,omitempty"`
	// Msg and Diff are for people, with secrets hidden.
	Msg     string   `json:"msg,omitempty"`
	Diff    string   `json:"diff,omitempty"`
	Changes []Change `json:"changes,omitempty"`
	// Version 1 has these instead of Changes.
	Before string `json:"before,omitempty"`
	After  string `json:"after,omitempty"`
}

type stepKey struct {
	number      int
	place, host string
}

func (s Step) key() stepKey { return stepKey{s.Number, s.Place, s.Host} }

func (s Step) String() string {
	if s.Role != "" && s.Role != s.Task {
		return fmt.Sprintf("%s : %s [%s]", s.Role, s.Task, s.Host)
	}
	return fmt.Sprintf("%s [%s]", s.Task, s.Host)
}

func byKey(steps []Step) map[stepKey]Step {
	found := make(map[stepKey]Step, len(steps))
	for _, s := range steps {
		found[s.key()] = s
	}
	return found
}

// Read opens a plan.
func Read(name string) (*File, error) {
	text, err := os.ReadFile(name) // a plan for many hosts is larger than other inputs may be
	if err != nil {
		return nil, fmt.Errorf("cannot read the plan: %w", err)
	}
	var f File
	err = json.Unmarshal(source.Normalize(text), &f)
	if f.Version > formatVersion {
		return nil, fmt.Errorf("%s is a plan of version %d, and this runner reads up to version %d", name, f.Version, formatVersion)
	}
	if err != nil || f.Version < 1 || f.Salt == "" {
		return nil, fmt.Errorf("%s is not a plan. Make one with --check --plan-out FILE", name)
	}
	return &f, nil
}

// Save writes a plan, whole or not at all.
func (f *File) Save(name string) error {
	return source.WriteFile(name, 0o600, func(w io.Writer) error {
		encoder := json.NewEncoder(w)
		encoder.SetEscapeHTML(false)
		encoder.SetIndent("", "  ")
		return encoder.Encode(f)
	})
}
