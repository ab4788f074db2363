package main

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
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
	return onePlaybook(cmd, args)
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

// patternAndCommand wants -- before a command of several words. Without it, the -v of "grep -v word" would be runner's.
func patternAndCommand(cmd *cobra.Command, args []string) error {
	dash := cmd.ArgsLenAtDash()
	if len(args) < 2 || dash > 1 || dash < 0 && len(args) > 2 {
		return errors.New("give one pattern, then -- and the command: runner exec -i INVENTORY PATTERN -- COMMAND")
	}
	return nil
}

// argOr returns an optional argument.
func argOr(args []string, index int, fallback string) string {
	if index < len(args) {
		return args[index]
	}
	return fallback
}
