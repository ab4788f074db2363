package secret

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/runner/runner/internal/value"
)

func TestDeriveHidesWhatASearchWouldMissAndNoMore(t *testing.T) {
	text := value.String
	for name, c := range map[string]struct {
		result value.Value
		// shown is the result as it is printed, and inText is its text among other words.
		shown, inText string
	}{
		"joined":      {text("user=admin pass=hunter22"), `"user=admin pass=********"`, "user=admin pass=********"},
		"transformed": {text("HUNTER22"), `"********"`, "********"},
		"cut":         {text("hunt"), `"********"`, "********"},
		"one letter":  {text("h"), `"********"`, "h"},
		"its length":  {value.Int(8), `"********"`, "8"},
		"moved about": {value.List(text("admin"), text("hunter22")), `["admin","********"]`, `["admin","********"]`},
		"as a key":    {value.Object(map[string]value.Value{"HUNTER22": value.Bool(true)}), `{"********":true}`, `{"********":true}`},
		"compared":    {value.Bool(true), "true", "true"},
	} {
		var s Set
		result := s.Derive(c.result, text("admin"), s.Mark(text("hunter22")))
		assert.Equal(t, c.shown, s.HideValue(result).JSON(), name)
		assert.Equal(t, c.inText, s.Hide(result.Text()), name)
	}
}

func TestCountingAListWithASecretInItHidesNothing(t *testing.T) {
	var s Set
	assert.False(t, s.Derive(value.Int(1), value.List(s.Mark(value.String("hunter22")))).HasSecret())
}

func TestEachLineOfASecretIsHidden(t *testing.T) {
	var s Set
	s.Add("apiVersion: v1\nuser=admin\npass=\"Zq8\"\n")
	assert.Equal(t, "apiVersion: v1\n  ********\n[\"********\"]", s.Hide("apiVersion: v1\n  user=admin\n[\"pass=\\\"Zq8\\\"\"]"))
}

func TestASecretThatIsSplitIntoWordsIsHidden(t *testing.T) {
	var s Set
	s.Add("correct horse battery")
	assert.Equal(t, `["login","-p********","********","********","horse"]`,
		s.HideValue(value.Strings([]string{"login", "-pcorrect", "horse", "battery", "horse"})).JSON())
}

func TestAShortSecretIsHiddenInsideWordsIfItStandsOut(t *testing.T) {
	var s Set
	s.Add("Zq8x")
	s.Add("admin")
	assert.Equal(t, "-p******** administrator ********", s.Hide("-pZq8x administrator admin"))
}
