package modules

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/runner/runner/internal/source"
	"github.com/runner/runner/internal/transport"
	"github.com/runner/runner/internal/value"
)

func (builtin) URI() *Module {
	return &Module{
		Name:    "uri",
		Summary: "Makes an HTTP request. As in Ansible it is never a change by itself, and a check skips it.",
		Args: append(httpArgs(),
			word("method", "The method.").or("GET"),
			anything("body", "What to send."),
			choice("body_format", "How a list or map is sent.", "raw", "json", "form-urlencoded"),
			Arg{
				Name: "status_code", Type: cty.List(cty.String), Default: value.Strings([]string{"200"}),
				Doc: "The statuses that count as success.",
			},
			flag("return_content", false, "Put the answer in content."),
			choice("follow_redirects", "Whether to follow redirects.", "all", "safe", "none")),
		Results: []string{"status", "url", "content", "json", "content_type", "location", "headers"},
		Plan: func(_ context.Context, c *Call) (Plan, error) {
			return Plan{Unpredictable: true, Act: func(ctx context.Context, result *Result) error { return callURI(ctx, c, result) }}, nil
		},
	}
}

func requestBody(a Args) (body string, headers map[string]string) {
	body, headers = a.String("body"), map[string]string{}
	switch a.String("body_format") {
	case "json":
		headers["Content-Type"] = "application/json"
	case "form-urlencoded":
		headers["Content-Type"] = "application/x-www-form-urlencoded"
		if value.IsMap(a["body"]) {
			form := url.Values{}
			for key, text := range a.StringMap("body") {
				form.Set(key, text)
			}
			body = form.Encode()
		}
	}
	for key, text := range a.StringMap("headers") {
		headers[http.CanonicalHeaderKey(key)] = text
	}
	return body, headers
}

func callURI(ctx context.Context, c *Call, result *Result) error {
	answer := source.Buffer{Limit: transport.MaxOutput}
	body, headers := requestBody(c.Args)
	result.Set("status", value.Int(-1))
	result.setText("url", c.Args.String("url"))
	response, err := c.request(ctx, strings.ToUpper(c.Args.String("method")), c.Args.String("url"), headers, body, &answer) //nolint:bodyclose // request has closed it.
	if answer.Err() != nil {
		return fmt.Errorf("%w. Use get_url", answer.Err())
	} else if err != nil {
		return err
	}
	received := map[string]any{}
	for key := range response.Header {
		received[strings.ToLower(key)] = response.Header.Get(key)
	}
	result.Set("status", value.Int(response.StatusCode))
	result.Set("headers", value.FromGo(received))
	result.setText("content_type", response.Header.Get("Content-Type"))
	result.setText("location", response.Header.Get("Location"))
	if c.Args.Bool("return_content") {
		result.setText("content", string(answer.Bytes()))
	}
	if strings.Contains(response.Header.Get("Content-Type"), "json") {
		if parsed, err := value.FromJSON(string(answer.Bytes())); err == nil {
			result.Set("json", parsed)
		}
	}
	if expected := c.Args.Strings("status_code"); !slices.Contains(expected, strconv.Itoa(response.StatusCode)) {
		result.Failed = true
		result.Msg = fmt.Sprintf("the status was %s, not %s", response.Status, strings.Join(expected, " or "))
	}
	return nil
}
