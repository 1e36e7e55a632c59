package sqlstore

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// A bulkStatement is run for many rows of values at once. SQLite runs it once for each,
// which costs no round trip. PostgreSQL is sent an array for each parameter.
type bulkStatement int

const (
	lockEntries bulkStatement = iota
	tryLockEntries
	insertEntries
	readRequests
	clearIndex

	// From here on they are writes that can wait for the end of an operation, and that do
	// not depend on one another.

	insertRecord
	insertRequest
	deleteIndexRow
	insertIndexRow
	deleteDue
	setDue
	fileUnderNoSpec
	// updateEntry is followed by one variant for each set of column groups.
	updateEntry

	// These two come last, because they have to see the records that have just been added.

	dropOldRecords = updateEntry + allGroups + 1
	startHistory   = dropOldRecords + 1

	bulkCount = startHistory + 1
)

// SQLite rewrites the indexes on every column that an update names, changed or not. So
// an update names these groups of columns only if they have changed.
const (
	stateGroup bulkStatement = 1 << iota
	dueGroup
	otherGroup
	allGroups = stateGroup | dueGroup | otherGroup
)

// latestCheckpoint is the latest version, up to :version, that a history can start from.
const latestCheckpoint = `(SELECT max(c.version) FROM {_history} AS c
	WHERE c.seq = :seq AND c.version <= :version AND (c.checkpoint IS NOT NULL OR c.event IS NULL))`

// The texts name their parameters, whose values come in the order of first appearance.
// <from> and <using> are where PostgreSQL's arrays go.
var bulkStatements = map[bulkStatement]string{
	lockEntries:    `SELECT ` + columns + ` FROM {} WHERE namespace = :namespace AND id = :id <bounded> <lock>`,
	tryLockEntries: `SELECT ` + columns + ` FROM {} WHERE namespace = :namespace AND id = :id <bounded> <shortwait> <trylock>`,
	insertEntries: `INSERT INTO {} (version, value, updated_at, spec_version, state, deadlines, due_at, clocks,
			finished_at, expires_at, spec, history_spec, active, namespace, id, retention, evictable, max_history, created_at)
		<row>:version, :value, :updated_at, :spec_version, :state, :deadlines, :due_at, :clocks,
			:finished_at, :expires_at, :spec, :history_spec, :active, :namespace, :id, :retention, :evictable, :max_history, :updated_at</row>
		<bounded> <shortwait> ON CONFLICT (namespace, id) DO NOTHING RETURNING seq, namespace, id`,
	readRequests: `SELECT seq, id, event, args FROM {$requests} WHERE seq = :seq AND id = :id`,
	clearIndex:   `DELETE FROM {$index} AS t <using> WHERE t.seq = :seq`,

	insertRecord:   `INSERT INTO {_history} (seq, version, at, event, args, note, checkpoint) <row>:seq, :version, :at, :event, :args, :note, :checkpoint</row>`,
	dropOldRecords: `DELETE FROM {_history} AS t <using> WHERE t.seq = :seq AND t.version < ` + latestCheckpoint,
	startHistory: `UPDATE {_history} AS t SET event = NULL, args = coalesce(t.checkpoint, t.args), checkpoint = NULL <from>
		WHERE t.seq = :seq AND t.version = ` + latestCheckpoint,
	insertRequest:   `INSERT INTO {$requests} (seq, id, event, args) <row>:seq, :id, :event, :args</row>`,
	deleteIndexRow:  `DELETE FROM {$index} AS t <using> WHERE t.seq = :seq AND t.term = :term AND t.state = :state`,
	insertIndexRow:  `INSERT INTO {$index} (seq, term, state, namespace) <row>:seq, :term, :state, :namespace</row> ON CONFLICT DO NOTHING`,
	deleteDue:       `DELETE FROM {$due} AS t <using> WHERE t.seq = :seq AND t.clock = :clock`,
	setDue:          `INSERT INTO {$due} (seq, clock, at) <row>:seq, :clock, :at</row> ON CONFLICT (seq, clock) DO UPDATE SET at = excluded.at`,
	fileUnderNoSpec: `INSERT INTO {$by_spec} (spec, seq) <row>0, :seq</row> ON CONFLICT DO NOTHING`,
}

// text returns st's SQL. An update's values are those of row.values, and then the seq.
func (st bulkStatement) text() string {
	if text, ok := bulkStatements[st]; ok {
		return text
	}
	text, groups := `UPDATE {} AS t SET version = :version, value = :value, updated_at = :updated_at, spec_version = :spec_version`, st-updateEntry
	if groups&stateGroup != 0 {
		text += `, state = :state`
	}
	if groups&dueGroup != 0 {
		text += `, deadlines = :deadlines, due_at = :due_at, clocks = :clocks`
	}
	if groups&otherGroup != 0 {
		text += `, finished_at = :finished_at, expires_at = :expires_at, spec = :spec, history_spec = :history_spec, active = :active`
	}
	return text + ` <from> WHERE t.seq = :seq`
}

var (
	parameter      = regexp.MustCompile(`:(\w+)`)
	textParameters = strings.Fields("namespace id state value deadlines active clocks event args note checkpoint")
)

func parameterType(name string) string {
	switch {
	case slices.Contains(textParameters, name):
		return "text"
	case name == "evictable":
		return "boolean"
	default:
		return "bigint"
	}
}

// bulkSQL returns st for one row of values, or for arrays, with its parameters numbered
// after the first before. It also returns how many it has.
func (d *database) bulkSQL(st bulkStatement, kind sessionKind, arrays bool, before int) (string, int) {
	var names, lists []string
	text := parameter.ReplaceAllStringFunc(d.expand(st.text(), kind), func(name string) string {
		name = name[1:]
		if !slices.Contains(names, name) {
			names = append(names, name)
			lists = append(lists, fmt.Sprintf("$%d::text::%s[]", before+len(names), parameterType(name)))
		}
		switch number := before + slices.Index(names, name) + 1; {
		case arrays:
			return "u." + name
		case d.embedded:
			return fmt.Sprint("?", number)
		default:
			return fmt.Sprintf("$%d::%s", number, parameterType(name))
		}
	})
	if !arrays {
		return strings.NewReplacer("<from>", "", "<using>", "").Replace(text), len(names)
	}
	source := fmt.Sprintf("unnest(%s) AS u(%s)", strings.Join(lists, ", "), strings.Join(names, ", "))
	if strings.HasPrefix(text, "SELECT") {
		return "SELECT found.* FROM " + source + ", LATERAL (" + text + " OFFSET 0) AS found", len(names)
	}
	return strings.NewReplacer("<from>", "FROM "+source, "<using>", "USING "+source).Replace(text), len(names)
}

// A shape names the SQL for some bulk statements together.
type shape struct {
	// used and arrays have a bit for each statement.
	used, arrays uint32
	kind         sessionKind
}

// shapeSQL returns one statement that runs all those of a shape.
func (d *database) shapeSQL(sh shape) string {
	d.shapesMu.Lock()
	defer d.shapesMu.Unlock()
	if text, ok := d.shapes[sh]; ok {
		return text
	}
	var parts []string
	var text string
	parameters := 0
	for st := range bulkCount {
		if sh.used&(1<<st) == 0 {
			continue
		}
		if text != "" {
			parts = append(parts, fmt.Sprintf("w%d AS (%s)", len(parts), text))
		}
		var n int
		text, n = d.bulkSQL(st, sh.kind, sh.arrays&(1<<st) != 0, parameters)
		parameters += n
	}
	if len(parts) > 0 {
		text = "WITH " + strings.Join(parts, ", ") + " " + text
	}
	d.shapes[sh] = text
	return text
}

// with returns sh with st added, and args with its parameters for rows.
func (sh shape) with(st bulkStatement, rows [][]any, args []any) (shape, []any) {
	if sh.used |= 1 << st; len(rows) == 1 {
		return sh, append(args, rows[0]...)
	}
	sh.arrays |= 1 << st
	var array []byte
	for column := range rows[0] {
		array = append(array[:0], '{')
		for _, row := range rows {
			array = append(appendElement(array, row[column]), ',')
		}
		array[len(array)-1] = '}'
		args = append(args, string(array))
	}
	return sh, args
}

// appendElement writes a value of an array in the text form that every driver can send.
func appendElement(array []byte, value any) []byte {
	switch value := value.(type) {
	case int64:
		return strconv.AppendInt(array, value, 10)
	case bool:
		return strconv.AppendBool(array, value)
	case string:
		array = append(array, '"')
		for i := range len(value) {
			if value[i] == '"' || value[i] == '\\' {
				array = append(array, '\\')
			}
			array = append(array, value[i])
		}
		return append(array, '"')
	default:
		return append(array, "NULL"...)
	}
}

// forRows runs st now for each of rows. each reads what it returns, or is nil.
func (c *session) forRows(ctx context.Context, st bulkStatement, rows [][]any, each func(scanner) error) error {
	if len(rows) == 0 {
		return nil
	}
	if !c.db.embedded {
		sh, args := shape{kind: c.kind}.with(st, rows, nil)
		return c.send(ctx, nil, c.db.shapeSQL(sh), each, args)
	}
	stmt, text := c.stmt(ctx, c.db.preparedBulk[st]), c.db.shapeSQL(shape{used: 1 << st})
	for _, row := range rows {
		if err := c.send(ctx, stmt, text, each, row); err != nil {
			return err
		}
	}
	return nil
}

// write has st run for one row of values before the operation ends.
func (c *session) write(st bulkStatement, values ...any) {
	c.wrote = true
	c.pending[st] = append(c.pending[st], values)
}

// flush runs the writes that are waiting. On PostgreSQL that mostly takes one round trip.
func (c *session) flush(ctx context.Context) error {
	defer clear(c.pending[:])
	for _, together := range [][2]bulkStatement{{clearIndex, insertRecord}, {insertRecord, dropOldRecords}, {dropOldRecords, bulkCount}} {
		sh, args := shape{kind: c.kind}, []any(nil)
		for st := together[0]; st < together[1]; st++ {
			if rows := c.pending[st]; len(rows) > 0 && !c.db.embedded {
				sh, args = sh.with(st, rows, args)
			} else if err := c.forRows(ctx, st, rows, nil); err != nil {
				return err
			}
		}
		if sh.used == 0 {
			continue
		}
		if err := c.send(ctx, nil, c.db.shapeSQL(sh), nil, args); err != nil {
			return err
		}
	}
	return nil
}
