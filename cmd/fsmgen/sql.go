package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/fsmkit/fsmkit/fsm/store/storeimpl/ddl"
	"github.com/fsmkit/fsmkit/internal/compiler/model"
)

// sqlFrame has goose send the script as it is, since a trigger has semicolons inside it. To other tools those lines are comments.
const sqlFrame = `-- The tables of an fsmkit store at version %d, from fsmgen sql. Run this in one transaction.

-- +goose Up
-- +goose StatementBegin
%s-- +goose StatementEnd
`

func sqlCommand() *cobra.Command {
	var dialect, table string
	var from int
	cmd := &cobra.Command{
		Use:   "sql --dialect postgres|sqlite [--table NAME] [--from VERSION] SPEC",
		Short: "Print the SQL that makes or migrates the tables of a machine's store",
		Args:  arguments(cobra.ExactArgs(1)),
		RunE: func(cmd *cobra.Command, paths []string) error {
			if dialect != "postgres" && dialect != "sqlite" {
				return misuse(cmd, errors.New("--dialect must be postgres or sqlite"))
			}
			machines, err := loadValid(cmd, paths)
			if err != nil {
				return err
			}
			name := (*model.Handle)(machines[0]).Machine().Text
			script, err := ddl.Script(dialect, name, table, from)
			if err != nil {
				return misuse(cmd, err)
			}
			_, err = fmt.Fprintf(cmd.OutOrStdout(), sqlFrame, ddl.Version, script)
			return err
		},
		DisableFlagsInUseLine: true,
	}
	cmd.Flags().StringVar(&dialect, "dialect", "", "the database: postgres or sqlite")
	cmd.Flags().StringVar(&table, "table", "", "the main table's name, as in sqlstore.Options.Table (default: fsm_ and the machine's name)")
	cmd.Flags().IntVar(&from, "from", 0, "migrate tables that are at this version, in place of making new ones")
	return cmd
}
