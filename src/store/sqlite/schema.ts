import { FORMAT_VERSION } from '../store.js';

/** "RWCH", in the file's header, tells our stores from other SQLite files. */
export const APPLICATION_ID = 0x52574348;

// Values lie apart from `runs`, because SQLite rewrites a whole row to renew its lease. Triggers keep the counts, so
// that neither a metric nor an eviction has to scan.
export const SCHEMA = `
  PRAGMA application_id = ${APPLICATION_ID};
  PRAGMA user_version = ${FORMAT_VERSION};

  CREATE TABLE store (id TEXT NOT NULL) STRICT;
  INSERT INTO store VALUES (lower(hex(randomblob(4))));

  CREATE TABLE runs (
    run INTEGER PRIMARY KEY,
    name TEXT NOT NULL,
    id TEXT NOT NULL,
    state TEXT NOT NULL,
    token TEXT NOT NULL,
    attempts INTEGER NOT NULL DEFAULT 1,
    transient_failures INTEGER NOT NULL DEFAULT 0,
    created_at INTEGER NOT NULL,
    lease_until INTEGER,
    dead_at INTEGER,
    failed_at INTEGER,
    retry_at INTEGER,
    expires_at INTEGER,
    stage TEXT,
    error TEXT,
    UNIQUE (name, id)
  ) STRICT;
  CREATE INDEX runs_by_lease ON runs (lease_until) WHERE lease_until IS NOT NULL;
  CREATE INDEX runs_by_death ON runs (name, dead_at) WHERE dead_at IS NOT NULL;
  CREATE INDEX runs_by_expiry ON runs (expires_at) WHERE expires_at IS NOT NULL;

  CREATE TABLE run_values (
    run INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    key TEXT NOT NULL,
    value TEXT NOT NULL,
    PRIMARY KEY (run, key)
  ) STRICT;

  CREATE TABLE queues (name TEXT PRIMARY KEY, depth INTEGER NOT NULL) STRICT;
  CREATE TRIGGER run_died AFTER UPDATE OF dead_at ON runs WHEN old.dead_at IS NULL AND new.dead_at IS NOT NULL BEGIN
    INSERT INTO queues VALUES (new.name, 1) ON CONFLICT DO UPDATE SET depth = depth + 1;
  END;
  CREATE TRIGGER run_recovered AFTER UPDATE OF dead_at ON runs WHEN old.dead_at IS NOT NULL AND new.dead_at IS NULL BEGIN
    UPDATE queues SET depth = depth - 1 WHERE name = old.name;
  END;
  CREATE TRIGGER run_dropped AFTER DELETE ON runs WHEN old.dead_at IS NOT NULL BEGIN
    UPDATE queues SET depth = depth - 1 WHERE name = old.name;
  END;

  CREATE TABLE cache (
    name TEXT NOT NULL,
    key TEXT NOT NULL,
    sequence INTEGER NOT NULL,
    expires_at INTEGER NOT NULL,
    embedding TEXT NOT NULL,
    value TEXT NOT NULL,
    PRIMARY KEY (name, key)
  ) STRICT;
  CREATE INDEX cache_in_order ON cache (name, sequence);
  CREATE INDEX cache_by_expiry ON cache (expires_at);

  CREATE TABLE caches (
    name TEXT PRIMARY KEY,
    entries INTEGER NOT NULL,
    bytes INTEGER NOT NULL,
    last_sequence INTEGER NOT NULL
  ) STRICT;
  CREATE TRIGGER cache_grew AFTER INSERT ON cache BEGIN
    INSERT INTO caches VALUES (new.name, 1, octet_length(new.value) + octet_length(new.embedding), new.sequence)
    ON CONFLICT DO UPDATE SET entries = entries + 1, bytes = bytes + excluded.bytes, last_sequence = new.sequence;
  END;
  CREATE TRIGGER cache_shrank AFTER DELETE ON cache BEGIN
    UPDATE caches SET entries = entries - 1, bytes = bytes - octet_length(old.value) - octet_length(old.embedding)
    WHERE name = old.name;
  END;
`;
