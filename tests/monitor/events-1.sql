-- The event store in format 1, which every release must open.
CREATE TABLE counts (
    day INTEGER, java INTEGER, site TEXT, model TEXT, adapter TEXT,
    signal TEXT, stage TEXT, bucket INTEGER, times INTEGER, seconds REAL,
    PRIMARY KEY (day, java, site, model, adapter, signal, stage, bucket)
);
CREATE TABLE scores (
    time REAL, workspace TEXT, module TEXT, file TEXT,
    java INTEGER, model_hash TEXT, level_adapter TEXT, project_adapter TEXT,
    site TEXT, model TEXT, adapter TEXT,
    exact INTEGER, log_loss REAL, marks TEXT, is_novel INTEGER, git_commit TEXT
);
INSERT INTO counts VALUES (20819, 17, 'block', 'm', '', 'latency', 'total', 4, 3, 0.39);
INSERT INTO scores VALUES (1798761600, '/w', 'a', 'f', 17, 'h', '', '', 'block', 'm', '', 1, 0.4, '["a record"]', 1, '');
PRAGMA user_version = 1;
