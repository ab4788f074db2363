// Package savedplan owns --plan-out and --plan: the file that says what a run would change, and holding a later run to it.
package savedplan

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"io"

	"github.com/runner/runner/internal/source"
)

const formatVersion = 1

// File is a plan as it is stored. Whatever may hold a secret is in it only as a salted digest.
type File struct {
	Version int    `json:"version"`
	Salt    string `json:"salt"`
	// Settings is the digest of the flags that say what runs, and Inputs that of each file that was read, by its name.
	Settings string            `json:"settings"`
	Inputs   map[string]string `json:"inputs"`
	Steps    []Step            `json:"steps"`
}

// Step is a step that changes a host, or may.
type Step struct {
	// Number is the step's place in the playbook.
	Number int    `json:"number"`
	Play   string `json:"play"`
	Role   string `json:"role,omitempty"`
	Task   string `json:"task"`
	Host   string `json:"host"`
	// Unpredictable says that only running it can tell what it changes, so that the plan does not bound it.
	// WithSteps says the same of the steps in it, for a role or a phase.
	Unpredictable bool `json:"unpredictable,omitempty"`
	WithSteps     bool `json:"with_steps,omitempty"`
	// Msg and Diff are for people, with secrets hidden.
	Msg  string `json:"msg,omitempty"`
	Diff string `json:"diff,omitempty"`
	// These are digests: of each thing that it changes, of all that it finds, and of all that it leaves.
	Subjects []string `json:"subjects,omitempty"`
	Before   string   `json:"before,omitempty"`
	After    string   `json:"after,omitempty"`
}

type stepKey struct {
	number int
	host   string
}

func (s Step) key() stepKey { return stepKey{s.Number, s.Host} }

func (s Step) String() string {
	if s.Role != "" && s.Role != s.Task {
		return fmt.Sprintf("%s : %s [%s]", s.Role, s.Task, s.Host)
	}
	return fmt.Sprintf("%s [%s]", s.Task, s.Host)
}

func (f *File) byStep() map[stepKey]Step {
	steps := make(map[stepKey]Step, len(f.Steps))
	for _, s := range f.Steps {
		steps[s.key()] = s
	}
	return steps
}

func (f *File) digest(text string) string {
	mac := hmac.New(sha256.New, []byte(f.Salt))
	mac.Write([]byte(text))
	return hex.EncodeToString(mac.Sum(nil)[:16])
}

// Read opens a plan.
func Read(name string) (*File, error) {
	text, err := source.NewFiles(nil).Text(name)
	if err != nil {
		return nil, fmt.Errorf("cannot read the plan: %w", err)
	}
	var f File
	if err := json.Unmarshal(text, &f); err != nil || f.Version == 0 || f.Salt == "" {
		return nil, fmt.Errorf("%s is not a plan. Make one with --check --plan-out %s", name, name)
	} else if f.Version != formatVersion {
		return nil, fmt.Errorf("%s is a plan of version %d, and this runner reads version %d", name, f.Version, formatVersion)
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
