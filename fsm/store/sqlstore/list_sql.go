package sqlstore

import (
	"fmt"
	"strings"

	"github.com/fsmkit/fsmkit/fsm/store/internal/engine"
	"github.com/fsmkit/fsmkit/fsm/store/internal/request"
)

// A selection is a query in the terms of the tables.
type selection struct {
	allNamespaces bool
	namespace     string
	// states is nil for all.
	states      []string
	now, before engine.Micros
	// terms, if set, are those of the index rows to go by, and states then names leaves.
	terms []int64
	// specs are those whose index rows and active leaves can be trusted.
	specs []int64
	// split names the states whose entries have to be decoded to be counted.
	split []string
}

// A builder collects the parameters of a statement that is put together for one query.
type builder struct {
	args []any
}

func (b *builder) bind(value any) string {
	b.args = append(b.args, value)
	return fmt.Sprint("$", len(b.args))
}

// list returns a table called name, whose one column is called value.
func (b *builder) list(name, items string) string {
	return `<list>` + b.bind(items) + `</list> AS ` + name + `<values>`
}

// in gives each item a parameter, so that the planner can tell a rare one from a common one.
func (b *builder) in(items []string) string {
	parameters := make([]string, len(items))
	for i, item := range items {
		parameters[i] = b.bind(item)
	}
	return `(` + strings.Join(parameters, `, `) + `)`
}

func (b *builder) inNumbers(items []int64) string {
	return `(SELECT CAST(value AS BIGINT) FROM ` + b.list("items", jsonText(items)) + `)`
}

// filters returns the conditions on the main table that no index serves.
func (b *builder) filters(sel *selection) []string {
	filters := []string{`(expires_at IS NULL OR expires_at > ` + b.bind(int64(sel.now)) + `)`}
	if sel.before != engine.Never {
		filters = append(filters, `updated_at < `+b.bind(int64(sel.before)))
	}
	return filters
}

// A walk reads a page of seqs from an index whose last two columns are column and seq.
type walk struct {
	table, index  string
	column, value string
	conditions    []string
}

// sql returns the query for w from the seq in from.
func (w walk) sql(d *database, page request.Page, from, limit string) string {
	onward, backward, order := ">=", "<=", ""
	if page.Newest {
		onward, backward, order = "<=", ">=", " DESC"
	}
	table, start, by := w.table, `seq `+onward+` `+from, `seq`+order
	switch {
	case w.column == "":
	case d.embedded:
		if start = w.column + ` = ` + w.value + ` AND ` + start; w.index != "" {
			table += ` INDEXED BY ` + w.index
		}
	default:
		// Given "x = 1 ORDER BY seq", the planner may walk the primary key and filter. As a
		// range, only the index on (x, seq) has the order.
		start = fmt.Sprintf(`(%[1]s, seq) %[3]s (%[2]s, %[5]s) AND %[1]s %[4]s %[2]s`, w.column, w.value, onward, backward, from)
		by = w.column + order + `, ` + by
	}
	return `SELECT seq FROM ` + table + ` WHERE ` + strings.Join(append([]string{start}, w.conditions...), ` AND `) + ` ORDER BY ` + by + ` LIMIT ` + limit
}

// listSQL returns the query for size rows that include the next that sel selects. It takes
// a page from each part of an index and keeps the first of them all, in one statement, so
// that an entry that moves meanwhile is seen once.
func (d *database) listSQL(sel *selection, page request.Page, size int) (string, []any) {
	b := new(builder)
	from, order := page.Low, ""
	if page.Newest {
		from, order = page.High, " DESC"
	}
	start, limit := `CAST(`+b.bind(from)+` AS BIGINT)`, b.bind(size)
	each := func(w walk, lists ...string) string {
		return `SELECT page.value AS seq FROM ` + strings.Join(append(lists, `<each>`+w.sql(d, page, start, limit)+`</each>`), `, `)
	}
	var namespace string
	if !sel.allNamespaces {
		namespace = `CAST(` + b.bind(sel.namespace) + ` AS TEXT)`
	}
	var seqs string
	switch w := (walk{table: `{}`, column: `state`, value: `states.value`}); {
	case sel.terms != nil:
		w.table, w.index, w.conditions = `{$index}`, `{$index_all}`, []string{`term = CAST(terms.value AS BIGINT)`}
		others := walk{table: `{$by_spec} AS b`, column: `spec`, value: `CAST(others.value AS BIGINT)`}
		if namespace != "" {
			w.index, w.conditions = `{$index_by_namespace}`, append(w.conditions, `namespace = `+namespace)
			// In this form PostgreSQL's planner neither makes a join of it nor expects few rows to pass.
			others.conditions = []string{`(SELECT e.namespace = ` + namespace + ` FROM {} AS e WHERE e.seq = b.seq)`}
		}
		seqs = each(w, b.list("terms", jsonText(sel.terms)), b.list("states", jsonText(sel.states))) + ` UNION ` +
			each(others, `<list>(SELECT <gather>(spec) FROM (
				SELECT spec FROM {$specs} WHERE spec NOT IN `+b.inNumbers(sel.specs)+` UNION SELECT 0
			) AS known)</list> AS others<values>`)
	case sel.states != nil:
		if w.index, w.conditions = `{_by_state}`, b.filters(sel); namespace != "" {
			w.index, w.conditions = `{_by_namespace_state}`, append(w.conditions, `namespace = `+namespace)
		}
		seqs = each(w, b.list("states", jsonText(sel.states)))
	default:
		if w = (walk{table: `{}`, conditions: b.filters(sel)}); namespace != "" {
			w.index, w.column, w.value = `{_by_namespace}`, `namespace`, namespace
		}
		seqs = w.sql(d, page, start, limit)
	}
	return d.expand(`SELECT `+columns+` FROM {} WHERE seq <among>(SELECT seq FROM (`+seqs+`) AS found ORDER BY seq`+order+` LIMIT `+limit+`)</among> ORDER BY seq`+order, alone), b.args
}

// countSQL returns the query for how many entries that sel selects have each state and
// active leaves. Those for which the columns cannot be trusted come with their values.
func (d *database) countSQL(sel *selection) (string, []any) {
	b := new(builder)
	active, value := `CAST(NULL AS TEXT)`, `CAST(NULL AS TEXT)`
	if sel.specs != nil {
		active, value = `active`, `CASE WHEN `+specOf("")+` NOT IN `+b.inNumbers(sel.specs)+` THEN e.value END`
	} else if sel.split != nil {
		value = `CASE WHEN state IN ` + b.in(sel.split) + ` THEN e.value END`
	}
	table, index, conditions := `{} AS e`, `{_by_state}`, b.filters(sel)
	if !sel.allNamespaces {
		index, conditions = `{_by_namespace_state}`, append(conditions, `namespace = `+b.bind(sel.namespace))
	}
	if sel.states != nil {
		if conditions = append(conditions, `state IN `+b.in(sel.states)); d.embedded {
			table += ` INDEXED BY ` + index
		}
	}
	return d.expand(`SELECT state, `+active+`, `+value+`, count(*) FROM `+table+` WHERE `+strings.Join(conditions, ` AND `)+` GROUP BY 1, 2, 3`, alone), b.args
}
