package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/runner/runner/tests/lab"
)

// twins has each tool run the project twice on a fresh host.
func (j judge) twins(p project) error {
	varies := regexp.MustCompile(`^$`)
	if p.Varies != "" {
		var err error
		varies, err = regexp.Compile(p.Varies)
		if err != nil {
			return err
		}
	}
	if err := os.MkdirAll(j.logs(p), 0o755); err != nil {
		return err
	}
	// Neither changes what Ansible does.
	p.Varies, p.Note = "", ""
	question, err := json.Marshal(p)
	if err != nil {
		return err
	}
	// A root that is built anew has other files.
	root, err := os.Stat(filepath.Join(lab.SystemFile("root"), "var/lib/dpkg/status"))
	if err != nil {
		return err
	}
	question = fmt.Append(question, root.ModTime().Unix(), lab.StateScript)
	want, got, err := j.beside(j.logs(p), string(question), func(by tool) (outcome, error) { return j.runTwice(p, by) })
	if want.State == nil || got.State == nil {
		return err
	}
	steady := func(o outcome) []string { return slices.DeleteFunc(o.State, varies.MatchString) }
	return errors.Join(err, compareStates(steady(want), steady(got)))
}

func (j judge) runTwice(p project, by tool) (o outcome, err error) {
	s, err := j.bootSite(p)
	if err != nil {
		return o, err
	}
	defer func() { err = errors.Join(err, s.stop()) }()
	if err := s.prepare(); err != nil {
		return o, err
	}
	for _, name := range []string{"first", "second"} {
		run, err := record(j.logs(p), by, name, s.command(by))
		o.Runs = append(o.Runs, run)
		if err != nil {
			return o, err
		}
	}
	o.State, err = s.target.State()
	return o, err
}

func (s *site) prepare() error {
	if err := s.offerPackages(); err != nil {
		return err
	}
	_, errTarget := s.target.Run(s.Prepare)
	_, errControl := s.control.Run(s.Prepare)
	return errors.Join(errTarget, errControl)
}

func (s *site) offerPackages() error {
	if len(s.Packages) == 0 {
		return nil
	}
	packages, err := lab.DebianRepository(lab.SystemFile("root"), s.Packages)
	if err != nil {
		return err
	}
	url, err := s.network.Serve(packages)
	if err != nil {
		return err
	}
	return errors.Join(s.target.UseRepository(url), s.control.UseRepository(url))
}

func compareStates(want, got []string) error {
	missing := lab.Without(want, got)
	extra := lab.Without(got, want)
	if len(missing)+len(extra) == 0 {
		fmt.Printf("  the same state, in %d lines\n", len(want))
		return nil
	}
	return fmt.Errorf("the states differ. Only after Ansible:\n%s\nOnly after runner:\n%s",
		strings.Join(missing, "\n"), strings.Join(extra, "\n"))
}
