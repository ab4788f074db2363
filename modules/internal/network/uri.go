package network

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/schema"
	"github.com/runner/runner/internal/source"
	"github.com/runner/runner/internal/transport"
	"github.com/runner/runner/internal/value"
)

func uriModule() *module.Module {
	return &module.Module{
		Name:    "uri",
		Summary: "Makes an HTTP request. As in Ansible it is never a change by itself, and a check skips it.",
		Args: append(httpArgs(),
			module.Word("method", "The method.").WithDefault("GET"),
			module.Anything("body", "What to send."),
			module.Choice("body_format", "How a list or map is sent.", "raw", "json", "form-urlencoded"),
			module.Arg{
				Name: "status_code", Type: schema.ListOf(schema.String()), Default: value.Strings([]string{"200"}),
				Doc: "The statuses that count as success.",
			},
			module.Flag("return_content", false, "Put the answer in content."),
			module.Choice("follow_redirects", "Whether to follow redirects.", "all", "safe", "none")),
		Results: []string{"status", "url", "content", "json", "content_type", "location", "headers"},
		Plan: func(_ context.Context, c *module.Call) (module.Plan, error) {
			return module.Plan{Unpredictable: true, Act: func(ctx context.Context, result *module.Result) error { return callURI(ctx, c, result) }}, nil
		},
	}
}

func requestBody(a module.Args) (body string, headers map[string]string) {
	body, headers = a.String("body"), map[string]string{}
	switch a.String("body_format") {
	case "json":
		headers["Content-Type"] = "application/json"
	case "form-urlencoded":
		headers["Content-Type"] = "application/x-www-form-urlencoded"
		if a["body"].IsMap() {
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

func callURI(ctx context.Context, c *module.Call, result *module.Result) error {
	answer := source.Buffer{Limit: transport.MaxOutput}
	body, headers := requestBody(c.Args)
	result.Set("status", value.Int(-1))
	result.SetText("url", c.Args.String("url"))
	response, err := request(ctx, c, strings.ToUpper(c.Args.String("method")), c.Args.String("url"), headers, body, &answer) //nolint:bodyclose // request has closed it.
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
	result.SetText("content_type", response.Header.Get("Content-Type"))
	result.SetText("location", response.Header.Get("Location"))
	if c.Args.Bool("return_content") {
		result.SetText("content", string(answer.Bytes()))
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
