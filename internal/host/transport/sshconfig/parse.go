// Package sshconfig reads OpenSSH's client configuration and flags, and works out the options for a host as `ssh -G` does.
package sshconfig

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/kballard/go-shellquote"

	"github.com/runner/runner/internal/source"
)

// Line is one line of a configuration file, or one flag.
type Line struct {
	keyword string // in lower case
	words   []string
	place   string
	// included holds the files that an Include names.
	included Config
}

// Config is a series of files.
type Config [][]Line

const maxIncludeDepth = 16

// Load reads the file that -F names. With no name, it reads the user's and the system's, where they exist.
func Load(name string) (Config, error) {
	userDir := source.ExpandHome("~/.ssh")
	switch name {
	case "none":
		return nil, nil
	case "":
		var config Config
		for _, file := range []string{userDir + "/config", "/etc/ssh/ssh_config"} {
			lines, err := readFile(file, filepath.Dir(file), 0)
			if err != nil && !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, fs.ErrPermission) {
				return nil, err
			}
			config = append(config, lines)
		}
		return config, nil
	}
	lines, err := readFile(source.ExpandHome(name), userDir, 0)
	return Config{lines}, err
}

// readFile looks for included files in dir, whichever file names them.
func readFile(file, dir string, depth int) (lines []Line, err error) {
	if depth > maxIncludeDepth {
		return nil, fmt.Errorf("%s: Include is nested too deeply", file)
	}
	data, err := os.ReadFile(file)
	if err != nil {
		return nil, err
	}
	for i, text := range strings.Split(string(source.Normalize(data)), "\n") {
		line, err := parseLine(text, fmt.Sprintf("%s line %d", file, i+1))
		if err == nil && line.keyword == "include" {
			line.included, err = readIncluded(line.words, dir, depth)
		}
		if err != nil {
			return nil, err
		}
		if len(line.words) > 0 {
			lines = append(lines, line)
		}
	}
	return lines, nil
}

func readIncluded(patterns []string, dir string, depth int) (files Config, err error) {
	for _, pattern := range patterns {
		names, _ := filepath.Glob(source.Join(dir, pattern))
		for _, name := range names {
			hidden := strings.HasPrefix(filepath.Base(name), ".") && !strings.HasPrefix(filepath.Base(pattern), ".")
			if info, err := os.Stat(name); hidden || err != nil || info.IsDir() {
				continue
			}
			lines, err := readFile(name, dir, depth+1)
			if err != nil {
				return nil, err
			}
			files = append(files, lines)
		}
	}
	return files, nil
}

var lineForm = regexp.MustCompile(`(?s)^\s*(\w+)(?:\s*=\s*|\s+)(.*?)\s*$`)

func parseLine(text, place string) (Line, error) {
	match := lineForm.FindStringSubmatch(text)
	if match == nil {
		return Line{}, nil
	}
	line := Line{keyword: strings.ToLower(match[1]), words: []string{match[2]}, place: place}
	if strings.HasSuffix(line.keyword, "command") { // It is for a shell to take apart.
		return line, nil
	}
	words, closed := splitWords(match[2])
	if !closed {
		return Line{}, fmt.Errorf("%s: a quote is not closed", place)
	}
	line.words = words
	return line, nil
}

// startsWithEscape differs from a shell: a backslash escapes only a quote, itself, or a space outside quotes.
func startsWithEscape(text string, quoted bool) bool {
	if len(text) < 2 || text[0] != '\\' {
		return false
	}
	return strings.IndexByte(`\'"`, text[1]) >= 0 || !quoted && text[1] == ' '
}

func splitWords(text string) (words []string, closed bool) {
	var word []byte
	var quote byte
	inWord := false
	for i := 0; i < len(text) && (inWord || text[i] != '#'); i++ {
		switch c := text[i]; {
		case startsWithEscape(text[i:], quote != 0):
			i++
			word = append(word, text[i])
		case quote == 0 && (c == ' ' || c == '\t'):
			if inWord {
				words = append(words, string(word))
			}
			word, inWord = nil, false
			continue
		case quote == 0 && (c == '"' || c == '\''):
			quote = c
		case c == quote:
			quote = 0
		default:
			word = append(word, c)
		}
		inWord = true
	}
	if inWord {
		words = append(words, string(word))
	}
	return words, quote == 0
}

// Flags is what ssh's command line says. Its options beat those of any file.
type Flags struct {
	ConfigFile string
	options    []Line
}

// Add gives one more option, unless its value is empty.
func (f *Flags) Add(keyword, value string) {
	if value != "" {
		f.options = append(f.options, Line{keyword: strings.ToLower(keyword), words: []string{value}, place: "the SSH arguments"})
	}
}

// Parse adds flags as they are given to ssh. Those that change nothing here are passed over.
func (f *Flags) Parse(text string) error {
	const takeArgument = "BbcDEeFIiJLlmOoPpQRSWw"
	words, err := shellquote.Split(text)
	for i := 0; i < len(words) && err == nil; i++ {
		letters, isFlag := strings.CutPrefix(words[i], "-")
		for isFlag && letters != "" {
			letter, argument := letters[0], ""
			letters = letters[1:]
			if strings.IndexByte(takeArgument, letter) >= 0 {
				argument, letters = letters, ""
				if argument == "" && i+1 < len(words) {
					i++
					argument = words[i]
				}
			}
			err = f.addFlag(letter, argument)
		}
	}
	if err != nil {
		return fmt.Errorf("cannot read the SSH arguments: %w", err)
	}
	return nil
}

func (f *Flags) addFlag(letter byte, argument string) error {
	keywords := map[byte]string{'J': "ProxyJump", 'i': "IdentityFile", 'p': "Port", 'l': "User", 'b': "BindAddress", 'P': "Tag"}
	if keyword, ok := keywords[letter]; ok {
		f.Add(keyword, argument)
		return nil
	}
	if letter == 'F' {
		f.ConfigFile = argument
		return nil
	}
	options := map[byte]string{
		'o': argument, '4': "AddressFamily inet", '6': "AddressFamily inet6", 'A': "ForwardAgent yes", 'a': "ForwardAgent no",
	}
	line, err := parseLine(options[letter], "-o "+options[letter])
	if len(line.words) > 0 {
		f.options = append(f.options, line)
	}
	return err
}
