
-- Whoever may use the main table may use the others, which its trigger writes to, and the settings.
DO $$
DECLARE
	allowed RECORD;
BEGIN
	FOR allowed IN
		SELECT CASE grantee WHEN 0 THEN 'PUBLIC' ELSE grantee::regrole::text END AS grantee,
			bool_or(privilege_type IN ('INSERT', 'UPDATE', 'DELETE', 'TRUNCATE')) AS writes
		FROM pg_class, aclexplode(coalesce(relacl, acldefault('r', relowner)))
		WHERE oid = '"fsm_machine"'::regclass AND privilege_type NOT IN ('REFERENCES', 'TRIGGER') GROUP BY 1
	LOOP
		EXECUTE format('GRANT %s ON "fsm_machine_schema", "fsm_machine$index", "fsm_machine$requests", "fsm_machine$waiting", "fsm_machine$changes" TO %s',
			CASE WHEN allowed.writes THEN 'SELECT, INSERT, UPDATE, DELETE' ELSE 'SELECT' END, allowed.grantee);
	END LOOP;
END $$;
