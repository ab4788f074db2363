package sshconfig

import (
	"cmp"
	"context"
	"crypto/sha1"
	"fmt"
	"net"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/runner/runner/internal/source"
)

// Options is what applies to one host. The first value given for a keyword wins.
type Options struct {
	alias, localUser          string
	values                    map[string][]string
	wantsFinalPass, finalPass bool
}

// For works out the options for a host, which is named as on ssh's command line.
func (c Config) For(ctx context.Context, host, localUser string, flags Flags) (*Options, error) {
	o := &Options{alias: host, localUser: localUser, values: map[string][]string{}}
	if err := o.apply(ctx, append(Config{flags.options}, c...), host, true); err != nil {
		return nil, err
	}
	name := o.HostName()
	if net.ParseIP(strings.Split(name, "%")[0]) == nil {
		name = strings.ToLower(name)
	}
	canonicalize := o.Flag("CanonicalizeHostname", false) || o.Get("CanonicalizeHostname") == "always"
	if canonicalize {
		name = o.canonical(name, func(name string) bool {
			_, err := net.DefaultResolver.LookupHost(ctx, name)
			return err == nil
		})
	}
	o.values["hostname"] = []string{strings.ReplaceAll(name, "%", "%%")}
	o.finalPass = o.wantsFinalPass || canonicalize
	if o.finalPass {
		return o, o.apply(ctx, c, name, true)
	}
	return o, nil
}

// apply goes through files that are not reachable too, since a "Match final" in them still asks for a second pass.
func (o *Options) apply(ctx context.Context, files Config, host string, reachable bool) error {
	for _, lines := range files {
		active := reachable
		for _, line := range lines {
			var err error
			switch {
			case line.keyword == "host":
				active = reachable && matchPatterns(line.words, host)
			case line.keyword == "match":
				active, err = o.match(ctx, line.words)
				if err != nil {
					err = fmt.Errorf("%s: %w", line.place, err)
				}
				active = active && reachable
			case line.keyword == "include":
				err = o.apply(ctx, line.included, host, active)
			case active:
				o.set(line)
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}

func (o *Options) set(line Line) {
	have := o.values[line.keyword]
	switch line.keyword {
	case "identityfile", "certificatefile":
		if !slices.Contains(have, line.words[0]) {
			o.values[line.keyword] = append(have, line.words[0])
		}
	case "sendenv":
		for _, pattern := range line.words {
			if dropped, drops := strings.CutPrefix(pattern, "-"); drops {
				have = slices.DeleteFunc(have, func(earlier string) bool { return matchWildcards(dropped, earlier) })
			} else {
				have = append(have, pattern)
			}
		}
		o.values[line.keyword] = have
	case "proxyjump", "proxycommand": // They compete.
		if o.Get("ProxyJump")+o.Get("ProxyCommand") == "" {
			o.values[line.keyword] = line.words
		}
	default:
		if have == nil {
			o.values[line.keyword] = line.words
		}
	}
}

// canonical adds the first of CanonicalDomains under which the name exists.
func (o *Options) canonical(name string, exists func(string) bool) string {
	maxDots, _ := strconv.Atoi(cmp.Or(o.Get("CanonicalizeMaxDots"), "1"))
	proxied := o.ProxyJump()+o.ProxyCommand() != ""
	if net.ParseIP(name) != nil || strings.Count(name, ".") > maxDots || proxied && o.Get("CanonicalizeHostname") != "always" {
		return name
	}
	for _, domain := range o.List("CanonicalDomains") {
		if exists(name + "." + domain + ".") {
			return name + "." + domain
		}
	}
	return name
}

// List returns all the values of a keyword, as they are written.
func (o *Options) List(keyword string) []string { return o.values[strings.ToLower(keyword)] }

// Get returns the value of a keyword, or "".
func (o *Options) Get(keyword string) string { return cmp.Or(o.List(keyword)...) }

// Flag returns the value of a keyword that is yes or no.
func (o *Options) Flag(keyword string, byDefault bool) bool {
	switch strings.ToLower(o.Get(keyword)) {
	case "yes", "true":
		return true
	case "no", "false":
		return false
	}
	return byDefault
}

// Environment returns the NAME=VALUE pairs for a session: those of own that SendEnv names, and then those of SetEnv.
func (o *Options) Environment(own []string) (pairs []string) {
	for _, pair := range own {
		name, _, _ := strings.Cut(pair, "=")
		if matchPatterns(o.List("SendEnv"), name) {
			pairs = append(pairs, pair)
		}
	}
	return append(pairs, o.List("SetEnv")...)
}

// HostName is the name or address to connect to.
func (o *Options) HostName() string {
	if o.Get("HostName") == "" {
		return o.alias
	}
	return strings.NewReplacer("%%", "%", "%h", o.alias).Replace(o.Get("HostName"))
}

// Port is 22 by default.
func (o *Options) Port() string { return cmp.Or(o.Get("Port"), "22") }

// User is the local user by default.
func (o *Options) User() string { return cmp.Or(o.Get("User"), o.localUser) }

// ProxyJump returns the jump hosts, joined by commas, or "".
func (o *Options) ProxyJump() string { return o.proxy("ProxyJump", verbatim) }

// ProxyCommand returns a command for a shell, or "". The values of its tokens are quoted.
func (o *Options) ProxyCommand() string { return o.proxy("ProxyCommand", shellWord) }

func (o *Options) proxy(keyword string, quote func(string) string) string {
	if strings.EqualFold(o.Get(keyword), "none") {
		return ""
	}
	return o.expandTokens(o.Get(keyword), quote)
}

var environmentVariable = regexp.MustCompile(`\$\{\w+\}|^\$\w+$`)

// Paths returns the files that a keyword names, or else the defaults, with "~", tokens and ${VARIABLES} filled in.
func (o *Options) Paths(keyword string, defaults ...string) (paths []string) {
	names := o.List(keyword)
	if names == nil {
		names = defaults
	}
	for _, name := range names {
		name = environmentVariable.ReplaceAllStringFunc(o.expandTokens(source.ExpandHome(name), verbatim), os.ExpandEnv)
		if name != "" && !strings.EqualFold(name, "none") {
			paths = append(paths, name)
		}
	}
	return paths
}

func verbatim(text string) string { return text }

func (o *Options) expandTokens(text string, quote func(string) string) string {
	if !strings.Contains(text, "%") {
		return text
	}
	local, _ := os.Hostname()
	pairs := []string{"%%", "%"}
	for token, value := range map[string]string{
		"%h": o.HostName(), "%p": o.Port(), "%r": o.User(), "%n": o.alias, "%k": cmp.Or(o.Get("HostKeyAlias"), o.alias),
		"%d": source.ExpandHome("~"), "%u": o.localUser, "%i": strconv.Itoa(os.Getuid()), "%l": local, "%L": strings.Split(local, ".")[0],
		"%C": fmt.Sprintf("%x", sha1.Sum([]byte(local+o.HostName()+o.Port()+o.User()))),
	} {
		pairs = append(pairs, token, quote(value))
	}
	return strings.NewReplacer(pairs...).Replace(text)
}
