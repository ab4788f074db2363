package lsp

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/runner/runner/cmd/runner/internal/editor"
	"github.com/runner/runner/internal/source"
)

func (s *server) cursor(at protocol.TextDocumentPositionParams) editor.Cursor {
	file := at.TextDocument.URI.FsPath()
	return editor.Cursor{File: file, Offset: offsetOf(s.workspace.Text(file), at.Position)}
}

func (s *server) Completion(_ context.Context, params *protocol.CompletionParams) (protocol.CompletionResult, error) {
	at := s.cursor(params.TextDocumentPositionParams)
	words, start := s.workspace.Complete(at)
	typed := protocol.Range{Start: positionOf(s.workspace.Text(at.File), start), End: params.Position}
	kinds := map[editor.Kind]protocol.CompletionItemKind{
		editor.Keyword: protocol.CompletionItemKindKeyword, editor.Module: protocol.CompletionItemKindModule,
		editor.Role: protocol.CompletionItemKindModule, editor.Argument: protocol.CompletionItemKindField,
		editor.Function: protocol.CompletionItemKindFunction, editor.Variable: protocol.CompletionItemKindVariable,
		editor.Choice: protocol.CompletionItemKindEnumMember,
	}
	items := protocol.CompletionItemSlice{}
	for _, word := range words {
		detail, _, _ := strings.Cut(word.Heading(), "\n")
		items = append(items, protocol.CompletionItem{
			Label: word.Name, Kind: kinds[word.Kind], Detail: protocol.NewOptional(detail), Documentation: protocol.String(word.Doc),
			TextEdit: &protocol.TextEdit{Range: typed, NewText: word.Name},
		})
	}
	return items, nil
}

func (s *server) Hover(_ context.Context, params *protocol.HoverParams) (*protocol.Hover, error) {
	text := s.workspace.Hover(s.cursor(params.TextDocumentPositionParams))
	if text == "" {
		return nil, nil
	}
	return &protocol.Hover{Contents: &protocol.MarkupContent{Kind: protocol.MarkupKindPlainText, Value: text}}, nil
}

func (s *server) Definition(_ context.Context, params *protocol.DefinitionParams) (protocol.DefinitionResult, error) {
	locations := protocol.LocationSlice{}
	for _, place := range s.workspace.Definitions(s.cursor(params.TextDocumentPositionParams)) {
		text := s.workspace.Text(place.File)
		file, err := onDisk(place.File, text)
		if err != nil {
			return nil, err
		}
		locations = append(locations, protocol.Location{URI: uri.File(file), Range: restOfLine(text, place)})
	}
	return locations, nil
}

// onDisk gives a built-in file a read-only copy in the user's cache, so that an editor can open it.
func onDisk(file, text string) (string, error) {
	name, isBuiltin := strings.CutPrefix(file, source.BuiltinPrefix)
	if !isBuiltin {
		return file, nil
	}
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	file = filepath.Join(cache, "runner", "builtin", fmt.Sprintf("%.6x", sha256.Sum256([]byte(text))), name)
	if _, err := os.Stat(file); err == nil {
		return file, nil
	}
	if err := os.MkdirAll(filepath.Dir(file), 0o755); err != nil {
		return "", err
	}
	return file, source.WriteFile(file, 0o444, func(w io.Writer) error {
		_, err := io.WriteString(w, text)
		return err
	})
}
