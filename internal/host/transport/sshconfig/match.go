package sshconfig

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"
)

// matchWildcards knows only * and ?.
func matchWildcards(pattern, text string) bool {
	p, t, star, resume := 0, 0, -1, 0
	for t < len(text) {
		switch {
		case p < len(pattern) && pattern[p] == '*':
			star, resume = p, t
			p++
		case p < len(pattern) && (pattern[p] == '?' || pattern[p] == text[t]):
			p, t = p+1, t+1
		case star >= 0:
			resume++
			p, t = star+1, resume
		default:
			return false
		}
	}
	return strings.Trim(pattern[p:], "*") == ""
}

// matchPatterns needs one pattern to match, and none that starts with "!".
func matchPatterns(patterns []string, text string) (matched bool) {
	for _, pattern := range patterns {
		if pattern, negated := strings.CutPrefix(pattern, "!"); matchWildcards(pattern, text) {
			if negated {
				return false
			}
			matched = true
		}
	}
	return matched
}

// match reports whether all the criteria of a Match line hold, for the options that have been read so far.
func (o *Options) match(ctx context.Context, words []string) (bool, error) {
	all := true
	for i := 0; i < len(words); i++ {
		criterion, argument, hasArgument := strings.Cut(words[i], "=")
		criterion, negated := strings.CutPrefix(strings.ToLower(criterion), "!")
		if !hasArgument && !slices.Contains([]string{"all", "final", "canonical"}, criterion) {
			i++
			if i == len(words) {
				return false, fmt.Errorf("the criterion %q of Match needs an argument", criterion)
			}
			argument = words[i]
		}
		if criterion == "exec" && !all {
			continue
		}
		holds, err := o.holds(ctx, criterion, argument)
		if err != nil {
			return false, err
		}
		all = all && holds != negated
	}
	return all, nil
}

func (o *Options) holds(ctx context.Context, criterion, argument string) (bool, error) {
	patterns, hostPatterns := strings.Split(argument, ","), strings.Split(strings.ToLower(argument), ",")
	switch criterion {
	case "all":
		return true, nil
	case "final":
		o.wantsFinalPass = true
		return o.finalPass, nil
	case "canonical":
		return o.finalPass, nil
	case "host":
		return matchPatterns(hostPatterns, strings.ToLower(o.HostName())), nil
	case "originalhost":
		return matchPatterns(hostPatterns, strings.ToLower(o.alias)), nil
	case "user":
		return matchPatterns(patterns, o.User()), nil
	case "localuser":
		return matchPatterns(patterns, o.localUser), nil
	case "tagged":
		return matchPatterns(patterns, o.Get("Tag")), nil
	case "sessiontype":
		return matchPatterns(patterns, "exec"), nil
	case "command", "version": // Neither is OpenSSH's here.
		return false, nil
	case "localnetwork":
		return onNetwork(patterns)
	case "exec":
		err := exec.CommandContext(ctx, cmp.Or(os.Getenv("SHELL"), "sh"), "-c", o.expandTokens(argument, shellWord)).Run()
		if exit := new(exec.ExitError); errors.As(err, &exit) {
			return false, nil
		}
		return err == nil, err
	}
	return false, fmt.Errorf("the criterion %q of Match is not known", criterion)
}

func shellWord(text string) string { return shellquote.Join(text) }

func onNetwork(networks []string) (bool, error) {
	addresses, err := net.InterfaceAddrs()
	if err != nil {
		return false, err
	}
	for _, cidr := range networks {
		_, network, err := net.ParseCIDR(cidr)
		if err != nil {
			return false, err
		}
		for _, address := range addresses {
			if own, ok := address.(*net.IPNet); ok && network.Contains(own.IP) {
				return true, nil
			}
		}
	}
	return false, nil
}
