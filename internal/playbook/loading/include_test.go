package loading

import (
	"context"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/runner/runner/internal/playbook"
	"github.com/runner/runner/internal/source"
)

// load reads a playbook of one include, whose target has one step that is named by the file's text. The text "bad" is a mistake.
func load(ctx context.Context, announce func(*State, *playbook.Step)) (*playbook.Playbook, *playbook.Include, source.Problems) {
	s, files := &State{}, source.NewFiles(nil)
	play := &playbook.Play{Step: &playbook.Step{}}
	step := &playbook.Step{Kind: playbook.IncludeStep, Play: play, Task: &playbook.Task{}}
	book, problems := s.Load(ctx, files, "site", "", func() {
		s.Book.Plays = append(s.Book.Plays, play)
		s.Include(step, nil, Reader{
			Find: func(target string) (string, error) { return files.Find([]string{"."}, target) },
			Read: func(file string, into *playbook.Included) {
				text, _ := files.Text(file)
				into.Steps = []*playbook.Step{{Name: string(text)}}
				if string(text) == "bad" {
					s.Add(source.Errorf(source.Line(file, 1), "Bad", ""))
				}
			},
		})
		announce(s, step)
	})
	return book, step.Include, problems
}

func enter(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, name := range []string{"good", "bad"} {
		require.NoError(t, os.WriteFile(name, []byte(name), 0o644))
	}
}

func TestOnlyAMistakeInARequiredTargetRefusesThePlaybook(t *testing.T) {
	enter(t)
	_, include, problems := load(t.Context(), func(s *State, step *playbook.Step) {
		s.Foresee(step, func() []string { return []string{"bad", "absent", "good"} })
	})
	assert.Empty(t, problems)
	assert.Equal(t, []*playbook.Included{include.Loaded("good")}, include.Candidates)
	_, err := include.Load(t.Context(), "bad")
	assert.ErrorContains(t, err, "bad:1: Bad")

	_, _, problems = load(t.Context(), func(s *State, step *playbook.Step) { s.Require(step, "bad") })
	assert.ErrorContains(t, problems, "bad:1: Bad")
}

func TestATargetIsReadAgainOnlyIfItHasChanged(t *testing.T) {
	enter(t)
	book, include, _ := load(t.Context(), func(s *State, step *playbook.Step) { s.Require(step, "good") })
	same, err := include.Load(t.Context(), "good")
	require.NoError(t, err)
	assert.Same(t, include.Candidates[0], same)

	require.NoError(t, os.WriteFile("good", []byte("better"), 0o644))
	changed, err := include.Load(t.Context(), "good")
	require.NoError(t, err)
	assert.Equal(t, "better", changed.Steps[0].Name)
	assert.Equal(t, []*playbook.Included{changed}, book.ReadLater)
}

func TestEachLoadEndsWithItsOwnContext(t *testing.T) {
	enter(t)
	ctx, cancel := context.WithCancel(t.Context())
	_, include, problems := load(ctx, func(s *State, _ *playbook.Step) {
		cancel()
		assert.True(t, s.Stopped())
	})
	assert.ErrorIs(t, problems, context.Canceled)
	_, err := include.Load(ctx, "good")
	assert.ErrorIs(t, err, context.Canceled)
	_, err = include.Load(t.Context(), "good")
	assert.NoError(t, err)
}
