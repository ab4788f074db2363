package network

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"mime"
	"net/http"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/runner/runner/internal/host/transport"
	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/module/fileplan"
	"github.com/runner/runner/internal/value"
	"github.com/runner/runner/modules/internal/web"
)

func uriModule() *module.Module {
	statuses := module.CommaList("status_code", "The statuses that count as success; -1 stands for no answer.")
	statuses.Default = value.Strings([]string{"200"})
	return &module.Module{
		Name: "uri",
		Summary: "Makes an HTTP request. As in Ansible it is no change unless it writes dest, and a check skips it. " +
			"Each header of the answer is also a key of the result, as content_type is.",
		Args: slices.Concat(web.Args(), []module.Arg{
			module.Word("method", "The method.").WithDefault("GET"),
			module.Anything("body", "What to send."),
			module.Choice("body_format", "How a list or map is sent.", "raw", "json", "form-urlencoded", "form-multipart"),
			module.Path("src", "A file to send instead, looked for in files/."),
			module.Flag("remote_src", false, "src, and the files of a multipart form, are on the host."),
			statuses,
			module.Flag("return_content", false, "Put the answer in content."),
			module.Path("dest", "A file or folder on the host to save the answer to."),
			module.Choice("follow_redirects", "Whether to follow redirects; safe does for GET and HEAD only.",
				"safe", "all", "none", "urllib2", "yes", "no", "true", "false"),
			module.Flag("force", false, "Ask caches for a fresh answer."),
			module.Path("unix_socket", "A socket on the host to connect to instead."),
			module.Path("creates", "Do nothing if this path exists.").OrEmpty(),
			module.Path("removes", "Do nothing unless this path exists.").OrEmpty(),
		}, fileplan.AttributeArgs()),
		Results: []string{
			"status", "url", "redirected", "content", "json", "content_type", "location", "headers", "cookies", "cookies_string",
			"elapsed", "path", "body",
		},
		Check: func(c *module.Call) error { return cmp.Or(c.Args.AtMostOne("body", "src"), fileplan.CheckSource(c)) },
		Plan:  planURI,
	}
}

func planURI(ctx context.Context, c *module.Call) (plan module.Plan, err error) {
	plan.Msg, err = fileplan.Guarded(ctx, c)
	if plan.Msg != "" || err != nil {
		plan.SetText("stdout", plan.Msg)
		return plan, err
	}
	plan.Changed = c.Args.Has("dest")
	plan.Unpredictable = true
	plan.Act = func(ctx context.Context, result *module.Result) error {
		result.Changed = false
		return callURI(ctx, c, result)
	}
	return plan, nil
}

// answerBody keeps what a result can hold in memory, and all of it in a file if there is one.
type answerBody struct {
	start bytes.Buffer
	file  *os.File
	size  int64
}

func (b *answerBody) Write(p []byte) (int, error) {
	b.size += int64(len(p))
	if b.size <= transport.MaxOutput {
		b.start.Write(p)
	} else if b.file == nil {
		return 0, fmt.Errorf("the answer is over the limit of %d MiB. Give dest, or use get_url", transport.MaxOutput>>20)
	}
	if b.file != nil {
		return b.file.Write(p)
	}
	return len(p), nil
}

func callURI(ctx context.Context, c *module.Call, result *module.Result) error {
	result.Set("status", value.Int(noAnswer))
	result.SetText("url", c.Args.String("url"))
	if c.Args.Bool("return_content") {
		result.SetText("content", "")
	}
	request := web.Request{Method: strings.ToUpper(c.Args.String("method")), URL: c.Args.String("url")}
	if err := setBody(ctx, c, &request); err != nil {
		return err
	}
	var body answerBody
	if c.Args.Has("dest") {
		spool, err := fileplan.Spool()
		if err != nil {
			return err
		}
		defer spool.Close()
		body.file = spool
	}
	start := time.Now()
	response, err := web.Do(ctx, c, request, &body)
	result.Set("elapsed", value.Int(int(time.Since(start).Seconds())))
	if err != nil && response.Code == 0 && ctx.Err() == nil && wasTried(err) {
		judge(c.Args, result, noAnswer, "Request failed: "+err.Error())
		return nil
	}
	if err != nil {
		return err
	}
	describeResponse(c.Args, result, response, &body)
	judge(c.Args, result, response.Code, response.Message())
	addErrorBody(result, response.Code, body.start.String())
	if result.Failed || body.file == nil || response.Code == http.StatusNotModified {
		return nil
	}
	saved, err := save(ctx, c, result, response, body.file)
	result.SetText("path", saved)
	return err
}

// addErrorBody does as Ansible, which leaves the text of an expected error in body unless it has read it for another key.
func addErrorBody(result *module.Result, status int, text string) {
	isExpectedError := !result.Failed && status >= http.StatusMultipleChoices
	if isExpectedError && result.Values["content"].IsNull() && result.Values["json"].IsNull() {
		result.SetText("body", text)
	}
}

// noAnswer is the status of a request that the server has not answered.
const noAnswer = -1

// wasTried reports whether an error tells of the server, and not of the way to the host or of what runner can do.
func wasTried(err error) bool {
	untried := errors.Is(err, transport.ErrNoForwarding) || errors.Is(err, transport.ErrNotTried) || errors.Is(err, errors.ErrUnsupported)
	return !untried && !transport.IsUnreachable(err) && !errors.Is(err, transport.ErrBecome)
}

// judge fails the result unless the task expects the status.
func judge(a module.Args, result *module.Result, status int, message string) {
	expected := strings.Fields(strings.Join(a.Strings("status_code"), " "))
	result.Msg = message
	if !slices.Contains(expected, strconv.Itoa(status)) {
		result.Failed = true
		result.Msg = fmt.Sprintf("Status code was %d and not [%s]: %s", status, strings.Join(expected, ", "), message)
	}
}

func describeResponse(a module.Args, result *module.Result, response web.Response, body *answerBody) {
	describeHeaders(result, response)
	describeCookies(result, response.Cookies)
	result.Set("status", value.Int(response.Code))
	result.SetText("url", response.URL.Redacted())
	result.Set("redirected", value.Bool(response.Redirected))
	if body.size <= transport.MaxOutput {
		describeBody(a, result, response.Header.Get("Content-Type"), body.start.String())
	}
}

func describeHeaders(result *module.Result, response web.Response) {
	// A server must not be able to set the keys by which a result is judged.
	reserved := []string{"changed", "failed", "skipped", "msg", "json", "content", "results", "elapsed"}
	headers := map[string]value.Value{}
	result.SetText("content_type", "")
	result.SetText("location", "")
	for name, texts := range response.Header {
		name = strings.ToLower(name)
		headers[name] = value.String(strings.Join(texts, ", "))
		key := strings.ReplaceAll(name, "-", "_")
		if !slices.Contains(reserved, key) && !strings.HasPrefix(key, "ansible") {
			result.Set(key, headers[name])
		}
	}
	result.Set("headers", value.Object(headers))
	given := response.Header.Get("Location")
	if location, err := response.URL.Parse(given); err == nil && given != "" {
		result.SetText("location", location.Redacted())
	}
}

func describeCookies(result *module.Result, received []*http.Cookie) {
	cookies := map[string]value.Value{}
	for _, cookie := range received {
		cookies[cookie.Name] = value.String(cookie.Value)
	}
	var pairs []string
	for _, name := range slices.Sorted(maps.Keys(cookies)) {
		pairs = append(pairs, name+"="+cookies[name].AsString())
	}
	result.Set("cookies", value.Object(cookies))
	result.SetText("cookies_string", strings.Join(pairs, "; "))
}

func describeBody(a module.Args, result *module.Result, contentType, body string) {
	kind, parameters, _ := mime.ParseMediaType(contentType)
	text, err := fileplan.Decode(body, parameters["charset"])
	if err != nil {
		text = body
	}
	if a.Bool("return_content") {
		result.SetText("content", text)
	}
	if !strings.Contains(kind, "json") && !strings.HasSuffix(kind, "/javascript") {
		return
	}
	if parsed, err := value.FromJSON(text); err == nil {
		result.Set("json", parsed)
	}
}
