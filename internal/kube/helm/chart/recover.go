package chart

import (
	"encoding/base64"
	"encoding/json"
	"maps"
	"strings"

	"github.com/runner/runner/internal/kube"
)

// randomText returns a draw that is a random text, and owes nothing to the chart's values, as a password's hash does.
func (d Draws) randomText(key string) (text string, isRandom bool) {
	const shortest = 4
	function, _, _ := strings.Cut(key, " ")
	isRandom = strings.HasPrefix(function, "rand") || function == "shuffle" || function == "uuidv4" || function == "genPrivateKey"
	err := json.Unmarshal(d[key], &text)
	return text, isRandom && err == nil && len(text) >= shortest
}

// Recovered returns the draws that Helm must have had when it rendered theirs. It finds
// the random texts that are a whole field of ours, plain or in base64, and takes that field's text from theirs.
func (d Draws) Recovered(ours, theirs []*kube.Object) Draws {
	counterparts, texts := map[string]*kube.Object{}, map[string]string{}
	for _, o := range theirs {
		counterparts[kube.RefOf(o).Identity()] = o
	}
	for _, o := range ours {
		if other := counterparts[kube.RefOf(o).Identity()]; other != nil {
			pairTexts(o.Object, other.Object, texts)
		}
	}
	recovered := maps.Clone(d)
	for key := range d {
		text, isRandom := d.randomText(key)
		if earlier := counterpartOf(text, texts); isRandom && earlier != "" {
			recovered[key], _ = json.Marshal(earlier)
		}
	}
	return recovered
}

// counterpartOf looks through up to two layers of base64: a chart may encode a text, and then put it into a Secret.
func counterpartOf(text string, texts map[string]string) string {
	for layers := range 3 {
		found, exists := texts[text]
		if !exists {
			text = base64.StdEncoding.EncodeToString([]byte(text))
			continue
		}
		for range layers {
			plain, _ := base64.StdEncoding.DecodeString(found)
			found = string(plain)
		}
		if strings.ToValidUTF8(found, "") == found {
			return found
		}
	}
	return ""
}

// pairTexts notes, for each text of ours, another that theirs has in its place.
func pairTexts(ours, theirs any, texts map[string]string) {
	for key, inner := range kube.MapAt(ours) {
		pairTexts(inner, kube.At(theirs, key), texts)
	}
	items, others := kube.ListAt(ours), kube.ListAt(theirs)
	for i := 0; i < len(items) && len(items) == len(others); i++ {
		pairTexts(items[i], others[i], texts)
	}
	if text, other := kube.TextAt(ours), kube.TextAt(theirs); text != "" && other != "" && text != other {
		texts[text] = other
	}
}

// Without returns the draws but for the random texts that went into a password, so that the next render makes another.
func (d Draws) Without(password string) Draws {
	kept := maps.Clone(d)
	encoded := base64.StdEncoding.EncodeToString([]byte(password))
	for key := range d {
		text, isRandom := d.randomText(key)
		isEncoded := text == encoded || password == base64.StdEncoding.EncodeToString([]byte(text))
		if isRandom && (isEncoded || strings.Contains(password, text)) {
			delete(kept, key)
		}
	}
	return kept
}
