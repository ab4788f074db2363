package plugins

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/runner/runner/internal/ansible/content"
	"github.com/runner/runner/internal/lang/python"
	"github.com/runner/runner/internal/value"
)

// TimeoutVariable may give the time for which a plug-in may be silent, in place of the two below.
const TimeoutVariable = "RUNNER_PLUGIN_TIMEOUT"

const (
	// quickPatience is for loading a plug-in, and for those that only compute. slowPatience is for those that may ask a server.
	quickPatience = time.Minute
	slowPatience  = 10 * time.Minute
)

// call is one use of a plug-in. All of it happens on the caller's goroutine, so it may evaluate the caller's variables.
type call struct {
	*plugin
	// onHost answers the questions that only an action may ask.
	onHost func(question string, body value.Value) (value.Value, error)

	// lazies and failures are what Python knows by their numbers.
	lazies   []value.Lazy
	failures []error
	// inputs is what Python has been told besides the arguments.
	inputs   []value.Value
	warnings []string
	// verdict is an error that counts even if the plug-in catches it.
	verdict error
}

// exception is how a plug-in has failed.
type exception struct {
	Message string `json:"message"`
	// Place is the last line of the user's code that it passed, or "".
	Place     string `json:"place"`
	Undefined bool   `json:"undefined"`
	// Failure is the number of the error of ours that caused it.
	Failure *int `json:"failure"`
}

func patienceFor(operation string) (time.Duration, error) {
	given := os.Getenv(TimeoutVariable)
	onlyComputes := operation == "find" || operation == string(content.Filter) || operation == string(content.Test)
	if given == "" && onlyComputes {
		return quickPatience, nil
	}
	if given == "" {
		return slowPatience, nil
	}
	patience, err := value.String(given).ToDuration()
	if err != nil || patience <= 0 {
		return 0, fmt.Errorf("%s is %q, and must be a time such as 90s", TimeoutVariable, given)
	}
	if operation == "find" {
		// Python may have to start first.
		return max(patience, quickPatience), nil
	}
	return patience, nil
}

// run has Python do the plug-in's work, and passes on its warnings.
func (c *call) run(ctx context.Context, body map[string]value.Value) (value.Value, error) {
	result, err := c.exchange(ctx, string(c.kind), body)
	for _, warning := range c.warnings {
		c.python.warn(fmt.Sprintf("A warning from %s", c.plugin), warning)
	}
	return result, err
}

func (c *call) exchange(ctx context.Context, operation string, body map[string]value.Value) (value.Value, error) {
	if c.python.isForbidden() {
		return value.Null(), value.ErrUnknown
	}
	if hung, ok := c.python.hung.Load(c.String()); ok {
		return value.Null(), hung.(error)
	}
	patience, err := patienceFor(operation)
	if err != nil {
		return value.Null(), err
	}
	body["kind"] = value.String(string(c.kind))
	body["name"] = value.String(c.name)
	encoded, err := c.marshal(value.Object(body))
	if err != nil {
		return value.Null(), err
	}
	talk, err := c.python.open()
	if err != nil {
		return value.Null(), fmt.Errorf("%s needs Python: %w", c.plugin, err)
	}
	talk.send(request{Operation: operation, Places: c.python.placesForPython(), Body: encoded})
	last, err := c.converse(ctx, talk, patience)
	talk.end(err != nil)
	if err != nil {
		return value.Null(), err
	}
	return c.outcome(last)
}

// converse answers Python's questions, and returns its last reply. The time that an answer takes is not the plug-in's.
func (c *call) converse(ctx context.Context, talk *conversation, patience time.Duration) (reply, error) {
	for {
		select {
		case next := <-talk.replies:
			if next.Question == "" {
				return next, nil
			}
			talk.send(c.respond(next))
		case <-talk.ended:
			return reply{}, fmt.Errorf("%s did not finish: %w", c.plugin, talk.why)
		case <-ctx.Done():
			return reply{}, c.stopped(context.Cause(ctx))
		case <-time.After(patience):
			err := fmt.Errorf("%s has not answered for %s. If it needs longer, set %s", c.plugin, patience, TimeoutVariable)
			c.python.hung.Store(c.String(), err)
			return reply{}, err
		}
	}
}

// stopped warns too, since the task reports only that its time is up.
func (c *call) stopped(cause error) error {
	if !errors.Is(cause, context.Canceled) {
		c.python.warn("A plug-in was stopped", fmt.Sprintf("The time ran out while %s was running.", c.plugin))
	}
	return fmt.Errorf("%s was stopped: %w", c.plugin, cause)
}

func (c *call) outcome(last reply) (value.Value, error) {
	c.warnings = last.Warnings
	failed := last.Error
	switch {
	case c.verdict != nil:
		return value.Null(), c.verdict
	case failed == nil:
		result, err := c.unmarshal(last.Body)
		return c.python.Secrets.Recognize(result), err
	case failed.Failure != nil:
		return value.Null(), c.failures[*failed.Failure]
	case failed.Undefined:
		return value.Null(), &value.Undefined{Message: fmt.Sprintf("%s, in %s", failed.Message, c.plugin)}
	case c.file != "" && strings.HasPrefix(failed.Place, c.file+" "):
		return value.Null(), fmt.Errorf("the %s %s failed at %s: %s", c.noun(), c.name, failed.Place, failed.Message)
	case failed.Place != "":
		return value.Null(), fmt.Errorf("%s failed at %s: %s", c.plugin, failed.Place, failed.Message)
	}
	return value.Null(), fmt.Errorf("%s failed: %s", c.plugin, failed.Message)
}

func (c *call) respond(question reply) request {
	var response request
	answer, err := c.answer(question)
	if err == nil {
		response.Body, err = c.marshal(answer)
	}
	if errors.Is(err, value.ErrUnknown) || errors.Is(err, errors.ErrUnsupported) {
		c.verdict = cmp.Or(c.verdict, err)
	}
	if err != nil {
		response.Failure = []byte(c.failure(err).JSON())
	}
	return response
}

func (c *call) answer(question reply) (value.Value, error) {
	body, err := c.unmarshal(question.Body)
	if err != nil {
		return value.Null(), err
	}
	switch question.Question {
	case "keys":
		return value.Strings(keysOf(c.lazyAt(body.Field("map")))), nil
	case "get":
		return c.entry(c.lazyAt(body.Field("map")), body.Field("key").AsString()), nil
	case "decrypt":
		return c.decrypt(body.Field("text").AsString())
	}
	return c.onHost(question.Question, body)
}

func (c *call) lazyAt(number value.Value) value.Lazy { return c.lazies[int(number.AsFloat())] }

// keysOf leaves out the magic variables that are listed though this run lacks them, such as ansible_limit.
func keysOf(lazy value.Lazy) []string {
	definitions, ok := lazy.(interface{ Definition(string) *value.Node })
	if !ok {
		return lazy.Keys()
	}
	return slices.DeleteFunc(slices.Clone(lazy.Keys()), func(name string) bool {
		if definitions.Definition(name) != nil {
			return false
		}
		_, err := lazy.Get(name)
		return value.IsUnset(err, name)
	})
}

// entry is a list with the entry in it, which is empty if there is none.
func (c *call) entry(from value.Lazy, key string) value.Value {
	found, err := from.Get(key)
	switch {
	case value.IsUnset(err, key):
		return value.List()
	case value.IsUndefined(err) && !slices.Contains(from.Keys(), key):
		return value.List()
	case err != nil:
		found = python.Fail(err)
	}
	if found.HasSecret() {
		c.inputs = append(c.inputs, found)
	}
	return value.List(found)
}

// decrypt takes a vault for a secret as a whole and, if it is a file of variables, value by value.
func (c *call) decrypt(envelope string) (value.Value, error) {
	plain, err := c.python.Decrypt([]byte(envelope))
	if err != nil {
		return value.Null(), err
	}
	text := c.python.Secrets.Mark(value.String(string(plain)))
	c.inputs = append(c.inputs, text)
	if node, problems := value.ParseYAML("", plain); problems.Err() == nil && node.Form == value.MapForm {
		c.python.Secrets.AddValue(node.Raw())
	}
	return text, nil
}
