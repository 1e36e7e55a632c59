package sqlstore

import (
	"strings"
	"testing"
)

func TestDefaultTable(t *testing.T) {
	for machine, want := range map[string]string{
		"task":                  "fsm_task",
		"TCP connection":        "fsm_tcp_connection",
		`x"; DROP TABLE y`:      "fsm_x_drop_table_y",
		"Prévu":                 "fsm_pr_vu",
		strings.Repeat("a", 99): "fsm_" + strings.Repeat("a", 36),
	} {
		var options Options
		if err := options.complete(machine); err != nil || options.Table != want {
			t.Errorf("the table of %q is %q (%v), want %q", machine, options.Table, err, want)
		}
	}
}
