
-- A hash of each indexed value for each active leaf state, and the spec that wrote them.
CREATE TABLE "fsm_machine$index" (
	seq INTEGER NOT NULL,
	term INTEGER NOT NULL,
	state TEXT NOT NULL,
	namespace TEXT NOT NULL,
	PRIMARY KEY (seq, term, state)
) STRICT, WITHOUT ROWID;
CREATE INDEX "fsm_machine$index_all" ON "fsm_machine$index" (term, state, seq);
CREATE INDEX "fsm_machine$index_by_namespace" ON "fsm_machine$index" (term, namespace, state, seq);

-- The IDs of the requests that each entry has accepted.
CREATE TABLE "fsm_machine$requests" (
	seq INTEGER NOT NULL,
	id TEXT NOT NULL,
	event TEXT NOT NULL,
	args TEXT NOT NULL,
	PRIMARY KEY (seq, id)
) STRICT, WITHOUT ROWID;
