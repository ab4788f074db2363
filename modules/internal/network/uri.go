package network

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"mime"
	"net/http"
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
			"status", "url", "redirected", "content", "json", "content_type", "location", "headers", "cookies", "cookies_string", "elapsed", "path",
		},
		Check: func(c *module.Call) error { return cmp.Or(c.Args.AtMostOne("body", "src"), fileplan.CheckSource(c)) },
		Plan: func(ctx context.Context, c *module.Call) (plan module.Plan, err error) {
			if plan.Msg, err = fileplan.Guarded(ctx, c); plan.Msg != "" || err != nil {
				plan.SetText("stdout", plan.Msg)
				return plan, err
			}
			plan.Changed, plan.Unpredictable = c.Args.Has("dest"), true
			plan.Act = func(ctx context.Context, result *module.Result) error {
				result.Changed = false
				return callURI(ctx, c, result)
			}
			return plan, nil
		},
	}
}

// answerBody keeps what a result can hold in memory, and all of it in a file if there is one.
type answerBody struct {
	start bytes.Buffer
	file  io.Writer
	size  int64
}

func (b *answerBody) Write(p []byte) (int, error) {
	if b.size += int64(len(p)); b.size <= transport.MaxOutput {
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
	result.Set("status", value.Int(-1))
	result.SetText("url", c.Args.String("url"))
	request := web.Request{Method: strings.ToUpper(c.Args.String("method")), URL: c.Args.String("url")}
	if err := setBody(ctx, c, &request); err != nil {
		return err
	}
	var body answerBody
	var stored io.ReaderAt
	if c.Args.Has("dest") {
		file, err := fileplan.Spool()
		if err != nil {
			return err
		}
		defer file.Close()
		body.file, stored = file, file
	}
	start, expected := time.Now(), strings.Fields(strings.Join(c.Args.Strings("status_code"), " "))
	response, err := web.Do(ctx, c, request, &body)
	result.Set("elapsed", value.Int(int(time.Since(start).Seconds())))
	unexpected := "Status code was %d and not [" + strings.Join(expected, ", ") + "]: "
	if c.Ansible && c.Args.Bool("return_content") {
		result.SetText("content", "")
	}
	if err != nil && response.Code == 0 && slices.Contains(expected, "-1") && !transport.IsUnreachable(err) && ctx.Err() == nil {
		result.Msg = err.Error()
		return nil
	} else if err != nil && c.Ansible && response.Code == 0 {
		return fmt.Errorf(unexpected+"Request failed: %w", -1, err)
	} else if err != nil {
		return err
	}
	describeResponse(c.Args, result, response, &body)
	result.Msg = c.Wording("", response.Message())
	if !slices.Contains(expected, strconv.Itoa(response.Code)) {
		result.Failed, result.Msg = true, c.Wording(fmt.Sprintf("the status was %s, not %s", response.Status, strings.Join(expected, " or ")),
			fmt.Sprintf(unexpected, response.Code)+result.Msg)
	} else if stored != nil && response.Code != http.StatusNotModified {
		dest, err := fileplan.Locate(ctx, c, c.Args.String("dest"), true)
		if err == nil {
			dest.Path, err = save(ctx, c, result, dest, response, io.NewSectionReader(stored, 0, body.size))
		}
		result.SetText("path", dest.Path)
		return err
	}
	return nil
}

func describeResponse(a module.Args, result *module.Result, response web.Response, body *answerBody) {
	own := map[string]value.Value{
		"status": value.Int(response.Code), "url": value.String(response.URL.Redacted()), "elapsed": result.Values["elapsed"],
		"redirected": value.Bool(response.Redirected),
	}
	headers, cookies, pairs := map[string]value.Value{}, map[string]value.Value{}, []string(nil)
	result.SetText("content_type", "")
	result.SetText("location", "")
	for name, texts := range response.Header {
		headers[strings.ToLower(name)] = value.String(strings.Join(texts, ", "))
		// A server must not be able to set the keys by which a result is judged.
		key := strings.ReplaceAll(strings.ToLower(name), "-", "_")
		reserved := []string{"changed", "failed", "skipped", "msg", "json", "content", "results"}
		if !slices.Contains(reserved, key) && !strings.HasPrefix(key, "ansible") {
			result.Set(key, headers[strings.ToLower(name)])
		}
	}
	for _, cookie := range response.Cookies {
		cookies[cookie.Name] = value.String(cookie.Value)
	}
	for _, name := range slices.Sorted(maps.Keys(cookies)) {
		pairs = append(pairs, name+"="+cookies[name].AsString())
	}
	own["headers"], own["cookies"] = value.Object(headers), value.Object(cookies)
	own["cookies_string"] = value.String(strings.Join(pairs, "; "))
	if location, err := response.URL.Parse(response.Header.Get("Location")); err == nil && response.Header.Get("Location") != "" {
		own["location"] = value.String(location.Redacted())
	}
	result.SetAll(own)
	if body.size > transport.MaxOutput {
		return
	}
	kind, parameters, _ := mime.ParseMediaType(response.Header.Get("Content-Type"))
	text, err := fileplan.Decode(body.start.String(), parameters["charset"])
	if err != nil {
		text = body.start.String()
	}
	if a.Bool("return_content") {
		result.SetText("content", text)
	}
	if strings.Contains(kind, "json") || strings.HasSuffix(kind, "/javascript") {
		if parsed, err := value.FromJSON(text); err == nil {
			result.Set("json", parsed)
		}
	}
}
