BEGIN TRANSACTION;
CREATE TABLE activations (
	pointer TEXT NOT NULL, 
	version BIGINT NOT NULL, 
	body BLOB NOT NULL, 
	PRIMARY KEY (pointer, version)
);
CREATE TABLE approvals (
	id TEXT NOT NULL, 
	code TEXT NOT NULL, 
	digest TEXT NOT NULL, 
	expires FLOAT NOT NULL, 
	status TEXT NOT NULL, 
	settled_by TEXT, 
	redeemed_as TEXT, 
	body BLOB NOT NULL, 
	PRIMARY KEY (id)
);
CREATE TABLE changes (
	epoch BIGINT NOT NULL, 
	kind TEXT NOT NULL, 
	subject TEXT NOT NULL, 
	at FLOAT NOT NULL, 
	body BLOB NOT NULL, 
	PRIMARY KEY (epoch)
);
CREATE TABLE colony_checkpoints (
	workspace TEXT NOT NULL, 
	name TEXT NOT NULL, 
	seq BIGINT NOT NULL, 
	rules INTEGER NOT NULL, 
	body BLOB NOT NULL, 
	PRIMARY KEY (workspace, name)
);
CREATE TABLE colony_events (
	workspace TEXT NOT NULL, 
	seq BIGINT NOT NULL, 
	position INTEGER NOT NULL, 
	at DOUBLE NOT NULL, 
	kind TEXT NOT NULL, 
	"by" TEXT NOT NULL, 
	agent TEXT, 
	region TEXT, 
	type TEXT, 
	value DOUBLE, 
	detail TEXT, 
	PRIMARY KEY (workspace, seq, position)
);
CREATE TABLE colony_facts (
	workspace TEXT NOT NULL, 
	seq BIGINT NOT NULL, 
	batch TEXT NOT NULL, 
	at DOUBLE NOT NULL, 
	body BLOB NOT NULL, 
	PRIMARY KEY (workspace, seq)
);
CREATE TABLE colony_history (
	workspace TEXT NOT NULL, 
	agent TEXT NOT NULL, 
	capability TEXT NOT NULL, 
	second BIGINT NOT NULL, 
	weight DOUBLE NOT NULL, 
	trust DOUBLE NOT NULL, 
	PRIMARY KEY (workspace, agent, capability, second)
);
CREATE TABLE comparisons (
	decision TEXT NOT NULL, 
	state TEXT NOT NULL, 
	workload TEXT NOT NULL, 
	owner TEXT NOT NULL, 
	differs INTEGER NOT NULL, 
	body BLOB NOT NULL, 
	PRIMARY KEY (decision)
);
CREATE TABLE content (
	decision TEXT NOT NULL, 
	kind TEXT NOT NULL, 
	principal TEXT NOT NULL, 
	end_user TEXT, 
	thread TEXT, 
	keep_until FLOAT, 
	body BLOB NOT NULL, 
	PRIMARY KEY (decision, kind)
);
INSERT INTO "content" VALUES('6641622fbf2ce01d772e','held','operator',NULL,NULL,4.95249609927663135512e+09,X'83A772657175657374AE726566756E64206F726465722031A573686F776EAE726566756E64206F726465722031A77061796C6F6164C4377B2261736B223A7B7D2C227061757365223A6E756C6C2C226F726967696E223A223636343136323266626632636530316437373265227D');
INSERT INTO "content" VALUES('6641622fbf2ce01d772e','turn','operator',NULL,NULL,NULL,X'726566756E64206F726465722031');
INSERT INTO "content" VALUES('6641622fd366a52a2a50','result:6641622fd1a0b8bdc29c','operator',NULL,NULL,1.79898249935743308062e+09,X'85A6737461747573A9636F6D706C65746564A474657874A9526566756E6465642EA86465636973696F6EDC0016B43636343136323266643336366135326132613530CB41DACE3E78D5E22EB03264366662313434373764316533333394A86F70657261746F72A86F70657261746F72C090C0A762696C6C696E67A6726F7574656497A76365727461696EAD617574686F7269746174697665CB3FF0000000000000C2CB0000000000000000C2C29193A762696C6C696E67CB3FF0000000000000A8617070726F76616C9197A8617070726F76616C91A762696C6C696E6790CB0000000000000000B43636343136323266626632636530316437373265CB0000000000000000C29193A9696E74756974696F6E91A762696C6C696E67A86469726563746564A468696768A3616E7992A7616C6C6F77656491AF6163636573733A617070726F76616C91B46E6F2D726F7574696E672D726561736F6E696E67C0C0C0C0B43636343136323266626632636530316437373265C0C0A575736167659500000000C2A4636F737400');
INSERT INTO "content" VALUES('6641622fdf39d6a58034','held','operator',NULL,'held',4.9524960994045715331e+09,X'83A772657175657374B1726566756E64206F726465722037373331A573686F776EB1726566756E64206F726465722037373331A77061796C6F6164C4377B2261736B223A7B7D2C227061757365223A6E756C6C2C226F726967696E223A223636343136323266646633396436613538303334227D');
INSERT INTO "content" VALUES('6641622fd366a52a2a50','request','operator',NULL,NULL,NULL,X'726566756E64206F726465722031');
INSERT INTO "content" VALUES('6641622fd366a52a2a50','reply','operator',NULL,NULL,NULL,X'526566756E6465642E');
INSERT INTO "content" VALUES('6641622fdf39d6a58034','turn','operator',NULL,'held',NULL,X'726566756E64206F726465722037373331');
INSERT INTO "content" VALUES('6641622fe5ac4a8ac284','turn','operator',NULL,NULL,4.95249609941879653926e+09,X'7265737461727420746865207765622073657276657220706C65617365');
INSERT INTO "content" VALUES('6641622feb9075de489b','turn','operator',NULL,'standing',NULL,X'2F7573652073657276657273');
CREATE TABLE decisions (
	id TEXT NOT NULL, 
	principal TEXT NOT NULL, 
	end_user TEXT, 
	thread TEXT, 
	mission TEXT, 
	disposition TEXT NOT NULL, 
	private INTEGER NOT NULL, 
	carried INTEGER NOT NULL, 
	fingerprint BLOB NOT NULL, 
	by_legacy INTEGER NOT NULL, 
	body BLOB NOT NULL, 
	PRIMARY KEY (id)
);
CREATE TABLE "deferred" (
	decision TEXT NOT NULL, 
	due FLOAT NOT NULL, 
	gives_up FLOAT NOT NULL, 
	PRIMARY KEY (decision)
);
CREATE TABLE documents (
	id TEXT NOT NULL, 
	body BLOB NOT NULL, 
	PRIMARY KEY (id)
);
CREATE TABLE epochs (
	one INTEGER NOT NULL, 
	epoch BIGINT NOT NULL, 
	PRIMARY KEY (one)
);
INSERT INTO "epochs" VALUES(1,0);
CREATE TABLE leases (
	job TEXT NOT NULL, 
	until FLOAT NOT NULL, 
	PRIMARY KEY (job)
);
CREATE TABLE marker_notes (
	id TEXT NOT NULL, 
	decision TEXT, 
	expires DOUBLE NOT NULL, 
	private INTEGER NOT NULL, 
	payload BLOB NOT NULL, 
	PRIMARY KEY (id)
);
CREATE TABLE outcomes (
	decision TEXT NOT NULL, 
	kind TEXT NOT NULL, 
	at FLOAT NOT NULL, 
	body BLOB NOT NULL, 
	PRIMARY KEY (decision, kind, at)
);
CREATE TABLE places (
	mark BLOB NOT NULL, 
	"key" TEXT NOT NULL, 
	latest TEXT, 
	head BLOB, 
	asked INTEGER, 
	orders BLOB, 
	held TEXT, 
	PRIMARY KEY (mark)
)
 WITHOUT ROWID

;
CREATE TABLE proposals (
	id TEXT NOT NULL, 
	pointer TEXT NOT NULL, 
	micros BIGINT NOT NULL, 
	PRIMARY KEY (id)
);
CREATE TABLE provider_health (
	scope TEXT NOT NULL, 
	name TEXT NOT NULL, 
	standing BLOB, 
	PRIMARY KEY (scope, name)
);
CREATE TABLE provider_spend (
	period TEXT NOT NULL, 
	provider TEXT NOT NULL, 
	amount FLOAT NOT NULL, 
	PRIMARY KEY (period, provider)
);
CREATE TABLE receipts (
	id TEXT NOT NULL, 
	"key" TEXT, 
	digest TEXT NOT NULL, 
	state TEXT NOT NULL, 
	decision TEXT, 
	mission TEXT, 
	targets TEXT NOT NULL, 
	at FLOAT NOT NULL, 
	repeatable_at FLOAT NOT NULL, 
	holder TEXT, 
	held_until FLOAT NOT NULL, 
	settled_by TEXT, 
	PRIMARY KEY (id)
);
CREATE TABLE rootway_version (version_num VARCHAR(32) PRIMARY KEY);
INSERT INTO "rootway_version" VALUES('0001');
CREATE TABLE secrets (
	name TEXT NOT NULL, 
	value BLOB NOT NULL, 
	PRIMARY KEY (name)
);
INSERT INTO "secrets" VALUES('fingerprint',X'6C87D4EB756DDA8A8BF04D1C2534D6EBF1630A27AC987A685C7D488A772E7D42');
CREATE TABLE sessions (
	digest TEXT NOT NULL, 
	"key" TEXT NOT NULL, 
	seal BLOB NOT NULL, 
	until FLOAT NOT NULL, 
	PRIMARY KEY (digest)
);
CREATE TABLE states (
	id TEXT NOT NULL, 
	manifest BLOB NOT NULL, 
	PRIMARY KEY (id)
);
CREATE TABLE tallies (
	span INTEGER NOT NULL, 
	start BIGINT NOT NULL, 
	facts BIGINT NOT NULL, 
	totals BLOB NOT NULL, 
	pairs BLOB NOT NULL, 
	PRIMARY KEY (span, start)
);
CREATE TABLE threads (
	"key" TEXT NOT NULL, 
	latest TEXT, 
	head BLOB, 
	asked INTEGER, 
	orders BLOB, 
	held TEXT, 
	PRIMARY KEY ("key")
)
 WITHOUT ROWID

;
CREATE TABLE verdicts (
	decision TEXT NOT NULL, 
	at FLOAT NOT NULL, 
	body BLOB NOT NULL, 
	PRIMARY KEY (decision, at)
);
CREATE UNIQUE INDEX approvals_by_code ON approvals (code);
CREATE INDEX approvals_by_digest ON approvals (digest);
CREATE INDEX approvals_by_status_expires ON approvals (status, expires);
CREATE INDEX changes_by_subject ON changes (subject);
CREATE INDEX colony_events_by_workspace_kind_seq_position ON colony_events (workspace, kind, seq, position);
CREATE INDEX colony_events_by_workspace_at ON colony_events (workspace, at);
CREATE INDEX colony_history_by_workspace_second ON colony_history (workspace, second);
CREATE INDEX comparisons_by_state_differs_decision ON comparisons (state, differs, decision);
CREATE INDEX decisions_by_mission_id ON decisions (mission, id);
CREATE INDEX decisions_by_end_user_id ON decisions (end_user, id) WHERE end_user IS NOT NULL;
CREATE INDEX decisions_by_disposition_id ON decisions (disposition, id);
CREATE INDEX decisions_by_principal_id ON decisions (principal, id);
CREATE INDEX decisions_by_thread ON decisions (thread, coalesce(end_user, ''), id) WHERE thread IS NOT NULL;
CREATE INDEX deferred_by_due ON "deferred" (due);
CREATE INDEX marker_notes_by_expires ON marker_notes (expires);
CREATE INDEX marker_notes_by_decision ON marker_notes (decision);
CREATE INDEX proposals_by_micros ON proposals (micros);
CREATE INDEX receipts_by_decision ON receipts (decision);
CREATE INDEX receipts_by_state_id ON receipts (state, id);
CREATE UNIQUE INDEX receipts_by_key ON receipts ("key");
CREATE INDEX sessions_by_key ON sessions ("key");
CREATE INDEX sessions_by_until ON sessions (until);
COMMIT;
