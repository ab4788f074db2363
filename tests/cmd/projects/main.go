// Command projects judges runner by whole Ansible projects, unedited, in folders that you have fetched. See docs/projects.md.
//
//	projects [flags] kubespray DIR          a cluster's life by Kubespray's playbooks, task by task beside Ansible
//	projects [flags] node DIR               one node that Kubespray has set up, kept until Ctrl-C, to run or profile it again
//	projects [flags] start LIST [NAME...]   each project of the list must reach its first task
//	projects [flags] twins LIST [NAME...]   a first and a second run on twin hosts, beside Ansible
package main

import (
	"errors"
	"flag"
	"log"
	"os"
	"path/filepath"
	"slices"
	"syscall"

	"github.com/runner/runner/tests/lab"
)

// judge holds the flags. Its paths are absolute.
type judge struct {
	runner string
	// answers is the folder that keeps what each tool printed. Ansible is asked only for what is not there.
	answers string
	// onlyAnsible stops once Ansible has answered.
	onlyAnsible bool
}

func main() {
	log.SetFlags(0)
	var j judge
	flag.StringVar(&j.runner, "runner", filepath.Join(lab.Root(), "runner"), "the binary to judge")
	flag.StringVar(&j.answers, "answers", filepath.Join(lab.Root(), ".lab", "projects"), "the folder for what both tools printed")
	flag.BoolVar(&j.onlyAnsible, "ask", false, "only get Ansible's answers")
	flag.Parse()
	syscall.Umask(0o022)
	if err := j.run(flag.Args()); err != nil {
		log.Fatal(err)
	}
}

func (j judge) run(args []string) error {
	usage := errors.New("give one of: kubespray DIR; node DIR; start LIST [NAME...]; twins LIST [NAME...]")
	if len(args) < 2 {
		return usage
	}
	verb, input, names := args[0], args[1], args[2:]
	for _, path := range []*string{&j.runner, &j.answers, &input} {
		absolute, err := filepath.Abs(*path)
		if err != nil {
			return err
		}
		*path = absolute
	}
	if err := os.Setenv("PATH", lab.Path()); err != nil {
		return err
	}
	switch verb {
	case "kubespray":
		return j.kubespray(input)
	case "node":
		return j.keepNode(input)
	}
	projects, err := readList(input, names)
	if err != nil {
		return err
	}
	switch verb {
	case "start":
		return j.each(projects, j.start)
	case "twins":
		return j.each(slices.DeleteFunc(projects, func(p project) bool { return !p.Twins }), j.twins)
	}
	return usage
}
