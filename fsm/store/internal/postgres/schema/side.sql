
-- A hash of each indexed value for each active leaf state, and the spec that wrote them.
CREATE TABLE "fsm_machine$index" (
	seq BIGINT NOT NULL,
	term BIGINT NOT NULL,
	state TEXT COLLATE "C" NOT NULL,
	namespace TEXT COLLATE "C" NOT NULL,
	PRIMARY KEY (seq, term, state)
);
CREATE INDEX "fsm_machine$index_all" ON "fsm_machine$index" (term, state, seq);
CREATE INDEX "fsm_machine$index_by_namespace" ON "fsm_machine$index" (term, namespace, state, seq);

-- The IDs of the requests that each entry has accepted.
CREATE TABLE "fsm_machine$requests" (
	seq BIGINT NOT NULL,
	id TEXT COLLATE "C" NOT NULL,
	event TEXT NOT NULL,
	args TEXT NOT NULL,
	PRIMARY KEY (seq, id)
);
