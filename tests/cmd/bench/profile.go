package main

import (
	"encoding/json"
	"fmt"
	"strings"
)

// profile is the event of --profile. The host's share is the floor that no work on runner's side can lower.
type profile struct {
	Event   string
	Run     shares
	Slowest []shares
}

type shares struct {
	Task    string
	Seconds float64
	Host    float64 `json:"host_seconds"`
	Login   float64 `json:"login_seconds"`
}

func profileIn(output string) (p profile) {
	for line := range strings.Lines(output) {
		if json.Unmarshal([]byte(line), &p) == nil && p.Event == "profile" {
			return p
		}
		p = profile{}
	}
	return p
}

func (s shares) String() string {
	return fmt.Sprintf("%.0f%% the host's work, %.0f%% logging in", 100*s.Host/s.Seconds, 100*s.Login/s.Seconds)
}
