
-- From version 2. The store gives the entries their visits when it is next opened.
DROP FUNCTION IF EXISTS "fsm_machine_tally"() CASCADE;
DROP FUNCTION IF EXISTS "fsm_machine_clear"() CASCADE;

-- Every statement with which an earlier fsmkit begins a change names this column, and so fails from here on.
ALTER TABLE "fsm_machine" RENAME COLUMN due_at TO wake_at;
UPDATE "fsm_machine" SET spec = NULL, history_spec = NULL, active = NULL WHERE spec_version <> version;
-- This column stays, unused, if a view selects it.
DO $$ BEGIN
	ALTER TABLE "fsm_machine" DROP COLUMN spec_version;
EXCEPTION WHEN dependent_objects_still_exist THEN
END $$;
ALTER TABLE "fsm_machine" ADD COLUMN visits TEXT;
ALTER TABLE "fsm_machine" ADD COLUMN parent_id TEXT COLLATE "C";
ALTER TABLE "fsm_machine" ADD COLUMN parent TEXT;
INSERT INTO "fsm_machine$index" (seq, term, state, namespace) SELECT seq, coalesce(spec, 0), '', namespace FROM "fsm_machine";
DELETE FROM "fsm_machine_counts";

ALTER TABLE "fsm_machine_schema" ADD COLUMN settings TEXT NOT NULL DEFAULT '{}';
ALTER TABLE "fsm_machine_schema" ADD COLUMN counted BOOLEAN NOT NULL DEFAULT false;
ALTER TABLE "fsm_machine_schema" ADD COLUMN changes_from BIGINT NOT NULL DEFAULT 0;
UPDATE "fsm_machine_schema" SET version = 3, revision = 1, settings = json_build_object('converting', true, 'specs', (
	SELECT json_agg(json_build_object('spec', spec, 'description', description::json, 'upgraded', upgraded <> 0))
	FROM "fsm_machine$specs"))::text;
DROP TABLE "fsm_machine$specs";
DROP TABLE IF EXISTS "fsm_machine$by_spec";
DROP TABLE IF EXISTS "fsm_machine$due";
