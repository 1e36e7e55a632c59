-- From version 1 to what the rest needs of version 2.
ALTER TABLE "fsm_machine_schema" ADD COLUMN revision INTEGER;
ALTER TABLE "fsm_machine" ADD COLUMN spec BIGINT;
ALTER TABLE "fsm_machine" ADD COLUMN history_spec BIGINT;
ALTER TABLE "fsm_machine" ADD COLUMN spec_version BIGINT;
ALTER TABLE "fsm_machine" ADD COLUMN active TEXT;
ALTER TABLE "fsm_machine" ADD COLUMN clocks TEXT;
ALTER TABLE "fsm_machine" ADD COLUMN max_history BIGINT;
ALTER TABLE "fsm_machine_history" ADD COLUMN note TEXT;
ALTER TABLE "fsm_machine_history" ADD COLUMN checkpoint TEXT;
CREATE TABLE "fsm_machine$specs" (spec BIGINT, description TEXT, upgraded BIGINT);
