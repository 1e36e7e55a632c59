
-- From version 2. The store gives the entries their visits when it is next opened.
DROP TRIGGER IF EXISTS "fsm_machine_added";
DROP TRIGGER IF EXISTS "fsm_machine_removed";
DROP TRIGGER IF EXISTS "fsm_machine$added";
DROP TRIGGER IF EXISTS "fsm_machine$moved";
DROP TRIGGER IF EXISTS "fsm_machine$removed";

-- Every statement with which an earlier fsmkit begins a change names this column, and so fails from here on.
ALTER TABLE "fsm_machine" RENAME COLUMN due_at TO wake_at;
UPDATE "fsm_machine" SET spec = NULL, history_spec = NULL, active = NULL WHERE spec_version <> version;
ALTER TABLE "fsm_machine" DROP COLUMN spec_version;
ALTER TABLE "fsm_machine" ADD COLUMN visits TEXT;
ALTER TABLE "fsm_machine" ADD COLUMN parent_id TEXT;
ALTER TABLE "fsm_machine" ADD COLUMN parent TEXT;
INSERT INTO "fsm_machine$index" (seq, term, state, namespace) SELECT seq, coalesce(spec, 0), '', namespace FROM "fsm_machine";
DELETE FROM "fsm_machine_counts";

ALTER TABLE "fsm_machine_schema" ADD COLUMN settings TEXT NOT NULL DEFAULT '{}';
ALTER TABLE "fsm_machine_schema" ADD COLUMN counted INTEGER NOT NULL DEFAULT 0;
ALTER TABLE "fsm_machine_schema" ADD COLUMN changes_from INTEGER NOT NULL DEFAULT 0;
UPDATE "fsm_machine_schema" SET version = 3, revision = 1, settings = json_object('converting', json('true'), 'specs', json((
	SELECT json_group_array(json_object('spec', spec, 'description', json(description), 'upgraded', json(iif(upgraded, 'true', 'false'))))
	FROM "fsm_machine$specs")));
DROP TABLE "fsm_machine$specs";
DROP TABLE IF EXISTS "fsm_machine$by_spec";
DROP TABLE IF EXISTS "fsm_machine$due";
