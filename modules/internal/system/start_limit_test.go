package system

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestShortStartLimit(t *testing.T) {
	for interval, want := range map[string]bool{
		"10s": true, "500ms": true, "1min": true, "1min 30s": false, "1d": false, "infinity": false, "0": false, "": false,
	} {
		u := unit{properties: parseProperties("StartLimitIntervalUSec=" + interval)}
		assert.Equal(t, want, u.hasShortStartLimit(), interval)
	}
}

func TestHitStartLimit(t *testing.T) {
	before := unit{properties: parseProperties("InvocationID=old")}
	for shown, want := range map[string]bool{
		"ActiveState=failed\nResult=start-limit-hit\nInvocationID=new": true,
		"ActiveState=failed\nResult=exit-code\nInvocationID=old":       true,
		"ActiveState=failed\nResult=exit-code\nInvocationID=new":       false,
		"ActiveState=inactive\nResult=success\nInvocationID=old":       false,
	} {
		assert.Equal(t, want, unit{properties: parseProperties(shown)}.hitStartLimit(before), shown)
	}
}
