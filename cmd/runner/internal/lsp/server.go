// Package lsp is the language server: it speaks the protocol, and leaves every answer to package editor.
package lsp

import (
	"context"
	"encoding/json"
	"io"
	"os"
	"strings"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"

	"github.com/runner/runner/cmd/runner/internal/editor"
	"github.com/runner/runner/internal/source"
)

type server struct {
	protocol.UnimplementedServer
	workspace *editor.Workspace
	version   string
	// edited wakes the one goroutine that checks, and exit ends the server.
	edited chan struct{}
	exit   context.CancelFunc
}

// Serve answers one editor, until that says exit or goes away.
func Serve(ctx context.Context, stream io.ReadWriteCloser, workspace *editor.Workspace, version string) {
	ctx, exit := context.WithCancel(ctx)
	defer exit()
	s := &server{workspace: workspace, version: version, edited: make(chan struct{}, 1), exit: exit}
	// The library's own NewServer handles messages side by side, so a question could overtake the edit before it.
	conn := jsonrpc2.NewConn(jsonrpc2.NewStream(stream), jsonrpc2.WithCodec(codec{}))
	conn.Go(ctx, protocol.ServerHandler(s, jsonrpc2.MethodNotFoundHandler))
	go s.publishDiagnostics(ctx, protocol.ClientDispatcher(conn))
	select {
	case <-ctx.Done():
	case <-conn.Done():
	}
}

type codec struct{}

func (codec) Marshal(v any) ([]byte, error)      { return protocol.Marshal(v) }
func (codec) Unmarshal(data []byte, v any) error { return protocol.Unmarshal(data, v) }

// options is the editor's initializationOptions. Its paths start at the workspace's root.
type options struct {
	Inventory, RolesPath        []string
	Playbook, VaultPasswordFile string
}

func (s *server) Initialize(_ context.Context, params *protocol.InitializeParams) (*protocol.InitializeResult, error) {
	var given options
	// An editor may well send an empty table as [].
	if text := string(params.InitializationOptions); strings.HasPrefix(text, "{") {
		if err := json.Unmarshal([]byte(text), &given); err != nil {
			return nil, jsonrpc2.NewError(jsonrpc2.InvalidParams, "initializationOptions: "+err.Error())
		}
	}
	root, _ := os.Getwd()
	if folders, _ := params.WorkspaceFolders.Get(); len(folders) > 0 {
		root = folders[0].URI.FsPath()
	}
	absolute := func(names ...string) (paths []string) {
		for _, name := range names {
			if name != "" {
				paths = append(paths, source.Join(root, name))
			}
		}
		return paths
	}
	s.workspace.Settings = editor.Settings{
		Inventories: absolute(given.Inventory...), RolesPath: absolute(given.RolesPath...),
		VaultPasswordFiles: absolute(given.VaultPasswordFile), Playbook: strings.Join(absolute(given.Playbook), ""),
	}
	return &protocol.InitializeResult{
		ServerInfo: protocol.ServerInfo{Name: "runner", Version: protocol.NewOptional(s.version)},
		Capabilities: protocol.ServerCapabilities{
			TextDocumentSync: &protocol.TextDocumentSyncOptions{
				OpenClose: new(true), Change: new(protocol.TextDocumentSyncKindFull), Save: protocol.Boolean(true),
			},
			CompletionProvider: &protocol.CompletionOptions{TriggerCharacters: []string{"."}},
			HoverProvider:      protocol.Boolean(true), DefinitionProvider: protocol.Boolean(true),
		},
	}, nil
}

func (*server) Initialized(context.Context, *protocol.InitializedParams) error { return nil }
func (*server) Shutdown(context.Context) error                                 { return nil }
func (s *server) Exit(context.Context) error                                   { s.exit(); return nil }

func (s *server) DidOpen(_ context.Context, params *protocol.DidOpenTextDocumentParams) error {
	s.workspace.Open(params.TextDocument.URI.FsPath(), params.TextDocument.Text)
	return s.checkSoon()
}

func (s *server) DidChange(_ context.Context, params *protocol.DidChangeTextDocumentParams) error {
	for _, change := range params.ContentChanges {
		if whole, ok := change.(*protocol.TextDocumentContentChangeWholeDocument); ok {
			s.workspace.Open(params.TextDocument.URI.FsPath(), whole.Text)
		}
	}
	return s.checkSoon()
}

func (s *server) DidSave(context.Context, *protocol.DidSaveTextDocumentParams) error {
	s.workspace.Saved()
	return s.checkSoon()
}

func (s *server) DidClose(_ context.Context, params *protocol.DidCloseTextDocumentParams) error {
	s.workspace.Close(params.TextDocument.URI.FsPath())
	return s.checkSoon()
}
