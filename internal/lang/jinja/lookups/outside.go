package lookups

import (
	"bytes"
	"cmp"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/runner/runner/internal/lang/python"
	"github.com/runner/runner/internal/lang/signature"
	"github.com/runner/runner/internal/source"
	"github.com/runner/runner/internal/value"
)

// The lookups here reach outside the process, so their results are unknown before the run.

func acting(c Controller, options string, find func(term string, a *python.Args) ([]value.Value, error)) *python.Function {
	return perTerm(options, func(term value.Value, a *python.Args) ([]value.Value, error) {
		if !c.Acts() {
			return nil, value.ErrUnknown
		}
		return find(term.Text(), a)
	})
}

// playbookDir is where commands run, and where a password's file is kept.
func playbookDir(c Controller) string {
	if dir := c.Get("playbook_dir").AsString(); !source.IsBuiltin(dir) {
		return cmp.Or(dir, ".")
	}
	return "."
}

func shell(c Controller, command string) string {
	defer c.Acted()
	stderr := source.Buffer{Limit: source.MaxSize}
	out, err := source.RunProgram(c.Context(), &stderr, "/bin/sh", "-c", `cd -- "$1" && exec /bin/sh -c "$2"`, "sh",
		playbookDir(c), command)
	if err != nil {
		signature.Refuse(fmt.Errorf("the command failed: %w. %s", err, bytes.TrimSpace(stderr.Bytes())))
	}
	return string(out)
}

func pipe(c Controller) *python.Function {
	return acting(c, "", func(command string, _ *python.Args) ([]value.Value, error) {
		return []value.Value{value.String(strings.TrimRightFunc(shell(c, command), python.IsSpace))}, nil
	})
}

func lines(c Controller) *python.Function {
	return acting(c, "", func(command string, _ *python.Args) ([]value.Value, error) { return splitLines(shell(c, command)) })
}

func splitLines(text string) (found []value.Value, _ error) {
	if strings.Count(text, "\n") > value.MaxValues {
		return nil, python.ErrTooLarge
	}
	for line := range strings.Lines(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text)) {
		found = append(found, value.String(strings.TrimSuffix(line, "\n")))
	}
	return found, nil
}

func download(c Controller) *python.Function {
	const options = "split_lines= validate_certs= use_proxy= username= password= force_basic_auth= headers= http_agent= timeout="
	return acting(c, options, func(address string, a *python.Args) ([]value.Value, error) {
		request, err := http.NewRequestWithContext(c.Context(), http.MethodGet, address, nil)
		if err != nil {
			return nil, errors.New("the term is not a URL")
		}
		request.Header.Set("User-Agent", a.TextOr("http_agent", "ansible-httpget"))
		for name, v := range a.Value("headers").Entries() {
			request.Header.Set(name.Text(), v.Text())
		}
		if a.Has("username") {
			request.SetBasicAuth(a.Text("username"), a.TextOr("password", ""))
		}
		transport := &http.Transport{DisableKeepAlives: true,
			TLSClientConfig: &tls.Config{InsecureSkipVerify: !a.FlagOr("validate_certs", true)}}
		if a.FlagOr("use_proxy", true) {
			transport.Proxy = http.ProxyFromEnvironment
		}
		client := http.Client{Transport: transport, Timeout: python.Must(a.Or("timeout", value.Int(10)).ToDuration())}
		defer c.Acted()
		response, err := client.Do(request)
		if err != nil {
			return nil, err
		}
		defer response.Body.Close()
		body := source.Buffer{Limit: source.MaxSize}
		python.Must(io.Copy(&body, response.Body))
		if response.StatusCode >= http.StatusBadRequest {
			return nil, fmt.Errorf("the server answered %s", response.Status)
		}
		if a.FlagOr("split_lines", true) {
			return splitLines(string(body.Bytes()))
		}
		return []value.Value{value.String(string(body.Bytes()))}, nil
	})
}
