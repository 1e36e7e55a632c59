package fsmimpl

import (
	"database/sql"
	"database/sql/driver"
	"encoding/json"
	"reflect"

	"github.com/fsmkit/fsmkit/fsm/internal/codec"
)

// ColumnValue returns a history's record or the held events for a database column:
// their JSON as text, or NULL if they are zero.
func ColumnValue(v json.Marshaler) (driver.Value, error) {
	if reflect.ValueOf(v).IsZero() {
		return nil, nil
	}
	text, err := v.MarshalJSON()
	return string(text), err
}

// ScanColumn sets v to what ColumnValue returned, or on an error leaves it alone. Empty text
// and JSON's null are as NULL.
func ScanColumn(v json.Unmarshaler, src any) error {
	var column sql.NullString
	if err := column.Scan(src); err != nil {
		return err
	}
	if column.String == "" || codec.IsNull([]byte(column.String)) {
		reflect.ValueOf(v).Elem().SetZero()
		return nil
	}
	return v.UnmarshalJSON([]byte(column.String))
}
