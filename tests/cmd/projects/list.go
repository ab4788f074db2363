package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
)

// project is an entry of the list. Its folder, and those of its collections, lie beside the list.
type project struct {
	Repo string `json:"repo"`
	// Either Playbook is a file or a collection's playbook, or Roles go into a play on all hosts. The role "." is the folder itself.
	Playbook string   `json:"playbook"`
	Roles    []string `json:"roles"`
	// Either Inventory is a file of the project, or Hosts is the text of one.
	Inventory string `json:"inventory"`
	Hosts     string `json:"hosts"`
	// Collections maps NAMESPACE/NAME to a folder.
	Collections map[string]string `json:"collections"`
	// Copy maps a file of the project to its new name, for examples that its manual tells users to copy.
	Copy map[string]string `json:"copy"`
	// Setup is a script for the control machine, which runs it in the project's folder. It does what the manual tells users to.
	Setup string `json:"setup,omitempty"`
	// Vars are given with -e. Args and Env are words for the shell.
	Vars json.RawMessage `json:"vars"`
	Args string          `json:"args"`
	Env  string          `json:"env"`
	// Ansible is the version of ansible-core that both tools get: one of the lab's two. The default is the newer.
	Ansible string `json:"ansible"`

	// Twins says that the project can run to its end on one Debian 12 host with no internet.
	Twins bool `json:"twins"`
	// Packages are those that apt must offer.
	Packages []string `json:"packages"`
	// Prepare is a script for both the host and the control machine.
	Prepare string `json:"prepare"`
	// Varies is a regular expression for the lines of the state that differ from run to run, such as a new key's checksum.
	Varies string `json:"varies"`

	// Commit and Note are for the reader.
	Commit string `json:"commit"`
	Note   string `json:"note"`

	// base is the list's folder.
	base string
}

// readList returns the projects that names picks, or else all.
func readList(list string, names []string) (projects []project, err error) {
	text, err := os.ReadFile(list)
	if err != nil {
		return nil, err
	}
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&projects); err != nil {
		return nil, fmt.Errorf("%s: %w", list, err)
	}
	for i := range projects {
		projects[i].base = filepath.Dir(list)
	}
	for _, name := range names {
		if !slices.ContainsFunc(projects, func(p project) bool { return p.Repo == name }) {
			return nil, fmt.Errorf("%s has no project %q", list, name)
		}
	}
	if len(names) == 0 {
		return projects, nil
	}
	return slices.DeleteFunc(projects, func(p project) bool { return !slices.Contains(names, p.Repo) }), nil
}

func (j judge) each(projects []project, try func(project) error) error {
	if len(projects) == 0 {
		return errors.New("the list has no project for this")
	}
	failed := 0
	for _, p := range projects {
		fmt.Println(p.Repo, p.Playbook)
		if err := try(p); err != nil {
			fmt.Println("  FAILED:", err)
			failed++
		}
	}
	fmt.Printf("%d of %d passed.\n", len(projects)-failed, len(projects))
	if failed > 0 {
		return fmt.Errorf("the output is in %s", j.answers)
	}
	return nil
}
