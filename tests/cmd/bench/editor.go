package main

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/uri"
)

type object = map[string]any

// editor times the language server on a file of a project. The cursor is just after the first place where the file has a text.
func (b *bench) editor(project, dir, file, text string, options object) {
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	document := object{"uri": uri.File(filepath.Join(dir, file))}
	server, checked := b.startEditor(ctx, dir)
	defer server.Close()
	var answer json.RawMessage
	must(server.Call(ctx, "initialize", object{"capabilities": object{}, "initializationOptions": options}, &answer))

	content := string(must(os.ReadFile(filepath.Join(dir, file))))
	untilChecked := func(method string, params object) time.Duration {
		start := time.Now()
		check(server.Notify(ctx, method, params))
		for {
			select {
			case published := <-checked:
				if published == document["uri"] {
					return time.Since(start)
				}
			case <-ctx.Done():
				check(ctx.Err())
			}
		}
	}
	opened := untilChecked("textDocument/didOpen", object{"textDocument": object{"uri": document["uri"], "text": content}})
	changed := median(3, func() time.Duration {
		content += "\n"
		return untilChecked("textDocument/didChange", object{"textDocument": document, "contentChanges": []object{{"text": content}}})
	})
	b.row("editor, "+project+": open, until its problems show", opened, "", "", "", "")
	b.row("the same, a change", changed, "", "", "", "")

	lines := strings.Split(content[:strings.Index(content, text)+len(text)], "\n")
	cursor := object{"textDocument": document, "position": object{"line": len(lines) - 1, "character": len(lines[len(lines)-1])}}
	ask := func(method string) time.Duration {
		start := time.Now()
		must(server.Call(ctx, "textDocument/"+method, cursor, &answer))
		if method == "completion" && !strings.Contains(string(answer), "inventory_hostname") {
			check(errors.New("the editor has offered no variables in " + file))
		}
		return time.Since(start)
	}
	b.row("the same, the first completion", ask("completion"), "", "", "", "")
	for _, method := range []string{"completion", "hover"} {
		took := median(5, func() time.Duration { return ask(method) })
		b.row("the same, a later "+method, took, "", "", "", verdict(took < 100*time.Millisecond, "under 100ms"))
	}
}

// startEditor also returns the files whose problems the server publishes. The server ends with ctx.
func (b *bench) startEditor(ctx context.Context, dir string) (jsonrpc2.Conn, <-chan uri.URI) {
	cmd := exec.CommandContext(ctx, b.runner, "lsp")
	cmd.Dir = dir
	cmd.Env = b.env
	pipes := struct {
		io.WriteCloser
		io.Reader
	}{must(cmd.StdinPipe()), must(cmd.StdoutPipe())}
	check(cmd.Start())
	context.AfterFunc(ctx, func() { _ = cmd.Wait() })
	const mostFiles = 10_000
	checked := make(chan uri.URI, mostFiles)
	server := jsonrpc2.NewConn(jsonrpc2.NewStream(pipes))
	server.Go(ctx, func(_ context.Context, request *jsonrpc2.Request) (any, error) {
		var params struct{ URI uri.URI }
		err := json.Unmarshal(request.Params(), &params)
		checked <- params.URI
		return nil, err
	})
	return server, checked
}
