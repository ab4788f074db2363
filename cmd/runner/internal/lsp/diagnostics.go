package lsp

import (
	"context"
	"strings"
	"time"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/runner/runner/internal/concurrent/pause"
	"github.com/runner/runner/internal/source"
)

// typingPause is how long edits are collected before one check follows them all.
const typingPause = 200 * time.Millisecond

func (s *server) checkSoon() error {
	select {
	case s.edited <- struct{}{}:
	default:
	}
	return nil
}

// publishDiagnostics checks after each edit, and tells of every file that is open, has problems, or has just lost them.
func (s *server) publishDiagnostics(ctx context.Context, client protocol.Client) {
	var before map[string]source.Problems
	for {
		select {
		case <-ctx.Done():
			return
		case <-s.edited:
		}
		if pause.For(ctx, typingPause) != nil {
			return
		}
		files, now := s.workspace.Opened(), s.workspace.Check(ctx)
		if files == nil || len(s.edited) > 0 {
			continue // it is out of date already
		}
		for _, withProblems := range []map[string]source.Problems{before, now} {
			for file := range withProblems {
				files[file] = s.workspace.Text(file)
			}
		}
		for file, text := range files {
			_ = client.PublishDiagnostics(ctx, &protocol.PublishDiagnosticsParams{URI: uri.File(file), Diagnostics: diagnostics(text, now[file])})
		}
		before = now
	}
}

func diagnostics(text string, problems source.Problems) []protocol.Diagnostic {
	all := []protocol.Diagnostic{}
	for _, p := range problems {
		severity := protocol.DiagnosticSeverityError
		if p.Warning {
			severity = protocol.DiagnosticSeverityWarning
		}
		all = append(all, protocol.Diagnostic{
			Range: restOfLine(text, p.Where), Severity: severity, Source: protocol.NewOptional("runner"),
			Message: protocol.String(strings.TrimSuffix(p.Summary+". "+p.Detail, ". ")),
		})
	}
	return all
}
