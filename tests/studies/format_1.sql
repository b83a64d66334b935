-- A study as format 1 stored it. Every later release must open and resume this.
BEGIN TRANSACTION;
CREATE TABLE study (kind TEXT, title TEXT, source TEXT, quick INTEGER);
INSERT INTO "study" VALUES('toy_kind:KIND','toy','kind = "toy_kind:KIND"
seeds = 2
[grid]
size = 1
',0);
CREATE TABLE tasks (
    identity TEXT PRIMARY KEY,
    position INTEGER,  -- NULL for a task that the latest grid leaves out
    settings TEXT NOT NULL,
    seed INTEGER NOT NULL,
    measured TEXT,
    error TEXT,
    seconds REAL,
    versions TEXT
);
INSERT INTO "tasks" VALUES('6f33b89ce7561dc56ac44dafb67d7120',0,'{"size": 1, "rate": 1.0, "name": "plain", "pause": 0.0, "data": ""}',0,'{"value": 1001.0, "curve": [1001.0, 1001.0, 1001.0, 1001.0, 1001.0, 1001.0, 1001.0, 1001.0, 1001.0, 1001.0, 1001.0, 1001.0, 1001.0, 1001.0, 1001.0, 1001.0, 1001.0, 1001.0, 1001.0, 1001.0, 1001.0, 1001.0, 1001.0, 1001.0, 1001.0, 1001.0, 1001.0, 1001.0, 1001.0, 1001.0, 1001.0, 1001.0, 1001.0, 1001.0, 1001.0, 1001.0, 1001.0, 1001.0, 1001.0, 1001.0, 1001.0, 1001.0, 1001.0, 1001.0, 1001.0, 1001.0, 1001.0, 1001.0, 1001.0, 1001.0]}',NULL,8.58580000340225524269e-05,'qsift 0.1.0, numpy 2.4.6, scipy 1.17.1, numba 0.68.1, scikit-learn 1.9.1, qiskit 2.6.3, qiskit-aer 0.18.4, Python 3.11.7');
INSERT INTO "tasks" VALUES('6fa70f795bc530b621b1e9cb1ed8930e',1,'{"size": 1, "rate": 1.0, "name": "plain", "pause": 0.0, "data": ""}',1,'{"value": 1002.0, "curve": [1002.0, 1002.0, 1002.0, 1002.0, 1002.0, 1002.0, 1002.0, 1002.0, 1002.0, 1002.0, 1002.0, 1002.0, 1002.0, 1002.0, 1002.0, 1002.0, 1002.0, 1002.0, 1002.0, 1002.0, 1002.0, 1002.0, 1002.0, 1002.0, 1002.0, 1002.0, 1002.0, 1002.0, 1002.0, 1002.0, 1002.0, 1002.0, 1002.0, 1002.0, 1002.0, 1002.0, 1002.0, 1002.0, 1002.0, 1002.0, 1002.0, 1002.0, 1002.0, 1002.0, 1002.0, 1002.0, 1002.0, 1002.0, 1002.0, 1002.0]}',NULL,8.1592000015007215552e-05,'qsift 0.1.0, numpy 2.4.6, scipy 1.17.1, numba 0.68.1, scikit-learn 1.9.1, qiskit 2.6.3, qiskit-aer 0.18.4, Python 3.11.7');
COMMIT;
PRAGMA user_version = 1;
