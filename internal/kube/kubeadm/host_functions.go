package kubeadm

import (
	"encoding/json"

	"github.com/runner/runner/internal/lang/funcs"
	"github.com/runner/runner/internal/value"
)

// UnfitFunction is Candidate.Unfit as the role calls it: kubeadm_unfit(host).
func UnfitFunction() value.Func {
	return hostFunction(func(c Candidate) (value.Value, error) {
		reasons, err := c.Unfit()
		return value.Strings(reasons), err
	})
}

// EndpointFunction is Leaver.IsEndpoint as the role calls it: kubeadm_is_endpoint(host).
func EndpointFunction() value.Func {
	return hostFunction(func(l Leaver) (value.Value, error) { return value.Bool(l.IsEndpoint()), nil })
}

// hostFunction makes a function of one map, which has the fields of T.
func hostFunction[T any](decide func(T) (value.Value, error)) value.Func {
	return funcs.Define("host", func(a funcs.Args) (value.Value, error) {
		var host T
		if err := json.Unmarshal([]byte(a.Map("host").JSON()), &host); err != nil {
			return value.Null(), err
		}
		return decide(host)
	})
}
