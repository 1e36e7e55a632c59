-- From version 1 to what the rest needs of version 2.
ALTER TABLE "fsm_machine_schema" ADD COLUMN revision INTEGER;
ALTER TABLE "fsm_machine" ADD COLUMN spec INTEGER;
ALTER TABLE "fsm_machine" ADD COLUMN history_spec INTEGER;
ALTER TABLE "fsm_machine" ADD COLUMN spec_version INTEGER;
ALTER TABLE "fsm_machine" ADD COLUMN active TEXT;
ALTER TABLE "fsm_machine" ADD COLUMN clocks TEXT;
ALTER TABLE "fsm_machine" ADD COLUMN max_history INTEGER;
ALTER TABLE "fsm_machine_history" ADD COLUMN note TEXT;
ALTER TABLE "fsm_machine_history" ADD COLUMN checkpoint TEXT;
CREATE TABLE "fsm_machine$specs" (spec INTEGER, description TEXT, upgraded INTEGER);
