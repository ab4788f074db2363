package lab

import (
	"encoding/json"
	"fmt"
	"net"
)

// monitor gives QEMU one command of its monitor, and waits until that is done. Those that succeed print nothing.
func (g *Guest) monitor(command string) error {
	conn, err := net.Dial("unix", g.file("qmp"))
	if err != nil {
		return err
	}
	defer conn.Close()
	if _, err := fmt.Fprintf(conn, `{"execute": "qmp_capabilities"}
{"execute": "human-monitor-command", "id": "ours", "arguments": {"command-line": %q}}`, command); err != nil {
		return err
	}
	for replies := json.NewDecoder(conn); ; {
		var reply struct {
			ID            string
			Return, Error json.RawMessage
		}
		if err := replies.Decode(&reply); err != nil {
			return fmt.Errorf("%s on %s: %w", command, g.Name, err)
		}
		if reply.ID == "ours" && string(reply.Return) == `""` {
			return nil
		} else if reply.ID == "ours" {
			return fmt.Errorf("%s on %s: %s%s", command, g.Name, reply.Return, reply.Error)
		}
	}
}
