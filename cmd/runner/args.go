package main

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/runner/runner/internal/playbook/yamlplaybook"
	"github.com/runner/runner/internal/source"
)

func onePlaybook(cmd *cobra.Command, args []string) error {
	if len(args) != 1 {
		return fmt.Errorf("give one playbook: %s -i INVENTORY PLAYBOOK. See runner --help", cmd.CommandPath())
	}
	return nil
}

// playbookOrTypo takes a bare word that is close to a command for a misspelling of it.
func playbookOrTypo(cmd *cobra.Command, args []string) error {
	isBareWord := len(args) > 0 && !strings.ContainsAny(args[0], "./:")
	if isBareWord && len(cmd.SuggestionsFor(args[0])) > 0 {
		return unknownCommand(cmd, args[0])
	}
	if len(args) == 0 {
		return errors.New("give a playbook: runner -i INVENTORY PLAYBOOK. See runner --help")
	}
	return canRunTogether(args[0], args[1:])
}

// canRunTogether refuses playbooks that would not get the settings or the folder that each has by itself.
func canRunTogether(first string, later []string) error {
	for _, name := range later {
		isYAML := yamlplaybook.IsPlaybook(name)
		if isYAML != yamlplaybook.IsPlaybook(first) {
			return fmt.Errorf("%s and %s are not in one language. Run them one by one, or import both from a playbook in HCL", first, name)
		}
		if !isYAML && !source.IsBuiltin(name) && source.Dir(name) != source.Dir(first) {
			return fmt.Errorf("%s and %s are not in one folder. Run them one by one, or import both from a playbook in HCL", first, name)
		}
	}
	return nil
}

func unknownCommand(parent *cobra.Command, word string) error {
	if near := parent.SuggestionsFor(word); len(near) > 0 {
		return fmt.Errorf("unknown command %q. Did you mean %q?", word, near[0])
	}
	return fmt.Errorf("unknown command %q. See %s --help", word, parent.CommandPath())
}

// refuseUnknownCommands covers the places where cobra would print help and exit with 0.
func refuseUnknownCommands(root *cobra.Command) {
	root.InitDefaultHelpCmd()
	root.InitDefaultCompletionCmd()
	for _, cmd := range root.Commands() {
		if cmd.Name() == "help" {
			cmd.Args = helpTopic
		}
		if cmd.HasSubCommands() {
			cmd.Args = cobra.ArbitraryArgs
			cmd.RunE = needSubcommand
			cmd.SuggestionsMinimumDistance = root.SuggestionsMinimumDistance
		}
	}
}

func needSubcommand(cmd *cobra.Command, args []string) error {
	if len(args) > 0 {
		return unknownCommand(cmd, args[0])
	}
	return fmt.Errorf("%[1]s needs a command. See %[1]s --help", cmd.CommandPath())
}

func helpTopic(help *cobra.Command, args []string) error {
	topic, rest, err := help.Root().Find(args)
	if err == nil && len(rest) > 0 {
		return unknownCommand(topic, rest[0])
	}
	return err
}

// argOr returns an optional argument.
func argOr(args []string, index int, fallback string) string {
	if index < len(args) {
		return args[index]
	}
	return fallback
}
